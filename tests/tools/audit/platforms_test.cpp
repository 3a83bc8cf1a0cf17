// Other platforms' logs. Each leniency is tried from both sides: what it lets pass, and what it still charges.
#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "tools/audit/findings.hpp"

namespace tropism::test {
namespace {

std::filesystem::path logs() { return source_root() / "tests/tools/audit/logs"; }

std::string say(std::string_view sender, std::string_view act, std::string_view receivers, std::string_view more) {
  return fmt::format("({} :sender {} :receiver {} {})\n", act, sender, receivers, more);
}

/// A message of the conversation `c`.
auto in(std::string_view protocol) {
  return [=](std::string_view sender, std::string_view act, std::string_view receivers, std::string_view more = "") {
    return say(sender, act, receivers, fmt::format(":conversation-id c :protocol {} {}", protocol, more));
  };
}

constexpr std::string_view no_such_agent =
    R"j(:content "((action (agent-identifier :name a) (ACLMessage)) (MTS-error (agent-identifier :name b) (x)))")j";

std::string fipa(const std::string& log, const Arguments& options = {}) {
  return findings(audit("log.acl", log, joined({"--acl=fipa"}, options)));
}

std::string kqml(const std::string& log) { return findings(audit("log", log, {"--acl=kqml"})); }

/// Enough ended threads that an earlier one is no longer kept whole.
std::string much_else() {
  std::string log;
  for (int number = 0; number < 600; ++number)
    log += say("x", "inform", "y", fmt::format(":conversation-id x{}", number));
  return log;
}

}  // namespace

TEST_CASE("an audit gives the right verdict on each sample log", "[audit]") {
  const auto [file, acl, status, summary, said] =
      GENERATE(table<std::string, std::string, int, std::string, std::string>({
          {"ams_failure.acl", "fipa", 0, "2 messages in 1 thread: 0 violations, 0 late, 0 owed", ""},
          {"cancelled_subscription.acl", "fipa", 0, "4 messages in 1 thread: 0 violations, 0 late, 0 owed", ""},
          {"console.log", "fipa", 0, "2 messages in 1 thread: 0 violations, 0 late, 0 owed", "passed over 1 line "},
          {"database.kqml", "kqml", 0, "10 messages in 5 threads: 0 violations, 0 late, 0 owed", ""},
          {"dummyagent_queue.txt", "fipa", 0, "1 message in 1 thread: 0 violations", "passed over 3 lines"},
          {"encoded.xml", "fipa", 0, "1 message in 1 thread: 0 violations", "1 message named no protocol"},
          {"epoch_seconds.jsonl", "fipa", 2, "", ":1:1: the time `1741082400.12` may not be in milliseconds"},
          {"exclusive.jsonl", "exclusive_moods", 1, "6 messages in 2 threads: 1 violation, 0 late, 0 owed", ""},
          {"id_reused.acl", "fipa", 0, "4 messages in 2 threads: 0 violations, 0 late, 0 owed", ""},
          {"misspelt_fields.jsonl", "fipa", 2, "", "`conversaton` is unknown"},
          {"name_case.acl", "fipa", 0, "2 messages in 1 thread: 0 violations, 0 late, 0 owed", ""},
          {"no_protocol.acl", "fipa", 0, "2 messages in 2 threads: 0 violations, 0 late, 0 owed", ""},
          {"other_date.jsonl", "fipa", 2, "", "`04/03/2025 10:00:00` is not in ISO 8601; give its form"},
          {"pade.txt", "fipa", 0, "ann owes boss a reply in 5a5a (fipa_request: requested)", ""},
          {"reply_by.jsonl", "fipa", 0, "4 messages in 1 thread: 0 violations, 0 late, 0 owed", ""},
          {"reply_to.acl", "fipa", 0, "2 messages in 1 thread: 0 violations, 0 late, 0 owed", ""},
          {"sniffer_copies.acl", "fipa", 0, "6 messages in 2 threads: 0 violations, 0 late, 0 owed", ""},
          {"xmpp_resource.jsonl", "fipa", 0, "2 messages in 1 thread: 0 violations, 0 late, 0 owed", ""},
      }));
  const Outcome outcome = run_tropism({"audit", file, "--acl", acl}, logs());
  INFO(file);
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.out, contains(summary));
  CHECK_THAT(outcome.err, contains(said));
}

