// What a FIPA peer's parameters and contents mean to a run, and the forms in which the shipped plans speak to it.
#include <fmt/core.h>

#include "outside/fipa/platforms.hpp"
#include "outside/wire/dates.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

using wire::Message;

std::string with_far(std::string_view agents) { return "external far speaks fipa.\n" + std::string(agents); }

constexpr std::string_view shop = R"(
agent shop extends request_server, contract_bidder, query_server, publisher, request_when_server, broker {
  capable(self, _). ok_to_do(_). ok_to_tell(_, price(_, _)). price(book, 5). price(paint(_), 95). ready.
  ok_to_proxy(_, _). capable(depot, _).
  action deliver(_): true.
  action paint(_): true.
  action bake: I(wait(1h)).
}
agent depot extends request_server { capable(self, _). ok_to_do(_). action deliver(_): true. }
)";

TEST_CASE("the answer to a cancel is told from a final reply that crossed it", "[fipa]") {
  enum class Cites : std::uint8_t { nothing, request, cancel };
  const std::string done = R"x(inform :content "((done (action far (deliver book))))")x";
  const auto [reply, cites, state] = GENERATE_REF(table<std::string, Cites, std::string>({
      {"inform", Cites::cancel, "cancelled"},
      {"inform", Cites::nothing, "cancelled"},
      {"inform", Cites::request, "done"},
      {done, Cites::cancel, "cancelled"},
      {done, Cites::nothing, "done"},
      {done, Cites::request, "done"},
      {"inform :content \"all right\"", Cites::cancel, "cancelled"},
      {R"x(inform :content "((done (action far (CANCEL :sender buyer :content \"x\"))))")x", Cites::request,
       "cancelled"},
      {R"x(inform :content "((result (action far (deliver book)) 7))")x", Cites::cancel, "done"},
      {"failure", Cites::request, "failed"},
      {"failure :content \"too late\"", Cites::cancel, "going_on"},
  }));
  Platforms both(with_far(R"(agent buyer extends cancelling_client {
    capable(far, deliver(_)). D(DONE(deliver(book))).
    tropism regret: [far, agree(self, _)] not D(DONE(deliver(book))).
    trigger sure: DONE(deliver(book)) -> I(print("delivered")).
  })"));
  both.start();
  const Message request = both.hear();
  both.reply(request, "agree");
  const Message cancel = both.hear("cancel");
  if (cites == Cites::nothing) {
    both.say('(' + reply + " :receiver buyer :conversation-id " + request.conversation + ')');
  } else {
    both.reply(cites == Cites::cancel ? cancel : request, reply);
  }
  if (state == "done") CHECK(both.prints("delivered"));
  const Outcome outcome = both.stop();
  INFO(reply);
  CHECK(field(outcome.events("sent").back(), "state") == state);
  CHECK(outcome.events("print").size() == (state == "done" ? 1 : 0));
}

TEST_CASE("only the confirmation of a cancel cites it", "[fipa]") {
  Platforms both(with_far(shop) + R"(agent hasty speaks fipa {
    tropism finish: [C, cancel(self, A)] I(inform(C, DONE(A))).
  })");
  both.start();
  for (const std::string agent : {"shop", "hasty"}) {
    const std::string to = fmt::format(" :receiver {0} :protocol fipa-request :conversation-id {0}", agent);
    both.say("(request :content \"((bake))\" :reply-with r" + to + ')');
    both.say("(cancel :content \"((bake))\" :reply-with c" + to + ')');
    const Message answer = both.hear("inform");
    CHECK(answer.in_reply_to == (agent == "shop" ? "c" : "r"));
    CHECK(answer.content == fmt::format("((done (action (agent-identifier :name {}) ({}))))", agent,
                                        agent == "shop" ? "cancel" : "bake"));
  }
}

TEST_CASE("a reply to a peer that names no protocol stays in its conversation", "[fipa]") {
  Platforms both(with_far(R"(agent seller speaks fipa {
    tropism offer: [B, cfp(self, Title)] Title = "slow" -> I(wait(50ms)) & [self, wait(_)] I(propose(B, 1))
                                       | else -> I(propose(B, 12)).
    tropism sell: [B, accept_proposal(self, _)] I(inform(B, "")) & I(inform(B, news) @ new).
  })"));
  both.start();
  both.say("(cfp :receiver seller :content slow :conversation-id trade :reply-with one)");
  both.say("(cfp :receiver seller :content Emma :conversation-id trade :reply-with two)");
  for (int count = 0; count < 2; ++count) {
    const Message bid = both.hear();
    CHECK(std::tie(bid.conversation, bid.protocol) == std::tuple("trade", ""));
    CHECK(bid.in_reply_to == (bid.content == "1" ? "one" : "two"));
  }
  both.say("(accept-proposal :receiver seller :content Emma :conversation-id trade :reply-with order)");
  const Message sold = both.hear();
  CHECK(std::tie(sold.conversation, sold.in_reply_to) == std::tuple("trade", "order"));
  const Message news = both.hear();
  CHECK((news.conversation != "trade" && news.in_reply_to.empty()));
  CHECK(both.stop().status == 0);
  CHECK(run_tropism({"replay", "--verify"}, both.folder.path()).status == 0);
}

TEST_CASE("a server takes an opening with no protocol, and lets a late cancel pass", "[fipa]") {
  Platforms both(with_far(shop));
  both.start();
  both.say("(query-ref :receiver shop :content \"((iota ?p (price pen ?p)))\" :conversation-id q :reply-with r)");
  const Message failure = both.hear();
  CHECK(std::tie(failure.performative, failure.conversation, failure.protocol) == std::tuple("failure", "q", ""));
  CHECK_FALSE(failure.content);
  both.say("(cancel :receiver shop :conversation-id q :reply-with c)");
  both.say("(request :receiver depot :language fipa-sl :content \"((action depot (paint :item door)))\")");
  CHECK(both.hear().performative == "agree");
  CHECK(both.hear().performative == "failure");
  both.say("(cfp :receiver shop :language fipa-sl :content \"((action shop (paint door)))\")");
  const Message bid = both.hear();
  CHECK(std::tie(bid.content, bid.language) == std::tuple("95", ""));
  CHECK(both.stop().status == 0);
}

TEST_CASE("a peer that names no protocol may call again before it has answered a bid", "[fipa]") {
  Platforms both(
      with_far("agent ann speaks fipa { tropism bid: [M, cfp(self, _, fipa_contract_net)] I(propose(M, 1)). }"));
  both.start();
  for (const std::string label : {"one", "two"}) {
    both.say("(cfp :receiver ann :content Emma :conversation-id trade :reply-with " + label + ')');
    const Message bid = both.hear();
    CHECK(std::tie(bid.performative, bid.in_reply_to) == std::tuple("propose", label));
  }
}

TEST_CASE("the shipped plans keep apart the dialogues of a peer that names no protocol", "[fipa]") {
  Platforms both(with_far(R"(agent ann extends contract_bidder, request_server, auction_bidder, recruit {
    price(go(_), 1). capable(self, go(_)). ok_to_do(_). action go(_): true. action pay(_, _): true.
  })"));
  both.start();
  both.say("(cfp :receiver ann :content \"((go a))\" :conversation-id one :reply-with c)");
  const Message first = both.hear();
  both.say("(cfp :receiver ann :content \"((go b))\" :conversation-id two :reply-with c)");
  both.reply(both.hear(), "accept-proposal");
  CHECK_THAT(both.hear().content.value(), contains("(go b)"));
  both.reply(first, "accept-proposal");
  CHECK_THAT(both.hear().content.value(), contains("(go a)"));
  both.say("(request :receiver ann :content \"((go c))\")");
  CHECK(both.hear().performative == "agree");
}

TEST_CASE("a peer's own deadline takes the place of the protocol's", "[fipa]") {
  Platforms both(with_far(shop) + R"(agent slow speaks fipa {
    tropism think: [M, cfp(self, Time)] I(wait(Time)) & [self, wait(_)] I(propose(M, 1)).
  })");
  both.start({"run", "main.mas", "--set", "fipa_bid_by=20ms"});
  both.say("(cfp :receiver slow :protocol fipa-contract-net :content \"200\" :reply-by +00000000T010000000)");
  CHECK(both.hear().performative == "propose");
  CHECK(both.run->out().find("timeout") == std::string::npos);

  both.say("(request :receiver shop :protocol fipa-request :content \"((bake))\" :reply-by " +
           wire::fipa_date({1'000'000'000'000}) + ')');
  CHECK(both.prints(R"("agent":"shop")"));
  both.say("(request :receiver slow :protocol fipa-request :content \"((bake))\" :reply-by +00000000T000000050)");
  CHECK(both.prints(R"("agent":"slow")"));
  const Outcome outcome = both.stop();
  CHECK(outcome.events("timeout").size() == 4);
  CHECK_FALSE(both.far.take());
  CHECK_THAT(run_tropism({"mind", "shop"}, both.folder.path()).out, !contains("wait("));
  const std::string stored = (both.folder.path() / "runs/main-1.db").string();
  CHECK_THAT(run_tropism({"audit", stored}, both.folder.path()).out, !contains("propose(1)"));
  CHECK(run_tropism({"replay", "--verify"}, both.folder.path()).status == 0);
}

TEST_CASE("replies go to the agents in a reply-to, which may answer them", "[fipa]") {
  Platforms both(with_far(shop) + "external clerk speaks fipa.");
  MockPlatform office;
  both.start({"run", "main.mas", "--attach", "clerk=" + office.url()});
  both.say(R"x((cfp :receiver shop :protocol fipa-contract-net :content "((paint door))" :conversation-id a
               :reply-to (set (agent-identifier :name agent@there))))x");
  const Message bid = both.hear();
  CHECK(bid.receivers.at(0).name == "agent@there");
  both.reply(bid, "accept-proposal :sender agent@there");
  CHECK(both.hear().performative == "inform");
  CHECK(both.post("(inform :sender other@there :receiver shop :in-reply-to " + bid.reply_with + ')') == 403);

  both.say(R"x((request :receiver shop :protocol fipa-request :content "((deliver book))" :conversation-id b
               :reply-to (set (agent-identifier :name clerk@office))))x");
  REQUIRE(both.run->wait_until([&] { return office.posts == 2; }));
  CHECK(office.take().value().conversation == "b");
  CHECK_FALSE(both.far.take());
}

