#include "tools/history/stored_run.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "host/rerun.hpp"
#include "store/journal.hpp"

namespace tropism::test {
namespace {

struct Silence final : Console {
  void show(const tropism::Event& /*event*/) override {}
  bool release(const Output& /*output*/) override { return true; }
};

/// Status 1 is a fault of the program, which is stored like any other event.
void require_stored(const Outcome& outcome) {
  if (outcome.status > 1) throw std::runtime_error(outcome.err);
}

}  // namespace

StoredRun::StoredRun(std::string_view source, const Arguments& options) {
  folder_.write("main.mas", source);
  require_stored(run_tropism(joined({"run", "main.mas", "--db", "run.db", "--quiet"}, options), folder_.path()));
}

StoredRun::StoredRun(const TestProgram& program, const Arguments& options) {
  require_stored(program.run(joined({"--db", path().string(), "--quiet"}, options)));
}

StoredRun::StoredRun(std::string_view source, const RunOptions& options) {
  folder_.write("main.mas", source);
  Silence silence;
  Run(load_program(folder_.path() / "main.mas", {}), Destination{path(), {}}, {}, silence).drive(options);
}

StoredRun::StoredRun(Copy, const std::filesystem::path& database) { folder_.write("run.db", read_file(database)); }

Outcome StoredRun::ask(const std::string& command, const Arguments& arguments) const {
  return run_tropism(joined({command, "run.db"}, arguments), folder_.path());
}

std::vector<Event> StoredRun::json(const std::string& command, Arguments arguments) const {
  const Outcome outcome = ask(command, joined(std::move(arguments), {"--format", "jsonl"}));
  if (outcome.status != 0) throw std::runtime_error(fmt::format("{} failed: {}{}", command, outcome.out, outcome.err));
  return outcome.events();
}

Event StoredRun::mind(const std::string& agent, const std::string& at) const {
  return json("mind", at.empty() ? Arguments{agent} : Arguments{agent, "--at", at}).at(0);
}

void StoredRun::plant_snapshots(std::uint64_t rounds_apart) const {
  std::vector<Snapshot> snapshots;
  {
    Archive archive(path());
    Rerun rerun(archive, std::nullopt);
    const World& world = rerun.system().world();
    while (rerun.round()) {
      if (world.round % rounds_apart != 0) continue;
      const Progress at{Stage::running, world.round, world.clock.now, rerun.events(), world.recorder.tally.messages()};
      snapshots.push_back({at, rerun.system().save()});
    }
  }
  Journal journal(path());
  Transaction transaction(journal.database());
  for (const Snapshot& snapshot : snapshots) journal.add(snapshot);
  transaction.commit();
}

void StoredRun::execute(const char* sql) const { Database(path(), Database::Access::write, "run.db").execute(sql); }

Texts column(const std::vector<Event>& objects, std::string_view name) {
  Texts fields;
  fields.reserve(objects.size());
  for (const Event& object : objects) fields.push_back(field(object, name));
  return fields;
}

std::string jobs_source(int jobs) {
  return fmt::format("param jobs = {}.", jobs) + R"(
agent client extends request_client {
  capable(server, job(_)).
  D(DONE(job(1))).
  tropism completed: [_, inform(self, DONE(job(J)))]
    not D(DONE(job(J))) & (J < $jobs -> D(DONE(job(J + 1)))).
}
agent server extends request_server {
  capable(self, job(_)).  ok_to_do(job(_)).
  action job(J): I(wait(1m)) & set last(J).
}
)";
}

std::vector<Specimen> specimens() {
  const auto limit = [](std::uint64_t rounds) { return Arguments{"--max-rounds", std::to_string(rounds)}; };
  std::vector<Specimen> all;
  for (const char* folder : {"tests/cases", "examples", "tests/language/actions", "tests/language/filter",
                             "tests/language/replies", "tests/language/timeouts"}) {
    for (const TestProgram& program : programs_in(folder))
      all.push_back({program.name, [=](std::uint64_t rounds) { return StoredRun(program, limit(rounds)); }});
  }
  return all;
}

}  // namespace tropism::test