TEST_CASE("an audit takes a Sniffer's copies for one message", "[audit]") {
  const auto net = in("fipa-contract-net");
  const std::string call = net("a", "cfp", "(b c)");
  const std::string refusals = net("b", "refuse", "a") + net("c", "refuse", "a");
  CHECK(fipa(call + call + refusals).empty());
  CHECK(fipa(call + net("b", "refuse", "a") + call + net("c", "refuse", "a")).empty());
  CHECK(fipa(call + call + call + refusals) == "violation 3, violation 3");
  CHECK(fipa(repeat(net("a", "cfp", "b"), 2)) == "violation 2, owed b");
  // Once all have answered, it is a new call.
  CHECK(fipa(call + refusals + call) == "owed b, owed c");

  const TemporaryFolder folder;
  folder.write("log", call + call + refusals);
  CHECK(findings(audit("log", run_tropism({"convert", "log"}, folder.path()).out, {"--acl=fipa"})).empty());
}

TEST_CASE("the failure of an AMS breaks only the thread with the missing agent", "[audit]") {
  const auto request = in("fipa-request");
  CHECK(fipa(request("a", "request", "(b c)") + request("ams@p", "failure", "a", no_such_agent)) == "owed c");
  CHECK(fipa(say("a", "request", "b", ":protocol fipa-request") +
             say("AMS", "failure", "a", ":protocol fipa-request " + std::string(no_such_agent)))
            .empty());
  CHECK(fipa(request("a", "request", "b") + request("c", "failure", "a", no_such_agent)) == "violation 2, owed b");
  CHECK(fipa(request("a", "request", "b", ":reply-with k") + request("ams", "failure", "a", ":in-reply-to k")).empty());
  CHECK(fipa(request("a", "request", "ams") + repeat(request("ams", "failure", "a"), 2)) == "violation 3");
}

TEST_CASE("dialogues with no ids and no labels may overlap", "[audit]") {
  const auto by = [](std::string_view sender, std::string_view act, std::string_view to) {
    return say(sender, act, to, ":protocol fipa-request");
  };
  const std::string twice = repeat(by("a", "request", "b"), 2) + repeat(by("b", "inform", "a"), 2);
  CHECK(fipa(twice).empty());
  CHECK(fipa(twice + by("b", "inform", "a")) == "violation 5");
  CHECK(fipa(by("a", "request", "b") + by("b", "request", "a") + by("b", "inform", "a") + by("a", "inform", "b"))
            .empty());
}

TEST_CASE("the not-understood that answers a violation ends nothing", "[audit]") {
  const auto request = in("fipa-request");
  const std::string agreed = request("a", "request", "b", ":reply-with k1") + request("b", "agree", "a") +
                             request("a", "propose", "b", ":reply-with k2");
  const auto complaint = [&](const std::string& label) {
    return fipa(agreed + request("b", "not-understood", "a", ":in-reply-to " + label) + request("b", "inform", "a"));
  };
  CHECK(complaint("k2") == "violation 3");
  CHECK(complaint("k1") == "violation 3, violation 5");
}

