// Outside parties on FIPA platforms. The platform is a second run, or a small server of the test's own.
#include <csignal>

#include "outside/fipa/platforms.hpp"
#include "outside/wire/dates.hpp"
#include "outside/wire/envelope.hpp"
#include "support/catch.hpp"
#include "support/http.hpp"
#include "support/mock_platform.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

using wire::Message;

std::string platform_at(const Port& port) { return "http://127.0.0.1:" + std::to_string(port.number) + "/acc"; }

constexpr std::string_view serving = R"(
external far speaks fipa.
plan shop extends request_server { capable(self, _). ok_to_do(_). action deliver(Item): true -> sold(Item). }
agent store extends shop { }
agent quitter speaks fipa { tropism quit: [_, request(self, _, _)] I(stop). }
plan painter extends contract_bidder { price(_, 95). action paint(Thing): true -> painted(Thing). }
agent ann extends painter { }
agent bob extends painter { }
)";

constexpr std::string_view calling = R"(
external far speaks fipa.
agent manager extends contract_manager { contractor(far, _). D(DONE(paint(fence))). }
expect manager: DONE(paint(fence)).
)";

std::string request(const std::string& more) {
  return "(request :receiver store@t :protocol FIPA-Request :content \"((action store (deliver book)))\" " + more + ')';
}

TEST_CASE("two runs hold a contract net over FIPA's transport", "[fipa]") {
  const TemporaryFolder folder;
  const Port market;
  const Port painters;
  const std::string examples = (source_root() / "examples/outside/").string();
  Process bidders({"run", examples + "painters.mas", "--listen", std::to_string(painters.number), "--attach",
                   "manager=" + platform_at(market)},
                  folder.path());
  port_of(bidders);
  const Outcome outcome = run_tropism({"run", examples + "market.mas", "--listen", std::to_string(market.number),
                                       "--idle-exit", "1s", "--attach", "ann=" + platform_at(painters), "--attach",
                                       "bob=" + platform_at(painters), "--format", "jsonl", "--db", "market.db"},
                                      folder.path());
  CHECK(outcome.status == 0);
  CHECK(outcome.events().size() == 7);
  CHECK_THAT(outcome.out, contains(R"("receiver":"ann","performative":"reject_proposal")"));
  CHECK_THAT(bidders.out(), contains("DONE(paint(fence))"));
  CHECK(run_tropism({"replay", "market.db", "--verify"}, folder.path()).status == 0);
}

TEST_CASE("replies keep the parameters of the request, and go only to the attached address", "[fipa]") {
  Platforms both(serving);
  MockPlatform other;
  both.start();
  const std::string sender = "(agent-identifier :name far@there :addresses (sequence " + other.url() + "))";
  both.say(request(":sender " + sender + " :reply-to (set " + sender +
                   ") :conversation-id \"c 1\" :reply-with r1 :language fipa-sl0 :ontology books"));
  const Message agree = both.hear();
  const Message inform = both.hear();
  for (const Message& reply : {agree, inform}) {
    CHECK(reply.sender.name == "store@t");
    CHECK(reply.sender.addresses.at(0).ends_with(std::to_string(port_of(*both.run)) + "/acc"));
    CHECK(reply.receivers.at(0).name == "far@there");
    CHECK(std::tie(reply.conversation, reply.in_reply_to, reply.protocol, reply.language, reply.ontology,
                   reply.reply_by) == std::tuple("c 1", "r1", "FIPA-Request", "fipa-sl0", "books", ""));
  }
  CHECK(agree.performative == "agree");
  CHECK(agree.reply_with != inform.reply_with);
  CHECK(inform.content == "((done (action (agent-identifier :name store@t) (deliver book))))");
  CHECK(other.posts == 0);
}

TEST_CASE("a retry is harmless, and a conversation id may be used again", "[fipa]") {
  Platforms both(serving);
  both.start();
  for (const char* label : {"r1", "r2", "r3", "r4", "r5"}) {
    for (int times = 0; times < 2; ++times) both.say(request(std::string(":conversation-id c :reply-with ") + label));
    CHECK(both.hear().in_reply_to == label);
    CHECK(both.hear().performative == "inform");
  }
  CHECK(both.stop().events().size() == 15);
}

