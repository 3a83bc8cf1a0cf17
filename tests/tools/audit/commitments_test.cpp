#include <fmt/format.h>

#include <bit>
#include <boost/json/array.hpp>
#include <map>
#include <random>

#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"

namespace tropism::test {
namespace {

using Catch::Matchers::Contains;

/// Over four atoms, with a bit for each row of its truth table.
struct Formula {
  std::string text;
  unsigned rows = 0;
};
constexpr unsigned all_rows = 0xFFFF;

Formula random_formula(std::mt19937& random, unsigned depth) {
  constexpr std::array<unsigned, 4> atoms{0xAAAA, 0xCCCC, 0xF0F0, 0xFF00};
  if (depth == 0) {
    const std::size_t atom = random() % atoms.size();
    const bool is_denied = random() % 3 == 0;
    return {fmt::format("{}p{}", is_denied ? "~" : "", atom), is_denied ? all_rows & ~atoms.at(atom) : atoms.at(atom)};
  }
  const Formula left = random_formula(random, depth - 1);
  const Formula right = random_formula(random, random() % depth);
  const std::size_t kind = random() % 3;
  const std::array rows{left.rows & right.rows, left.rows | right.rows, (all_rows & ~left.rows) | right.rows};
  return {fmt::format("(({}) {} ({}))", left.text, std::array{"&", "|", "->"}.at(kind), right.text), rows.at(kind)};
}

struct Move {
  std::size_t sender = 0;
  std::string act;
  std::string content;
  Formula conclusion;
  unsigned premise = 0;

  [[nodiscard]] bool is_premise() const { return act == "assert" || act == "argue" || act == "accept"; }
  [[nodiscard]] bool is_claim() const { return is_premise() || act == "refuse"; }
  [[nodiscard]] bool settles(const Move& other) const {
    if (!is_claim() || other.is_claim() || premise == 0) return false;
    const bool entails = (conclusion.rows & ~other.conclusion.rows) == 0;
    if (other.act == "challenge") return act == "argue" && entails;
    if (other.act == "promise") return is_premise() && entails;
    return entails || (conclusion.rows & other.conclusion.rows) == 0;
  }
};

/// The documented rules to the letter, for two agents. It keeps every debt, which is owed while no claim settles it.
struct Naive {
  void play(const Move& move) {
    if (move.act == "retract") {
      for (auto& store : stores) {
        const auto is_meant = [&](const Move& old) {
          return old.sender == move.sender && old.conclusion.text == move.content;
        };
        const bool has_claim = std::ranges::any_of(
            store, [&](const Move& old) { return is_meant(old) && old.is_premise() && old.premise != 0; });
        std::erase_if(store, [&](const Move& old) { return is_meant(old) && !(has_claim && old.act == "promise"); });
      }
      return;
    }
    auto& store = stores.at(move.is_claim() || move.act == "promise" ? move.sender : 1 - move.sender);
    const auto is_same = [&](const Move& old) { return old.act == move.act && old.content == move.content; };
    if (std::ranges::none_of(store, is_same)) store.push_back(move);
  }

  /// Tries every subset.
  static int contradicted(const std::vector<unsigned>& premises) {
    std::vector<unsigned> rows(std::size_t{1} << premises.size(), all_rows);
    unsigned charged = 0;
    for (unsigned subset = 1; subset < rows.size(); ++subset) {
      rows[subset] = rows[subset & (subset - 1)] & premises[static_cast<std::size_t>(std::countr_zero(subset))];
      bool is_minimal = rows[subset] == 0;
      for (unsigned bit = 1; bit <= subset; bit <<= 1U)
        is_minimal = is_minimal && ((subset & bit) == 0 || rows[subset ^ bit] != 0);
      if (is_minimal) charged |= subset;
    }
    return std::popcount(charged);
  }

  /// A promise costs 100 here.
  [[nodiscard]] std::string penalties(std::size_t agent) const {
    std::vector<unsigned> premises;
    int promises = 0;
    int obligations = 0;
    for (const Move& move : stores.at(agent)) {
      if (move.is_premise()) premises.push_back(move.premise);
      const bool is_settled = std::ranges::any_of(stores.at(agent), [&](const Move& old) { return old.settles(move); });
      if (!move.is_claim() && !is_settled) ++(move.act == "promise" ? promises : obligations);
    }
    return fmt::format("{} {}", contradicted(premises) + (100 * promises), obligations);
  }