TEST_CASE("another platform's JSON may have events of its own", "[audit]") {
  const auto row = [](std::string_view event, std::string_view act) {
    const bool asks = act == "\"request\"";
    return fmt::format(
        R"({{"event":"{}","performative":{},"from":"{}","to":"{}","thread":"c","protocol":"fipa-request"}})"
        "\n",
        event, act, asks ? "a" : "b", asks ? "b" : "a");
  };
  const auto judged = [](const std::string& log) { return audit("log.jsonl", log, {"--acl=fipa"}); };
  const std::string asked = row("sent", "\"request\"") + row("received", "\"request\"");
  CHECK(findings(judged(asked + row("sent", "\"inform\"") + row("received", "\"inform\""))).empty());
  CHECK(judged(asked + repeat(row("sent", "\"inform\""), 2)).status == 1);
  CHECK(judged(asked + row("error", "\"propose\"")).status == 1);
  CHECK(judged(asked + row("sent", "7")).status == 2);
}

TEST_CASE("an id may be used again once its dialogue is over", "[audit]") {
  const auto request = in("fipa-request");
  const std::string done = request("a", "request", "b", ":reply-with k1") + request("b", "inform", "a");
  const std::string again = request("a", "request", "b", ":reply-with k2");
  CHECK(fipa(repeat(request("a", "request", "b") + request("b", "inform", "a"), 3)).empty());
  CHECK(fipa(done + request("b", "request", "a")) == "owed a");
  CHECK(fipa(done + much_else() + done).empty());
  CHECK(fipa(done + much_else() + request("b", "inform", "a")) == "violation 603");
  CHECK(fipa(done + done + request("b", "inform", "a")) == "violation 5");
  CHECK(fipa(done + again + request("b", "inform", "a", ":in-reply-to k1")) == "violation 4, owed b");
  CHECK(fipa(request("a", "request", "b", ":reply-with k1") + again) == "violation 2, owed b");
  CHECK(fipa(done + say("b", "inform", "a", ":conversation-id c")) == "violation 3");
}

TEST_CASE("agents that name no protocol are charged with nothing, unless one is given", "[audit]") {
  const auto trade = [](std::string_view sender, std::string_view act, std::string_view to, std::string_view more) {
    return say(sender, act, to, fmt::format(":conversation-id book-trade {}", more));
  };
  const auto round = [&](const std::string& label) {
    return repeat(trade("a", "cfp", "(b c)", ":reply-with " + label), 2) +
           trade("b", "propose", "a", ":in-reply-to " + label) + trade("c", "propose", "a", ":in-reply-to " + label) +
           trade("a", "accept-proposal", "b", "") + trade("b", "inform", "a", "");
  };
  const std::string log = round("k1") + round("k2");
  CHECK(fipa(log).empty());
  CHECK_THAT(audit("log", log, {"--acl=fipa"}).err, contains("12 messages named no protocol"));
  CHECK(fipa(log, {"--protocol=fipa-contract-net"}) == "owed a, owed a");
  CHECK(fipa(log + trade("c", "inform", "a", ""), {"--protocol=fipa-contract-net"}) == "violation 13, owed a, owed a");
  CHECK(audit("log", trade("a", "shout", "b", ""), {"--acl=fipa"}).status == 1);
}

TEST_CASE("an audit knows an agent by all its spellings, and keeps other agents apart", "[audit]") {
  const auto request = in("fipa-request");
  const auto answered_by = [&](std::string_view asked, std::string_view answering) {
    return fipa(request("a", "request", asked) + request(answering, "inform", "A@p"));
  };
  CHECK(answered_by("Bob@P", "bob@p").empty());
  CHECK(answered_by("Éric", "e\u0301ric").empty());
  CHECK(answered_by("bob@host/desk", "bob@host/phone").empty());
  CHECK(answered_by("bob@host", "bob@other") == "violation 2, owed bob");
  CHECK(answered_by("bob@host:1/JADE", "bob@host:1/Other") == "violation 2, owed bob");
  CHECK(fipa(request("a", "request", "b") + say("b", "inform", "a", ":conversation-id C :protocol fipa-request"))
            .empty());
  CHECK(fipa(request("a", "request", "a") + request("a", "inform", "a")).empty());
  CHECK(fipa(request("a", "request", "a") + repeat(request("a", "inform", "a"), 2)) == "violation 3");
}