TEST_CASE("a participant's threads outlive kill -9", "[fipa]") {
  Platforms both(serving);
  both.start();
  both.say(
      "(cfp :receiver (set ann bob) :protocol fipa-contract-net :conversation-id c :reply-with r :ontology o"
      " :content \"((paint fence))\")");
  const Message first = both.hear();
  const Message second = both.hear();
  CHECK(std::tie(first.sender.name, second.sender.name, second.content) == std::tuple("ann", "bob", "95"));
  CHECK(both.stop(SIGKILL).status != 0);

  both.start({"resume"});
  both.reply(first, "reject-proposal");
  both.reply(second, "accept-proposal :reply-with a :ontology o");
  const Message done = both.hear("inform");
  CHECK(std::tie(done.sender.name, done.conversation, done.in_reply_to, done.ontology) ==
        std::tuple("bob", "c", "a", "o"));
  CHECK(both.stop().status == 0);
}

TEST_CASE("an initiator sends after kill -9 what was not delivered", "[fipa]") {
  Platforms both(calling);
  both.start({"run", "main.mas", "--fipa-name", "far=far@there", "--fipa-ontology", "far=jobs"});
  const Message call = both.hear();
  CHECK(std::tie(call.receivers.at(0).name, call.protocol, call.language, call.ontology) ==
        std::tuple("far@there", "fipa-contract-net", "fipa-sl", "jobs"));
  const auto now = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  CHECK(std::abs(wire::read_date(call.reply_by)->milliseconds - (now + 30'000)) < 20'000);

  both.far.status = 503;
  both.say("(propose :receiver manager :content \"7\" :reply-with p :in-reply-to " + call.reply_with + ')');
  REQUIRE(both.run->wait_until([&] { return both.far.posts > 1; }));
  CHECK(both.stop(SIGKILL).status != 0);
  both.far.status = 200;
  both.start({"resume"});
  const Message accept = both.hear("accept-proposal");
  CHECK(std::tie(accept.conversation, accept.in_reply_to) == std::tuple(call.conversation, "p"));
  both.reply(accept, "inform");
  CHECK(both.prints("DONE(paint(fence))"));

  both.reply(call, "propose :content \"6\"");
  CHECK(both.hear("reject-proposal").conversation == call.conversation);
}

TEST_CASE("a message that is turned away gets a not-understood", "[fipa]") {
  Platforms both(serving);
  both.start();
  both.say("(not-understood :receiver nobody)");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"(agree :receiver store :protocol fipa-request", "request"},
      {"(request :receiver nobody", "there is no agent nobody"},
      {"(request :receiver store :protocol unheard-of", "speaks no protocol"}};
  for (const auto& [text, reason] : cases) {
    both.say(text + " :conversation-id c :reply-with r)");
    const Message answer = both.hear();
    CHECK(std::tie(answer.performative, answer.conversation, answer.in_reply_to) ==
          std::tuple("not-understood", "c", "r"));
    CHECK_THAT(answer.content.value(), contains(reason));
  }
  both.say("(request :receiver quitter :protocol fipa-request :conversation-id d :reply-with s)");
  const Message failure = both.hear();
  CHECK(std::tie(failure.performative, failure.conversation, failure.in_reply_to) == std::tuple("failure", "d", "s"));
  CHECK(failure.sender.name.starts_with("ams@"));
}

