// What the commands make of an insincere act. tests/language/sincerity has the language's side.
#include "store/runs.hpp"
#include "support/catch.hpp"

namespace tropism::test {

TEST_CASE("an insincere act is stored, resumed, replayed and converted", "[sincerity]") {
  const Scene scene(R"(agent a speaks sincere_fipa { I(inform(b, p)). I(inform(b, q)). I(inform(b, r)). q. }
                       agent b speaks fipa {})");
  const Outcome first = scene.tropism(scene.run({"--max-rounds", "1"}));
  const Outcome rest = scene.tropism(Scene::resume());
  CHECK(first.status == 1);
  CHECK(rest.status == 1);
  CHECK_THAT(rest.err, Catch::Matchers::EndsWith("Stored in run.db\n"));
  CHECK(rest.err.find("1 message, 2 insincere acts") != std::string::npos);
  REQUIRE(first.events("insincere").size() == 1);
  CHECK(field(first.events().front(), "reason") == "sincere_fipa requires entails(P) & not K(R, P)");

  CHECK(scene.tropism({"replay", "run.db", "--format", "jsonl"}).out == first.out + rest.out);
  CHECK(scene.tropism({"replay", "run.db", "--verify"}).status == 0);
  CHECK(scene.tropism({"convert", "run.db", "--to", "jsonl"}).events("insincere").front() == first.events().front());
}

}  // namespace tropism::test