TEST_CASE("a reply may go to those whom :reply-to names", "[audit]") {
  const auto request = in("fipa-request");
  const std::string asked = request("a", "request", "b", ":reply-to (c d)");
  CHECK(fipa(asked + request("b", "inform", "(c d)")).empty());
  CHECK(fipa(asked + request("b", "inform", "c") + request("b", "inform", "d")).empty());
  CHECK(fipa(asked + repeat(request("b", "inform", "c"), 2)) == "violation 3");
  CHECK(fipa(asked + request("b", "inform", "e")) == "violation 2, owed b");
  CHECK(fipa(asked + request("b", "propose", "c")) == "violation 2, owed b");
  const auto net = in("fipa-contract-net");
  CHECK(fipa(net("a", "cfp", "b", ":reply-to c") + net("b", "propose", "c") + net("c", "accept-proposal", "b")) ==
        "owed b");
}

TEST_CASE("a reply may bring the id that its opening lacked", "[audit]") {
  const auto request = in("fipa-request");
  const std::string agreed =
      say("a", "request", "b", ":protocol fipa-request :reply-with k") + request("b", "agree", "a", ":in-reply-to k");
  CHECK(fipa(agreed + request("b", "inform", "a")).empty());
  CHECK(fipa(agreed + request("b", "agree", "a")) == "violation 3, owed b");
}

TEST_CASE("an audit follows KQML's replies", "[audit]") {
  const auto ask = [](std::string_view act, std::string_view more = "") {
    return say("a", act, "b", fmt::format(":reply-with q {}", more));
  };
  const auto answer = [](std::string_view act, std::string_view more = "") {
    return say("b", act, "a", fmt::format(":in-reply-to Q {}", more));
  };
  for (const char* act : {"tell", "achieve", "advertise", "insert", "delete-all", "ask-one", "broker-all", "subscribe"})
    CHECK((kqml(ask(act) + answer("error")) + kqml(ask(act) + answer("sorry"))).empty());
  CHECK(kqml(ask("insert")) == "owed b");
  CHECK(kqml(ask("insert") + answer("eos")) == "violation 2, owed b");
  CHECK(kqml(ask("delete-one") + repeat(answer("reply"), 2)) == "violation 3");
  CHECK(kqml(ask("ask-one") + repeat(answer("tell"), 2)) == "violation 3");
  CHECK(kqml(ask("broker-all") + repeat(answer("tell"), 3)).empty());
  CHECK(kqml(ask("subscribe") + answer("tell") + answer("eos") + answer("untell")).empty());

  CHECK(kqml(say("a", "insert", "b", "") + say("a", "ask-one", "b", ":reply-with nil")).empty());
  CHECK(kqml(say("a", "ask-one", "b", ":reply-with t")) == "owed b");
  CHECK(kqml(say("a", "ask-one", "b", ":reply-with t") + say("b", "reply", "a", "")).empty());

  const std::string streaming = ask("stream-all") + answer("tell", ":reply-with r");
  CHECK(kqml(streaming + say("a", "error", "b", ":in-reply-to r") + answer("eos")).empty());
  CHECK(kqml(streaming + say("a", "eos", "b", ":in-reply-to r")) == "violation 3, owed b");
  CHECK(kqml(streaming + answer("eos") + answer("sorry")) == "violation 4");

  const std::string ready =
      ask("standby", ":content (stream-all :reply-with inner :content (p ?x))") + answer("ready", ":reply-with g");
  const std::string next = say("a", "next", "b", ":in-reply-to g");
  CHECK(kqml(ready + next + say("b", "tell", "a", ":in-reply-to inner") + next) == "owed b");
  CHECK(kqml(ready + next + next) == "violation 4, owed b");
}

