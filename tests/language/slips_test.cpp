// Slips on the command line, which must get a message that names them.
#include "store/runs.hpp"
#include "support/catch.hpp"

namespace tropism::test {

TEST_CASE("a file of the wrong kind is named for what it is", "[slips]") {
  const TemporaryFolder folder;
  folder.write("main.mas", "agent a speaks fipa { I(inform(b, p)). } agent b speaks fipa { }");
  folder.write("transcript.txt", run_tropism({"run", "main.mas", "--db", "run.db"}, folder.path()).out);
  CHECK_THAT(run_tropism({"run", "run.db"}, folder.path()).err, contains("it is a database") && contains("resume"));
  CHECK_THAT(run_tropism({"convert", "transcript.txt"}, folder.path()).err, contains("--format jsonl"));
}

TEST_CASE("a setting that does not suit a shipped ACL is refused, with or without a program", "[slips]") {
  const TemporaryFolder folder;
  folder.write("log", "(inform :sender a :receiver b :content p)");
  const Arguments command =
      GENERATE(Arguments{"show", "fipa_contract_net"}, Arguments{"audit", "log", "--acl", "fipa"});
  CHECK(run_tropism(joined(command, {"--set", "fipa_work_by=1m"}), folder.path()).status == 0);
  const Outcome outcome = run_tropism(joined(command, {"--set", "fipa_work_by=soon"}), folder.path());
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains("a delay must be a number, not soon"));
}

TEST_CASE("verify warns of a property that a misspelt name makes true", "[slips]") {
  const Scene scene("agent a { last(1). } property never: AG(not holds(a, lsat(1))).");
  CHECK_THAT(scene.tropism({"verify", "main.mas", "--no-db"}).err, contains("did you mean `last`?"));
}

TEST_CASE("help is a word too", "[slips]") {
  const TemporaryFolder folder;
  CHECK_THAT(run_tropism({"help"}, folder.path()).out, contains("Exit status:"));
  CHECK_THAT(run_tropism({"help", "run"}, folder.path()).out, contains("--max-rounds"));
}

}  // namespace tropism::test