TEST_CASE("the servers understand FIPA's contents", "[fipa]") {
  const std::string self = "(action (agent-identifier :name shop) ";
  const std::vector<std::array<std::string, 4>> cases{
      {"query-ref :protocol fipa-query", "((iota ?x (price book ?x)))", "inform", "((= (iota ?x (price book ?x)) 5))"},
      {"subscribe :protocol fipa-subscribe", "((all ?x (price book ?x)))", "inform",
       "((= (all ?x (price book ?x)) (set 5)))"},
      {"request-when :protocol fipa-request-when", "((action shop (deliver pen)) true)", "inform",
       "((done " + self + "(deliver pen))))"},
      {"cfp :protocol fipa-contract-net", "((action other (paint door)) (any ?x (< ?x 100)))", "propose",
       '(' + self + "(paint door)) (= (any ?x (< ?x 100)) 95))"},
      {"proxy :protocol fipa-brokering",
       R"x(((any ?a true) (action shop (REQUEST :sender far :content \"((action ?a (deliver ink)))\")) true))x",
       "inform", "((done " + self + "(proxy))))"}};
  Platforms both(with_far(shop));
  both.start();
  for (const auto& [opening, content, act, answer] : cases) {
    both.say(fmt::format("({} :receiver shop :language fipa-sl :content \"{}\")", opening, content));
    CHECK(both.hear(act).content == answer);
  }
  CHECK(both.hear("inform").content == "((done " + self + "(deliver ink))))");
  CHECK(both.stop().status == 0);
}

