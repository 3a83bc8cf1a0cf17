// A snapshot holds all that matters: a system that is rebuilt from one after every round behaves as if it were not.
#include <random>
#include <regex>

#include "engine/naive/generator.hpp"
#include "store/disk.hpp"
#include "store/runs.hpp"
#include "store/workloads.hpp"
#include "support/catch.hpp"
#include "support/programs.hpp"
#include "tools/report/transcript.hpp"

namespace tropism::test {
namespace {

/// A few programs run long to reach a limit, and their states grow as they do.
constexpr std::uint64_t most_rounds = 400;

class Story final : Sink {
 public:
  explicit Story(const ProgramText& source) : source_(source) {
    compile();
    system_->start();
  }

  /// The events and the minds of each round.
  std::string tell(bool reloading) {
    while (system_->has_work() && system_->world().round < most_rounds) {
      if (reloading) reload(system_->save());
      system_->round();
      text_ += minds_of(system_->world());
    }
    if (reloading) reload(system_->save());
    system_->finish();
    return text_ + minds_of(system_->world());
  }

  void reload(const std::string& snapshot) {
    compile();
    system_->load(snapshot);
  }

  System& system() { return *system_; }

 private:
  void compile() {
    system_.reset();
    program_ = compile_program(source_);
    system_ = std::make_unique<System>(*program_, static_cast<Sink&>(*this));
  }

  void record(const tropism::Event& event) override { append_json_line(text_, event); }

  const ProgramText& source_;
  std::unique_ptr<Program> program_;
  std::unique_ptr<System> system_;
  std::string text_;
};

std::string effect_of_reloading(const std::filesystem::path& file, const std::vector<std::string>& settings = {}) {
  const auto program = load_program(file, settings);
  return difference(Story(program->text).tell(false), Story(program->text).tell(true));
}

/// The values of each use of an option.
std::vector<std::string> values_of(const Arguments& options, std::string_view name) {
  std::vector<std::string> values;
  for (std::size_t index = 1; index < options.size(); ++index) {
    if (options[index - 1] == name) values.push_back(options[index]);
  }
  return values;
}

}  // namespace

TEST_CASE("every test program survives a reload after each round", "[store]") {
  REQUIRE(runnable_programs().size() > 20);
  for (const TestProgram& program : runnable_programs()) {
    CAPTURE(program.name);
    CHECK_THAT(effect_of_reloading(program.file, values_of(program.options, "--set")), is_empty());
  }
}

TEST_CASE("random programs survive a reload after each round", "[store]") {
  const int first = environment_number("TROPISM_FIRST_SEED", 1);
  for (int seed = first; seed < first + environment_number("TROPISM_SEEDS", 40); ++seed) {
    const std::string source = naive::generate_program(static_cast<std::uint64_t>(seed));
    INFO("TROPISM_FIRST_SEED=" << seed << "\n" << source);
    REQUIRE_THAT(effect_of_reloading(Scene(source).folder() / "main.mas"), is_empty());
  }
}

TEST_CASE("random programs that keep resuming from snapshots store the same run", "[store]") {
  const TestDisk without_syncs;
  const int first = environment_number("TROPISM_FIRST_SEED", 1);
  for (int seed = first; seed < first + environment_number("TROPISM_SEEDS", 40); ++seed) {
    const std::string source = naive::generate_program(static_cast<std::uint64_t>(seed));
    INFO("TROPISM_FIRST_SEED=" << seed << "\n" << source);
    const Scene scene(source);
    std::mt19937 random(static_cast<unsigned>(seed));
    Recording console;
    std::uint64_t rounds = 0;
    for (auto run = scene.create(scene.database(), console);; run = std::make_unique<Run>(scene.database(), console)) {
      // Without a snapshot, the next resume has some rounds to run again.
      const RunOptions options{.max_rounds = 1 + (random() % 6), .always_snapshot = random() % 3 != 0};
      rounds += *options.max_rounds;
      if (run->drive(options) == Stop::finished || rounds >= most_rounds) break;
    }
    REQUIRE_THAT(difference(scene.uninterrupted(rounds), stored_result(scene.database())), is_empty());
  }
}

TEST_CASE("every kind of term survives a reload", "[store]") {
  const Scene scene(R"(agent a {
    v(9007199254740993, -9223372036854775808, 9223372036854775807, 0.1, -1e300, f([]), '', "", "\u{0}\"😀\n", 'a b').
    v(~p, ?who, [a, b | c], [[1, 2], 1, 2], f(f), "f", (p & q | not r)).
    trigger long: findall(N, between(1, 100000, N), List) -> long(List) & again([0 | List]).
  })");
  CHECK_THAT(effect_of_reloading(scene.folder() / "main.mas"), is_empty());
}

TEST_CASE("a snapshot does not depend on the layout of the source", "[store]") {
  const auto program = load_program(Scene(GENERATE(auctions, workshop)).folder() / "main.mas", {});
  ProgramText moved = program->text;
  for (SourceFile& file : moved.files)
    file.text = "// A comment.\n" + std::regex_replace(file.text, std::regex("\n"), "\n\t ");
  Story first(program->text);
  Story second(moved);
  for (int round = 0; round < 30 && first.system().has_work(); ++round) {
    first.system().round();
    second.system().round();
    REQUIRE((first.system().save() == second.system().save()));
  }
}

TEST_CASE("a snapshot that is cut short or too long is refused", "[store]") {
  const auto program = load_program(Scene(workshop).folder() / "main.mas", {});
  Story story(program->text);
  for (int round = 0; round < 8; ++round) story.system().round();
  const std::string snapshot = story.system().save();
  for (std::size_t size = 0; size < snapshot.size(); ++size)
    REQUIRE_THROWS_AS(story.reload(snapshot.substr(0, size)), SnapshotError);
  CHECK_THROWS_AS(story.reload(snapshot + '\0'), SnapshotError);
}

TEST_CASE("a plain, a traced and a resumed run of every test program agree", "[store]") {
  std::mt19937 random(1);
  for (const TestProgram& program : runnable_programs()) {
    if (!values_of(program.options, "--max-rounds").empty()) continue;
    CAPTURE(program.name);
    const TemporaryFolder folder;
    const std::string database = (folder.path() / "run.db").string();
    const Outcome plain = program.run({"--no-db"});
    const Outcome traced = program.run({"--no-db", "--trace"});
    CHECK_THAT(difference(plain.out, traced.out), is_empty());
    CHECK(traced.status == plain.status);

    const Outcome begun = program.run({"--db", database, "--max-rounds", std::to_string(random() % 8)});
    const Outcome resumed = run_tropism({"resume", database}, folder.path());
    CHECK_THAT(difference(plain.out, begun.out + resumed.out), is_empty());
    CHECK(resumed.status == plain.status);
    CHECK_THAT(difference(plain.out, run_tropism({"replay", database}, folder.path()).out), is_empty());
  }
}

}  // namespace tropism::test
