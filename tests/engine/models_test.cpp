// Random dialogues in the three moods, against truth tables. The paper does not say what ⊕ and ⊖ give up, so the
// receiver prints what it has stored after each message, and all else is worked out from that.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <sstream>

#include "store/runs.hpp"
#include "support/catch.hpp"

namespace tropism::test {
namespace {

constexpr unsigned atoms = 5;
/// One bit for each valuation.
using Table = std::uint32_t;
constexpr Table always = ~Table{0};
using Ids = std::set<std::size_t>;

bool entails(Table premise, Table conclusion) { return (premise & ~conclusion) == 0; }

struct Formula {
  std::string text;
  Table table;
  /// Empty unless it is a conjunction.
  Ids conjuncts{};
};

class Dialogue {
 public:
  enum class Mood : std::uint8_t { declare, ask, urge };
  struct Message {
    Mood mood;
    std::size_t formula;
  };

  explicit Dialogue(unsigned seed) : random_(seed) {
    for (unsigned atom = 0; atom < atoms; ++atom) {
      Table table = 0;
      for (unsigned row = 0; row < 32; ++row) table |= ((row >> atom) & 1U) << row;
      questions.push_back(keep({fmt::format("p({})", atom), table}));
    }
    while (questions.size() < 16) questions.push_back(formula(2));
    constexpr std::array moods{Mood::declare, Mood::declare, Mood::declare, Mood::ask, Mood::urge};
    while (messages.size() < 40) messages.push_back({moods.at(random_() % moods.size()), formula(random_() % 4)});
  }

  [[nodiscard]] std::string source() const {
    std::string text = "agent s speaks moods { I(go). action go: true";
    for (const auto& [mood, id] : messages) {
      text += fmt::format("\n  & I({}(r, {})) & I(wait(1s))",
                          std::array{"declare", "ask", "urge"}.at(static_cast<std::size_t>(mood)), formulas[id].text);
    }
    text += ". }\nagent r extends mental_models { heard(0).\n";
    for (std::size_t id = 0; id < formulas.size(); ++id) text += fmt::format("form({}, {}).\n", id, formulas[id].text);
    for (const std::size_t id : Ids(questions.begin(), questions.end())) {
      text += fmt::format(R"(question({0}).
        trigger b{0}: B(_, {1}) & modelled -> (heard(K) -> I(print(K, " came ", [{0}]))).
        trigger n{0}: not B(s, {1}) & modelled -> (heard(K) -> I(print(K, " went ", [{0}]))).
        trigger d{0}: D(_, {1}) -> (heard(K) -> I(print(K, " wished ", [{0}]))).
        )",
                          id, formulas[id].text);
    }
    for (const char* mood : {"declare", "ask", "urge"}) {
      text += fmt::format(R"(tropism after_{0}: [s, {0}(self, _)] B(s, here) & modelled & (heard(J) & K = J + 1
        & findall(N, B(s, F) & form(N, F), Beliefs) & findall(N, D(s, F) & form(N, F), Goals)
        & findall(N, question(N) & form(N, F) & B(s, F), Believed)
        & findall(N, question(N) & form(N, F) & D(s, F), Desired) & findall(N, B(_, p(N)), Atoms)
        -> set heard(K) & I(print(K, " beliefs ", Beliefs)) & I(print(K, " goals ", Goals))
         & I(print(K, " believed ", Believed)) & I(print(K, " desired ", Desired)) & I(print(K, " atoms ", Atoms))).
        )",
                          mood);
    }
    return text + "trigger atom: B(_, p(N)) -> (heard(K) -> I(print(K, \" atom_came \", [N]))). }";
  }

  [[nodiscard]] Table table_of(const Ids& ids) const {
    Table all = always;
    for (const std::size_t id : ids) all &= formulas[id].table;
    return all;
  }
  [[nodiscard]] Ids parts_of(std::size_t id) const {
    return formulas[id].conjuncts.empty() ? Ids{id} : formulas[id].conjuncts;
  }

  std::vector<Formula> formulas;
  std::vector<std::size_t> questions;
  std::vector<Message> messages;

 private:
  std::size_t keep(Formula made) {
    const auto [known, is_new] = ids_.emplace(made.text, formulas.size());
    if (is_new) formulas.push_back(std::move(made));
    return known->second;
  }

  std::size_t denial(std::size_t id) {
    const Formula inner = formulas[id];
    const bool spelt_out = inner.text.starts_with('~') || random_() % 4 == 0;
    return keep({spelt_out ? fmt::format("(not {})", inner.text) : '~' + inner.text, ~inner.table});
  }

  std::size_t formula(std::size_t depth) {
    if (depth == 0) return random_() % 2 == 0 ? random_() % atoms : denial(random_() % atoms);
    const std::size_t first = formula(random_() % depth);
    const std::size_t second = formula(depth - 1);
    const auto join = [&](std::string_view sign, Table table, Ids conjuncts = {}) {
      return keep(
          {fmt::format("({} {} {})", formulas[first].text, sign, formulas[second].text), table, std::move(conjuncts)});
    };
    const Table left = formulas[first].table;
    const Table right = formulas[second].table;
    Ids parts = parts_of(first);
    parts.merge(parts_of(second));
    switch (random_() % 6) {
      case 0:
        return denial(second);
      case 1:
        return join("&", left & right, parts);
      case 2:
      case 3:
        return join("|", left | right);
      default:
        return join("->", ~left | right);
    }
  }

  std::mt19937 random_;
  std::map<std::string, std::size_t> ids_;
};

