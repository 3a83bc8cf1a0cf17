#include "language/compile/program.hpp"
#include "support/catch.hpp"

namespace tropism::test {

TEST_CASE("an act that can only fail is refused in a file, but not in the program of a stored run", "[slips]") {
  const std::string slip = GENERATE("I(spawn(w, worker(3))).", "I(ask(b, tea, p)).");
  const auto source = [](const std::string& item) {
    return "acl t { performative ask: directive. protocol p { start -> ok : initiator ask(coffee). succeeds at ok. } }"
           "plan worker { } agent a speaks t { " +
           item + " }";
  };
  CHECK_THROWS_AS(load_text("main.mas", source(slip), {}), CompileError);
  ProgramText stored = load_text("main.mas", source(""), {})->text;
  stored.files.front().text = source(slip);
  CHECK(compile_program(stored)->families.front().rules->initial.size() == 1);
}

}  // namespace tropism::test