TEST_CASE("the clients speak in FIPA's forms", "[fipa]") {
  const std::string actor = "(action (agent-identifier :name far@there) ";
  const auto [agent, content, replies] = GENERATE_REF(table<std::string, std::string, Arguments>({
      {"query_client { informant(far, _). D(answered(price(book, ?p))). won :- price(book, 5).",
       "((all ?p (price book ?p)))",
       {R"x(inform :content "((= (all ?p (price book ?p)) (set 5)))")x"}},
      {"request_when_client { capable(far, _). do_when(_, dry). D(DONE(mow)). won :- DONE(mow).",
       '(' + actor + "(mow)) dry)",
       {"agree", "inform"}},
      {"contract_manager { contractor(far, _). D(DONE(mow)). won :- DONE(mow).",
       '(' + actor + "(mow)) (any ?x true))",
       {R"x(propose :content "((action far (mow)) (= (any ?x true) 3))")x", "inform :content ok"}},
      {"broker_client { broker(far, _). D(DONE(mow)). won :- DONE(mow).",
       "((any ?x true) " + actor +
           R"x((request :content "((action ?x (mow)))" :language fipa-sl :protocol fipa-request)) true))x",
       {"agree", R"x(inform :content "((done (action far (proxy))))")x", "inform"}},
  }));
  Platforms both(with_far("agent us extends " + agent + " trigger say: won -> I(print(won)). }"));
  both.start({"run", "main.mas", "--fipa-name", "far=far@there"});
  const Message opening = both.hear();
  CHECK(opening.content == content);
  for (const std::string& reply : replies) {
    both.reply(opening, reply);
    if (reply.starts_with("propose")) both.hear("accept-proposal");
  }
  CHECK(both.prints(R"("text":"won")"));
  CHECK(both.stop().status == 0);
}

TEST_CASE("a recruit on another platform is asked by reply-to, and its answer is heard", "[fipa]") {
  Platforms both(with_far(R"(
    agent agency extends recruiter { ok_to_proxy(_, _). capable(far, _). }
    agent client extends recruiter_client { recruiter(agency, _). D(DONE(mow)). trigger say: DONE(mow) -> I(print(won)). })"));
  both.start();
  Message request = both.hear();
  CHECK(std::tie(request.performative, request.protocol) == std::tuple("request", "fipa-request"));
  request.sender = request.reply_to.at(0);
  CHECK(request.sender.name.starts_with("client@"));
  both.reply(request, "agree :protocol fipa-request");
  both.reply(request, R"x(inform :protocol fipa-request :content "((done (action far (mow))))")x");
  CHECK(both.prints(R"("text":"won")"));
  CHECK(both.stop().status == 0);
}

TEST_CASE("one call to two agents may name either as its actor", "[fipa]") {
  Platforms both(with_far(R"(agent painter(N) for N in 1..2 speaks fipa {
    tropism bid: [M, cfp(self, paint(_))] I(propose(M, N)).
  })"));
  both.start();
  both.say(R"x((cfp :receiver (set (agent-identifier :name "painter(1)") (agent-identifier :name "painter(2)"))
               :protocol fipa-contract-net :content "((action \"painter(1)\" (paint door)))"))x");
  CHECK(both.hear().content == "1");
  CHECK(both.hear().content == "2");
}

}  // namespace
}  // namespace tropism::test