/// By the number of the message, and the word that follows it.
using Printed = std::map<std::size_t, std::map<std::string, Ids>>;

Printed printed_in(const Outcome& outcome) {
  Printed all;
  for (const Event& event : outcome.events("print")) {
    std::string text = field(event, "text");
    std::ranges::replace_if(text, [](char each) { return each == '[' || each == ']' || each == ','; }, ' ');
    std::istringstream words(text);
    std::size_t step = 0;
    std::string kind;
    words >> step >> kind;
    for (std::size_t id = 0; words >> id;) {
      // Each goal that gives it is a solution.
      CHECK((all[step][kind].insert(id).second || kind == "desired"));
    }
  }
  return all;
}

Ids without(Ids ids, const Ids& others) {
  std::erase_if(ids, [&](std::size_t id) { return others.contains(id); });
  return ids;
}

template <class Test>
Ids those_of(const auto& ids, Test test) {
  Ids found;
  std::ranges::copy_if(ids, std::inserter(found, found.end()), test);
  return found;
}

/// Definitions 1 and 8 to 10. A belief may go only if the message requires it.
void check_revision(const Dialogue& dialogue, Dialogue::Message message, const Ids& before, const Ids& after) {
  const Table said = dialogue.formulas[message.formula].table;
  const Table now = dialogue.table_of(after);
  const Ids parts = dialogue.parts_of(message.formula);
  CHECK(now != 0);
  if (message.mood == Dialogue::Mood::declare) {
    CHECK((said == 0 ? after == before : entails(now, said)));
    CHECK(without(without(after, before), parts).empty());
    for (const std::size_t lost : without(before, after)) CHECK((now & dialogue.formulas[lost].table) == 0);
    return;
  }
  CHECK(without(after, before).empty());
  const bool asks = message.mood == Dialogue::Mood::ask;
  const auto is_open = [&](Table model) {
    return (said == always || !entails(model, said)) && (!asks || said == 0 || !entails(model, ~said));
  };
  CHECK(is_open(now));
  if (said != always && said != 0 && is_open(dialogue.table_of(before))) CHECK(after == before);
}

Ids goals_after(const Dialogue& dialogue, Dialogue::Message message, Ids goals, Table beliefs) {
  if (message.mood == Dialogue::Mood::urge && dialogue.formulas[message.formula].table != 0)
    goals.insert(message.formula);
  return those_of(goals, [&](std::size_t id) { return !entails(beliefs, dialogue.formulas[id].table); });
}

}  // namespace

TEST_CASE("a model is revised and asked as truth tables say, and its triggers wake", "[models]") {
  const Dialogue dialogue(GENERATE(range(1U, 61U)));
  INFO(dialogue.source());
  const Scene scene(dialogue.source());
  const Outcome outcome = scene.tropism(scene.run());
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  Printed printed = printed_in(outcome);
  const Ids questions(dialogue.questions.begin(), dialogue.questions.end());
  for (std::size_t step = 1; step <= dialogue.messages.size(); ++step) {
    INFO("after message " << step);
    auto& before = printed[step - 1];
    auto& after = printed[step];
    check_revision(dialogue, dialogue.messages[step - 1], before["beliefs"], after["beliefs"]);
    const Table beliefs = dialogue.table_of(after["beliefs"]);
    CHECK(after["goals"] == goals_after(dialogue, dialogue.messages[step - 1], before["goals"], beliefs));

    const auto follows_from = [&](Table premise) {
      return those_of(questions, [&](std::size_t id) { return entails(premise, dialogue.formulas[id].table); });
    };
    Ids desired;
    for (const std::size_t goal : after["goals"]) desired.merge(follows_from(dialogue.formulas[goal].table));
    CHECK(after["believed"] == follows_from(beliefs));
    CHECK(after["desired"] == desired);
    CHECK(after["atoms"] == those_of(after["believed"], [](std::size_t id) { return id < atoms; }));

    CHECK(after["came"] == without(after["believed"], before["believed"]));
    CHECK(after["went"] == without(step == 1 ? questions : before["believed"], after["believed"]));
    CHECK(after["wished"] == without(after["desired"], before["desired"]));
    CHECK(after["atom_came"] == without(after["atoms"], before["atoms"]));
  }
}

}  // namespace tropism::test
