// Functions, families and records, beyond a plain run.
#include <fmt/core.h>

#include "store/journal.hpp"
#include "store/stored_program.hpp"
#include "support/catch.hpp"
#include "support/text.hpp"
#include "tools/history/stored_run.hpp"
#include "tools/verify/checked.hpp"

namespace tropism::test {

TEST_CASE("a run of the first edition has no functions or records", "[data]") {
  const StoredRun run(R"(agent a {
    I(go).
    action go: I(wait(1s)) & (X = max(1, 2) & not field('{}'(a = 1), a, _) -> I(print(x = X, '{}', '{}'(a = 1)))).
  })",
                      {"--max-rounds", "0"});
  {
    Database database(run.path(), Database::Access::write, "run.db");
    StoredProgram program = read_program(database);
    std::erase(program.text.settings, edition_setting);
    write_program(database, program);
  }
  CHECK_THAT(run.ask("resume").out, contains("x = max(1, 2)'{}''{}'(a = 1)"));
  CHECK(run.ask("replay", {"--verify"}).status == 0);
}

TEST_CASE("a stored run keeps records and the values of its ranges", "[data]") {
  const StoredRun run(R"(agent cell(Name, N) for Name in [ann, bob], N in 1..2 {
    I(go({at: N})).
    action go({at: At | Rest}): I(wait(1s)) & (Next = max(At, 2) -> moved({name: Name, to: Next | Rest})).
  }
  expect cell(Name, _): moved({to: 2, name: Name}).)",
                      {"--max-rounds", "2"});
  run.plant_snapshots(1);
  CHECK(run.ask("resume").status == 0);
  CHECK_THAT(run.ask("mind", {"cell(bob, 1)"}).out, contains("moved({name: bob, to: 2})"));
  CHECK_THAT(run.ask("mind", {"cell(bob, 1)", "--query", "moved({to: T | _}) & Area = pow(T, 4)"}).out, contains("16"));
}

TEST_CASE("properties and fairness range over lists", "[data]") {
  const Checked checked = verify(R"(
    agent s(Name) for Name in [ann, bob] { I(go). action go: sold({by: Name, qty: 2}). }
    fairness sells for Name in [ann, bob]: holds(s(Name), sold(_)).
    property p for Name in [ann, bob], Least in 2..3: AF(holds(s(Name), sold({qty: Q | _}) & abs(-Q) >= Least)).)");
  CHECK(checked.property("p(ann, 2)") == "proved");
  CHECK(checked.property("p(bob, 3)") == "refuted");
}

TEST_CASE("verify has outside parties send the records that the rules look for", "[data]") {
  const std::string test = GENERATE("R = {qty: Q | _}", "field(R, qty, Q)");
  const Checked checked = verify(fmt::format(R"(
    external client(Name) for Name in [ann] speaks moods.
    agent shop speaks moods {{ tropism take: [_, declare(self, order(R))] (safely({} & Q > 5) -> large). }}
    property small: AG(not holds(shop, large)).)",
                                             test));
  CHECK(checked.property("small") == "refuted");
}

TEST_CASE("records and families have limits", "[data]") {
  const auto numbered = [](std::string_view shape, int count) {
    std::string text;
    for (int index = 0; index < count; ++index)
      text += (index == 0 ? "" : ", ") + fmt::format(fmt::runtime(shape), index);
    return text;
  };
  const auto with_keys = [&](int count, std::string_view key) {
    return run_source(fmt::format("agent a {{ put({{{}}}, {}, 1, R) -> r(R). }}", numbered("k{}: 0", count), key));
  };
  CHECK(with_keys(1000, "k0").status == 0);
  CHECK_THAT(with_keys(1000, "more").out, contains("a record has more than 1000 keys"));
  CHECK_THAT(with_keys(1001, "k0").err, contains("this record has more than 1000 keys"));
  CHECK(run_source("agent a for " + numbered("X{} in [1]", 100) + " { }").status == 0);
  CHECK_THAT(run_source("agent a for " + numbered("X{} in [1]", 101) + " { }").err, contains("more than 100 ranges"));
}

}  // namespace tropism::test