  std::array<std::vector<Move>, 2> stores;
};

Move random_move(std::mt19937& random, const std::vector<Move>& earlier) {
  constexpr std::array acts{"assert",    "assert",  "assert",  "accept", "argue",  "question",
                            "challenge", "request", "promise", "refuse", "retract"};
  Move move{random() % 2, acts.at(random() % acts.size()), {}, random_formula(random, random() % 3)};
  if (!earlier.empty() && (move.act == "retract" || random() % 5 == 0))
    move.conclusion = earlier[random() % earlier.size()].conclusion;
  move.content = move.conclusion.text;
  move.premise = move.conclusion.rows;
  if (move.act == "argue") {
    const Formula support = random_formula(random, random() % 2);
    move.content = fmt::format("argument([{}], {})", support.text, move.content);
    move.premise &= support.rows;
  }
  return move;
}

std::string penalties_of(const Event& event) { return field(event, "honesty") + ' ' + field(event, "cooperation"); }

std::string stores_of(const Outcome& outcome) {
  std::string all = outcome.err;
  for (const Event& store : outcome.events("store"))
    all += fmt::format("{} {}; ", field(store, "agent"), penalties_of(store));
  return all;
}

}  // namespace

TEST_CASE("penalties are those of a naive reading, at each turn and at the end", "[commitments]") {
  constexpr std::size_t dialogues = 150;
  std::mt19937 random(8);
  std::string log;
  std::vector<std::string> by_turn;
  std::map<std::string, std::string> at_end;
  for (std::size_t dialogue = 0; dialogue < dialogues; ++dialogue) {
    const std::array names{fmt::format("a{}", dialogue), fmt::format("b{}", dialogue)};
    Naive naive;
    for (std::vector<Move> moves; moves.size() < 36;) {
      const Move& move = moves.emplace_back(random_move(random, moves));
      naive.play(move);
      log += fmt::format(R"({{"sender":"{}","receiver":"{}","performative":"{}","content":"{}"}})"
                         "\n",
                         names.at(move.sender), names.at(1 - move.sender), move.act, move.content);
      for (const std::size_t agent : {move.sender, 1 - move.sender})
        by_turn.push_back(at_end[names.at(agent)] = naive.penalties(agent));
    }
  }
  const TemporaryFolder folder;
  folder.write("log.jsonl", log);
  folder.write("dear.acl", "acl dear extends argumentation { penalty commissive = 100. }");
  const auto audit = [&](const char* flag) {
    return run_tropism({"audit", "log.jsonl", "--acl=dear.acl", "--format=jsonl", flag}, folder.path());
  };
  std::size_t place = 0;
  for (const Event& turn : audit("--turns").events("turn")) {
    INFO("turn " << field(turn, "seq"));
    for (const auto& party : turn.at("penalties").as_array())
      REQUIRE(penalties_of(party.as_object()) == by_turn.at(place++));
  }
  CHECK(place == by_turn.size());
  std::map<std::string, std::string> found;
  for (const Event& store : audit("--commitments").events("store")) found[field(store, "agent")] = penalties_of(store);
  CHECK(found == at_end);
}

TEST_CASE("the negotiation's rules and its audit see the same penalties, wherever it is stopped", "[commitments]") {
  const std::string file = (source_root() / "examples/negotiation.mas").string();
  const TemporaryFolder folder;
  const Outcome whole = run_tropism({"run", file, "--db=whole.db", "--format=jsonl"}, folder.path());
  CHECK(whole.status == 0);
  CHECK(stores_of(run_tropism({"audit", "whole.db", "--commitments", "--format=jsonl"}, folder.path())) ==
        "buyer 0 0; fickle 2 0; flaky 1 0; silent 0 1; honest 0 0; ");
  std::string pieces = run_tropism({"run", file, "--db=cut.db", "--format=jsonl", "--max-rounds=1"}, folder.path()).out;
  for (int round = 0; round < 30; ++round)
    pieces += run_tropism({"resume", "cut.db", "--format=jsonl", "--max-rounds=1"}, folder.path()).out;
  CHECK(pieces == whole.out);
  CHECK(run_tropism({"replay", "cut.db", "--verify"}, folder.path()).status == 0);
  CHECK_THAT(
      run_tropism({"mind", "cut.db", "honest", "--query", "obliged(Who, buyer, question, _)"}, folder.path()).out,
      Contains("silent"));
}

TEST_CASE("commitments follow FIPA's acts by their categories and names", "[commitments]") {
  const TemporaryFolder folder;
  folder.write("log.jsonl",
               R"({"conversation":"1","sender":"a","receiver":"b","performative":"request","content":"paint"}
{"conversation":"1","sender":"b","receiver":"a","performative":"refuse","content":"busy"}
{"conversation":"2","sender":"a","receiver":"c","performative":"request","content":"paint"}
{"conversation":"2","sender":"c","receiver":"a","performative":"agree","content":"paint"}
{"conversation":"3","sender":"a","receiver":"b","performative":"inform","content":"wet"}
{"conversation":"4","sender":"a","receiver":"c","performative":"disconfirm","content":"wet"})");
  CHECK_THAT(
      stores_of(run_tropism({"audit", "log.jsonl", "--acl=fipa", "--commitments", "--format=jsonl"}, folder.path())),
      Catch::EndsWith("\na 2 0; b 0 0; c 1 1; "));
}

TEST_CASE("penalties and treatments are inherited, shown and checked", "[commitments]") {
  const TemporaryFolder folder;
  folder.write("a.acl",
               "acl a extends moods { penalty directive = 0.5. treat ask as challenge. penalty urge = infinite. "
               "penalty repetition = 2. } acl b extends a { }");
  CHECK_THAT(run_tropism({"show", "a.acl", "b"}, folder.path()).out,
             Contains("penalty directive = 0.5") && Contains("treat ask as challenge") &&
                 Contains("penalty urge = infinite") && Contains("penalty repetition = 2"));
  CHECK_THAT(run_source("acl a { penalty assertive = -1. }").err, Contains("a penalty is a number"));
  CHECK_THAT(run_source("acl a { penalty asertive = 1. }").err, Contains("`assertive`"));
  CHECK_THAT(run_source("acl a extends argumentation { penalty promse = 1. }").err, Contains("`promise`"));
  CHECK_THAT(run_source("acl a extends argumentation { penalty retract = 1. }").err, Contains("is never charged"));
  CHECK_THAT(run_source("acl a { performative hi: expressive. penalty hi = 1. }").err, Contains("is never charged"));
  CHECK_THAT(run_source("acl a extends moods { treat ask as retract. }").err, Contains("retraction"));
}

}  // namespace tropism::test
