#include "support/catch.hpp"
#include "support/text.hpp"
#include "tools/history/stored_run.hpp"

namespace tropism::test {
namespace {

/// Compares the run with its own source, once edited.
Outcome with_edit(const StoredRun& run, const std::string& from, const std::string& to, Arguments more = {}) {
  std::string source = read_file(run.folder().path() / "main.mas");
  run.folder().write("new.mas", source.replace(source.find(from), from.size(), to));
  more.insert(more.end(), {"--with", "new.mas"});
  return run.ask("replay", more);
}

constexpr const char* quiz = R"(agent asker speaks fipa {
  I(request(shop, pen, fipa_request)).  I(request(shop, ink, fipa_request)).  I(request(bank, loan, fipa_request)).
}
agent shop speaks fipa {
  tropism answer: [S, request(self, A)] I(refuse(S, A)).
}
agent bank speaks fipa { tropism decline: [S, request(self, A)] I(refuse(S, A)). }
)";
constexpr const char* old_answer = "answer: [S, request(self, A)] I(refuse(S, A)).";
constexpr const char* new_answer = "answer: [S, request(self, A)] A = ink -> I(agree(S, A)) | else -> I(refuse(S, A)).";

}  // namespace

TEST_CASE("an edited rule shows as both sides of the first difference, with its place", "[history]") {
  const Outcome outcome = with_edit(StoredRun(quiz), old_answer, new_answer);
  CHECK(outcome.status == 1);
  INFO(outcome.out);
  CHECK(matches(R"(The first difference comes after 4 events that agree.
Stored:
   5 ... asker:2 ... refuse ... ink ...
      by tropism answer (main.mas:5:3)
With new.mas:
   5 ... asker:2 ... agree ... ink ...
      by tropism answer (new.mas:5:3)
New or edited:
  tropism answer (new.mas:5:3)
In all:
  stored: 6 messages
  with new.mas: 6 messages
  1 conversation changed: asker:2
  2 conversations unchanged: asker:1, asker:3
)",
                outcome.out));
}

TEST_CASE("a comparison can be narrowed, but not to nothing", "[history]") {
  const StoredRun run(quiz);
  const auto status = [&](const Arguments& more) { return with_edit(run, old_answer, new_answer, more).status; };
  CHECK(status({"--agent", "bank"}) == 0);
  CHECK(status({"--agent", "shop"}) == 1);
  CHECK(status({"asker:1"}) == 0);
  CHECK(status({"asker:2"}) == 1);
  CHECK(status({"--to", "4"}) == 0);
  CHECK(status({"--from", "6"}) == 0);
  CHECK(status({"--agent", "shpo"}) == 2);
  CHECK(status({"asker:9"}) == 2);
}

TEST_CASE("a changed ACL shows the messages that it would have stopped", "[history]") {
  const StoredRun run(jobs_source(1));
  const Outcome outcome = with_edit(run, "agent client extends request_client", R"(
    acl hasty extends fipa { protocol fipa_request { agreed -> expired : after 5s. fails at expired. } }
    agent client extends request_client speaks hasty)",
                                    {"--format", "jsonl"});
  CHECK(outcome.status == 1);
  const Event result = outcome.events().at(0);
  CHECK(field(result.at("difference").at("rerun").as_object(), "event") == "timeout");
  CHECK(field(result.at("stored").as_object(), "late") == "0");
  CHECK(field(result.at("rerun").as_object(), "late") == "1");
}

TEST_CASE("an edit that changes no event is no difference", "[history]") {
  const StoredRun run("agent a { I(print(1)). I(go). action go: X = 0 -> p(1 div X). }\nexpect a: q.");
  CHECK(with_edit(run, "agent a {", "// The places in the reasons move.\nagent a { unused.").status == 0);
}

TEST_CASE("the changed program gets the stored parameters, unless they are set again", "[history]") {
  const StoredRun run(jobs_source(1), Arguments{"--set", "jobs=3"});
  CHECK(run.ask("replay", {"--with", "main.mas"}).status == 0);
  CHECK_THAT(run.ask("replay", {"--with", "main.mas", "--set", "jobs=2"}).out,
             contains("1 conversation gone: client:3"));
  CHECK_THAT(run.ask("replay", {"--with", "main.mas", "--set", "jobs=4"}).out,
             contains("1 conversation new: client:4"));
}

TEST_CASE("a stopped run is compared only as far as it came", "[history]") {
  const StoredRun run(jobs_source(9), Arguments{"--max-rounds", "8"});
  CHECK(run.ask("replay", {"--with", "main.mas", "--set", "jobs=20"}).status == 0);
}

TEST_CASE("a change that never ends is cut off", "[history]") {
  const StoredRun run("agent a { I(go). action go: true. }");
  const Outcome outcome = with_edit(run, "true.", "true. tropism again: [self, go] I(go).");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, contains("it had not ended after"));
}

TEST_CASE("a changed file that cannot be run is bad input", "[history]") {
  const StoredRun run(quiz);
  run.folder().write("only.plan", "plan p { }");
  CHECK(run.ask("replay", {"--with", "only.plan"}).status == 2);
  CHECK(run.ask("replay", {"--with", "missing.mas"}).status == 2);
  CHECK(with_edit(run, "refuse", "refuze").status == 2);
}

}  // namespace tropism::test
