#include <fmt/format.h>

#include "engine/naive/generator.hpp"
#include "support/catch.hpp"
#include "support/programs.hpp"
#include "support/text.hpp"
#include "tools/audit/findings.hpp"

namespace tropism::test {
namespace {

using Catch::Matchers::Contains;

std::string line(std::string_view sender, std::string_view act, std::string_view content = "x", int time = 0,
                 std::string_view conversation = "c") {
  return fmt::format(
      R"({{"conversation":"{}","sender":"{}","receiver":"{}","performative":"{}","content":"{}","time":{}}})"
      "\n",
      conversation, sender, sender == "a" ? "b" : "a", act, content, time);
}

std::string judged(std::string_view acl, std::string_view protocol, const std::string& log) {
  return findings(audit("log.jsonl", log, {"--acl", std::string(acl), "--protocol", std::string(protocol)}));
}

/// The run's violations are the audit's, from each form of its log. Gives the number of its messages.
std::size_t check_agreement(const std::filesystem::path& file, const Arguments& options) {
  const TemporaryFolder folder;
  Arguments run{"run", file.string(), "--db=run.db", "--format=jsonl"};
  run.insert(run.end(), options.begin(), options.end());
  const Outcome ran = run_tropism(run, folder.path());
  folder.write("run.jsonl", ran.out);
  const std::size_t violations = ran.events("violation").size();
  std::vector<Arguments> audits{{"audit", "run.db"}, {"audit", "run.jsonl", "--acl", file.string()}};
  if (violations == 0) {
    folder.write("run.fipa", run_tropism({"convert", "run.db", "--to=fipa"}, folder.path()).out);
    audits.push_back({"audit", "run.fipa", "--acl", file.string()});
  }
  for (Arguments& arguments : audits) {
    for (std::size_t index = 0; index + 1 < options.size(); ++index) {
      if (options[index] == "--set") arguments.push_back("--set=" + options[index + 1]);
    }
    arguments.emplace_back("--format=jsonl");
    const Outcome audited = run_tropism(arguments, folder.path());
    INFO(arguments[1] << '\n' << audited.out << audited.err);
    CHECK(audited.events("violation").size() == violations);
    const bool is_empty = violations == 0 && ran.events("sent").empty() && arguments[1] != "run.db";
    CHECK(audited.status == (is_empty ? 2 : static_cast<int>(violations > 0)));
  }
  return ran.events("sent").size();
}

}  // namespace

TEST_CASE("an audit finds just the violations of each shipped program's run", "[audit]") {
  std::size_t messages = 0;
  for (const TestProgram& program : runnable_programs()) {
    if (read_file(program.file).find("speaks") == std::string::npos &&
        program.name.find("shipped") == std::string::npos && !program.name.starts_with("examples"))
      continue;
    INFO(program.name);
    messages += check_agreement(program.file, program.options);
  }
  CHECK(messages > 1000);
}

TEST_CASE("an audit finds just the violations of random programs' runs", "[audit]") {
  std::size_t messages = 0;
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    const TemporaryFolder folder;
    folder.write("main.mas", naive::generate_program(seed));
    INFO("seed " << seed);
    messages += check_agreement(folder.path() / "main.mas", {"--max-rounds", std::to_string(naive::generated_rounds)});
  }
  CHECK(messages > 300);
}

TEST_CASE("an audit says where a violation is, and what was allowed", "[audit]") {
  const Outcome outcome =
      audit("log.jsonl", line("a", "request") + line("b", "propose"), {"--acl=fipa", "--protocol=fipa-request"});
  CHECK(outcome.status == 1);
  CHECK(findings(outcome) == "violation 2, owed b");
  const Event violation = outcome.events("violation").at(0);
  CHECK(field(violation, "place") == "log.jsonl:2:1");
  CHECK(field(violation, "state") == "requested");
  CHECK_THAT(field(violation, "allowed"), Contains(R"("agree","refuse")"));
}