TEST_CASE("an audit charges an opening into another exclusive conversation", "[audit]") {
  const auto talk = [](std::string_view sender, std::string_view act, std::string_view receivers) {
    return say(sender, act, receivers, fmt::format(":protocol talk :conversation-id {}", sender));
  };
  const auto judged = [](const std::string& log) {
    const Outcome outcome = audit("log", log, {"--acl=exclusive_moods"});
    return outcome.status == 0 ? "" : field(outcome.events("violation").at(0), "reason");
  };
  const std::string both = talk("a", "urge", "(b c)");
  CHECK(judged(both + talk("d", "urge", "e")).empty());
  CHECK(judged(both + talk("a", "close", "(b c)") + talk("d", "urge", "b")).empty());
  CHECK(judged(both + talk("a", "close", "b") + talk("d", "urge", "b")) == "talk is exclusive, and b is still in a");
  CHECK(judged(both + talk("c", "urge", "e")) == "talk is exclusive, and c is still in a");

  // The first initiator had stopped, which the transcript shows only afterwards.
  const std::vector<std::string> lines = lines_of(read_file(logs() / "exclusive.jsonl"));
  const std::string openings = lines[0] + '\n' + lines[1] + '\n';
  const std::string broken = R"({"event":"broken","agent":"b","conversation":"a:1","peer":"a"})";
  CHECK(judged(openings + broken).empty());
  CHECK(judged(openings) == "talk is exclusive, and b is still in a:1");
}

TEST_CASE("an audit reads times in the form that it is given", "[audit]") {
  const auto late = [](const char* file, const std::string& form) {
    return findings(run_tropism({"audit", file, "--acl=fipa", "--format=jsonl", "--time-format", form}, logs()));
  };
  CHECK_THAT(late("epoch_seconds.jsonl", "s"), Catch::Matchers::StartsWith("late 2"));
  CHECK(late("epoch_seconds.jsonl", "us") == "owed ann");
  CHECK_THAT(late("other_date.jsonl", "%d/%m/%Y %H:%M:%S"), Catch::Matchers::StartsWith("late 2"));
  const auto net = in("fipa-contract-net");
  const std::string call = "2025-03-04 10:00:00 INFO " + net("a", "cfp", "b");
  CHECK(fipa(call + "2025-03-04 10:00:29 INFO " + net("b", "refuse", "a")).empty());
  CHECK(fipa(call + "2025-03-04 10:00:31 INFO " + net("b", "refuse", "a")) == "late 2");
}

TEST_CASE("a message's own deadline replaces the protocol's", "[audit]") {
  const auto answered = [](std::string_view opening, std::string_view reply_by, std::string_view time) {
    const auto speak = in(opening == "cfp" ? "fipa-contract-net" : "fipa-request");
    return fipa("2025-03-04T10:00:00Z " + speak("a", opening, "b", fmt::format(":reply-by {}", reply_by)) +
                fmt::format("2025-03-04T{}Z ", time) + speak("b", "refuse", "a"));
  };
  for (const char* opening : {"cfp", "request"}) {
    CHECK(answered(opening, "20250304T100500000Z", "10:05:00").empty());
    CHECK(answered(opening, "20250304T100500000Z", "10:05:01") == "late 2");
    CHECK(answered(opening, "20250304T100005000Z", "10:00:06") == "late 2");
    CHECK(answered(opening, "+00000000T000500000", "10:04:59").empty());
    CHECK(answered(opening, "+00000000T000500000", "10:05:01") == "late 2");
    // A local time, in a zone that the log does not give.
    CHECK(answered(opening, "20250304T090500000", "10:04:00").empty());
  }
  CHECK_THAT(answered("cfp", "04/03/2025", "10:00:01"), contains("--time-format"));
  const auto request = in("fipa-request");
  CHECK(fipa("2025-03-04T10:00:00Z " + request("a", "request", "b", ":reply-by 20250304T100005000Z") +
             "2025-03-04T10:00:01Z " + request("b", "agree", "a") + "2025-03-04T11:00:00Z " +
             request("b", "inform", "a"))
            .empty());
}