TEST_CASE("/acc obeys the guards", "[fipa]") {
  Platforms both(std::string(serving) + "external child speaks fipa. external guest speaks fipa.");
  both.folder.write("tokens", "far one\nanyone\n");
  both.start({"run", "main.mas", "--token-file", "tokens", "--attach", "child=cat >/dev/null"});
  const auto status = [&](const std::string& text, const std::map<std::string, std::string>& headers) {
    both.caller = std::make_unique<Caller>(port_of(*both.run));
    both.caller->headers.insert(headers.begin(), headers.end());
    return both.post(text);
  };
  const std::pair<std::string, std::string> token{"Authorization", "Bearer anyone"};
  CHECK(status(request(""), {}) == 401);
  CHECK(status(request(""), {token, {"Origin", "http://page.example"}}) == 403);
  CHECK(status(request(":sender guest"), {{"Authorization", "Bearer one"}}) == 403);
  for (const char* sender : {"ann", "child", "stranger"})
    CHECK(status(request(std::string(":sender ") + sender), {token}) == 403);
  CHECK(status(request(":reply-with " + repeat("x", 1001)), {token}) == 413);
  CHECK(status("(inform :receiver (set" + repeat(" ann", 101) + "))", {token}) == 413);
  CHECK(status("(inform :sender guest :receiver nobody)", {token}) == 409);
  CHECK(both.caller->post("(inform)", "/acc").status == 400);
  CHECK(both.caller->get("/acc").status == 405);
  CHECK(both.stop().out.empty());
}

TEST_CASE("a wrong guess at the platform is mended, and any other failure from the AMS breaks the thread", "[fipa]") {
  Platforms both(calling);
  both.start();
  const auto fail = [&](const Message& lost) {
    both.reply(lost,
               R"x(failure :sender ams@there :content "((action a (ACLMessage)) (MTS-error (agent-identifier :name )x" +
                   lost.receivers.at(0).name + R"x() (internal-error \"failed to find agent \"x\"\")))")x");
  };
  const Message guess = both.hear();
  fail(guess);
  const Message again = both.hear();
  CHECK(std::tie(again.receivers.at(0).name, again.reply_with) == std::tuple("far@there", guess.reply_with));
  fail(again);
  CHECK(both.prints("broken"));
  CHECK_THAT(both.stop().err, contains("could not deliver a message of manager:1 to far@there: failed to find"));
}

TEST_CASE("a failed delivery breaks the thread before the run is taken for idle", "[fipa]") {
  Platforms both(calling);
  const Port closed;
  both.far.status = 406;
  for (const auto& [url, reason] :
       {std::pair(both.far.url(), "status 406"), std::pair(platform_at(closed), "refused")}) {
    const Outcome outcome = run_source(calling, {"--attach", "far=" + url, "--idle-exit", "200ms"});
    CHECK(outcome.events("broken").size() == 1);
    CHECK_THAT(outcome.err, contains(reason));
  }
}

TEST_CASE("a post may have 100 receivers", "[fipa]") {
  Platforms both("external far speaks fipa. agent ann speaks fipa { }");
  both.start();
  CHECK(both.post("(inform :content p :receiver (set" + repeat(" ann", 100) + "))") == 200);
  CHECK(both.post("(inform :content p :receiver (set" + repeat(" ann", 101) + "))") == 413);
  CHECK(both.post("(inform :content p :receiver ann :reply-to (set" + repeat(" far", 100) + "))") == 200);
  CHECK(both.post("(inform :content p :receiver ann :reply-to (set" + repeat(" far", 101) + "))") == 413);
}

TEST_CASE("a platform's answer has at most 64 KiB", "[fipa]") {
  const std::size_t beyond = GENERATE(0U, 1U);
  Platforms both(calling);
  both.far.status = 400;
  both.far.answer_bytes = (std::size_t{64} << 10U) + beyond;
  both.start({"run", "main.mas", "--idle-exit", "100ms"});
  const std::string err = both.run->wait().err;
  CHECK_THAT(err, contains("status 400"));
  CHECK((err.find("status 400 xxx") == std::string::npos) == (beyond > 0));
}

TEST_CASE("a bad URL or FIPA option is refused", "[fipa]") {
  for (const char* url : {"https://127.0.0.1/acc", "http://", "http://127.0.0.1:99999/acc", "http://127.0.0.1/a b"})
    CHECK_THAT(run_source(calling, {"--attach", std::string("far=") + url}).err, contains("write it as http://"));
  CHECK_THAT(run_source(calling, {"--listen", "0", "--fipa-name", "fat=x"}).err, contains("no such external agent"));
}

}  // namespace
}  // namespace tropism::test