TEST_CASE("an audit tells a crossing from a violation", "[audit]") {
  const std::string done = line("a", "request") + line("b", "inform");
  CHECK(judged("fipa", "fipa_request", done).empty());
  CHECK(judged("fipa", "fipa_request", done + line("a", "cancel")) == "late 3");
  CHECK(judged("fipa", "fipa_request", done + line("b", "inform")) == "violation 3");
  CHECK(judged("fipa", "fipa_request", done + line("a", "request")) == "owed b");
  CHECK(judged("fipa", "fipa_request", line("a", "agree") + line("a", "shout")) == "violation 1, violation 2");
  CHECK(
      judged("fipa", "fipa_contract_net", line("a", "cfp") + line("b", "propose", "1", 31'000)).starts_with("late 2"));
  CHECK(judged("fipa", "fipa_contract_net", line("a", "cfp") + line("a", "accept-proposal")) == "violation 2, owed b");
  CHECK(judged("sacl", "yesno_query", line("a", "query", "p(1)") + line("b", "inform", "~p( 1 )")).empty());
  CHECK(judged("sacl", "yesno_query", line("a", "query", "p") + line("b", "inform", "q")) == "violation 2, owed b");
}

TEST_CASE("an audit remembers a conversation that ended long ago", "[audit]") {
  std::string log;
  for (int number = 0; number < 3000; ++number) {
    log += line("a", "request", "x", 0, std::to_string(number)) + line("b", "inform", "x", 0, std::to_string(number));
  }
  CHECK(judged("fipa", "fipa_request", log + line("b", "inform", "x", 0, "1") + line("a", "cancel", "x", 0, "2")) ==
        "violation 6001, late 6002");
}

TEST_CASE("an audit lets an agent fall far behind in its reading", "[audit]") {
  const std::string log = line("a", "stream_all") + repeat(line("b", "tell"), 100) + line("b", "eos");
  CHECK(judged("kqml", "kqml_stream", log).empty());
  CHECK(judged("kqml", "kqml_subscribe",
               line("a", "subscribe") + repeat(line("b", "tell"), 100) + line("b", "sorry") + line("a", "discard")) ==
        "late 103");
}

TEST_CASE("an audit threads FIPA and KQML logs by their labels", "[audit]") {
  CHECK(
      findings(audit(
          "log.acl",
          R"((REQUEST :sender (agent-identifier :name a@p) :receiver (set (agent-identifier :name b@q) (agent-identifier :name c@q)) :protocol FIPA-Request :reply-with r1)
(agree :sender (agent-identifier :name b) :receiver (set (agent-identifier :name a@p)) :in-reply-to r1 :reply-with r2)
(inform :sender (agent-identifier :name b@q) :receiver (set (agent-identifier :name a)) :in-reply-to r1)
(failure :sender (agent-identifier :name b@q) :receiver (set (agent-identifier :name a@p)) :in-reply-to r1))",
          {"--acl=fipa"})) == "violation 4, owed c");
  CHECK(findings(audit("log.kqml", R"((ask-one :sender a :receiver b :reply-with q1 :content (price x))
(stream-all :sender b :receiver a :reply-with q1 :content (wants x))
(tell :sender a :receiver b :in-reply-to q1 :content (wants 1))
(tell :sender a :receiver b :in-reply-to q1 :content (wants 2))
(eos :sender a :receiver b :in-reply-to q1)
(achieve :sender b :receiver a :in-reply-to q1 :content (x)))",
                       {"--acl=kqml"})) == "violation 6, owed b");
}

TEST_CASE("an audit refuses what it cannot judge", "[audit]") {
  const auto refusal = [](std::string_view log, const Arguments& options) {
    const Outcome outcome = audit("log.jsonl", log, options);
    CHECK(outcome.status == 2);
    return outcome.err;
  };
  CHECK_THAT(refusal("", {}), Contains("--acl"));
  CHECK_THAT(refusal("", {"--acl=fipaa"}), Contains("`fipa`"));
  CHECK_THAT(refusal("", {"--acl=fipa", "--protocol=haggle"}), Contains("no protocol `haggle`"));
  CHECK_THAT(refusal(line("a", "inform") + R"({"performative":"inform"})", {"--acl=fipa"}),
             Contains("log.jsonl:2:1: this message has no sender"));
}

TEST_CASE("an audit takes ACLs from several files and names, with parameters", "[audit]") {
  const TemporaryFolder folder;
  folder.write("one.acl",
               "param most = 1. acl one { performative bid: commissive. protocol p { start -> over : initiator bid(N) "
               "if N <= $most. succeeds at over. } }");
  folder.write("two.acl", "acl two { performative wave: expressive. }");
  folder.write("log.jsonl", line("a", "wave", "x", 0, "1") + line("a", "urge", "x", 0, "2") +
                                R"({"sender":"a","receiver":"b","performative":"bid","content":"5","protocol":"p"})");
  Arguments arguments{"audit", "log.jsonl", "--format=jsonl", "--acl=one.acl", "--acl=two.acl", "--acl=moods"};
  CHECK(findings(run_tropism(arguments, folder.path())) == "violation 3");
  arguments.emplace_back("--set=most=5");
  CHECK(findings(run_tropism(arguments, folder.path())).empty());
}

}  // namespace tropism::test