TEST_CASE("an audit tells the answer to a cancel by what it cites", "[audit]") {
  const auto request = in("fipa-request");
  const std::string cancelled = request("a", "request", "b", ":reply-with k") + request("b", "agree", "a") +
                                request("a", "cancel", "b", ":reply-with x");
  const std::string done = request("b", "inform", "a", ":in-reply-to k :content done");
  const std::string cannot = request("b", "failure", "a", ":in-reply-to x");
  CHECK(fipa(cancelled + cannot) == "owed b");
  CHECK(fipa(cancelled + cannot + done).empty());
  CHECK(fipa(cancelled + done + cannot).empty());
  CHECK(fipa(cancelled + done + cannot + cannot) == "violation 6");
  CHECK(fipa(cancelled + request("b", "failure", "a", ":in-reply-to k") + done) == "violation 5");
}

TEST_CASE("the files that JADE's own tools saved of lawful agents audit clean", "[audit]") {
  int files = 0;
  for (const auto& file : std::filesystem::directory_iterator(logs() / "jade")) {
    const Outcome outcome = run_tropism({"audit", file.path().string(), "--acl=fipa"}, logs());
    INFO(file.path() << outcome.out << outcome.err);
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.out, contains("0 violations, 0 late, 0 owed"));
    ++files;
  }
  CHECK(files > 0);
  CHECK_THAT(
      run_tropism({"audit", "jade/sniffer_book_trading.acl", "--acl=fipa", "--protocol=fipa-contract-net"}, logs()).out,
      contains("40 messages in 17 threads: 0 violations, 0 late, 2 owed"));
}

TEST_CASE("an audit gives no verdict on what it cannot judge", "[audit]") {
  const auto request = in("fipa-request");
  const std::string json = R"({"sender":"a","receiver":"b","performative":"request",)";
  const auto [log, cause] = GENERATE_COPY(table<std::string, std::string>({
      {"", "log has no messages, so nothing was judged"},
      {"; nothing\n", "nothing was judged"},
      {R"({"event":"print","agent":"a","text":"hello"})", "nothing was judged"},
      {"INFO up\nINFO down\n", "log:1:1: no message was found"},
      {R"({"kind":"request","src":"a","dst":"b"})", "no message was found"},
      {json + R"("conv_id":"c"})",
       "`conv_id` is unknown, so this message cannot be judged; did you mean `conversation`?"},
      {json + R"("dialogue":"fipa-request"})", "did you mean `protocol`?"},
      {json + R"("timestmap":1})", "did you mean `timestamp`?"},
      {say("a", "inform", "b", ":in-repy-to k"), "did you mean `in_reply_to`?"},
      {in("haggle")("a", "propose", "b"), "log:1:1: 1 message could not be judged: the ACL has no protocol haggle"},
      {request("b", "agree", "a", ":in-reply-to k") + request("b", "inform", "a"),
       "2 messages could not be judged: the log lacks the beginning of c"},
      {R"({"event":"sent","seq":9,"conversation":"a:1","protocol":"fipa_request","sender":"b","receiver":"a",)"
       R"("performative":"agree","content":"x"})",
       "the log lacks the beginning of a:1"},
  }));
  const Outcome outcome = audit("log", log, {"--acl=fipa"});
  INFO(log);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains(cause));
}

TEST_CASE("an audit still judges what is around that", "[audit]") {
  const auto request = in("fipa-request");
  CHECK(audit("log", R"({"from":"a","to":"b","act":"inform","timeout":1,"protocol_version":2,"reply":1,"type":"x"})",
              {"--acl=fipa"})
            .status == 0);
  CHECK(fipa(request("a", "request", "b", ":reply-with k") + request("c", "inform", "a", ":in-reply-to k")) ==
        "violation 2, owed b");
  const Outcome outcome = audit("log", in("haggle")("x", "propose", "y") + request("b", "agree", "a"), {"--acl=fipa"});
  CHECK(outcome.status == 1);
  CHECK(field(outcome.events("summary").at(0), "unjudged") == "1");
}

}  // namespace tropism::test
