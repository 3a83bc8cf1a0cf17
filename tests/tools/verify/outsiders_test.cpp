// `verify` on systems with external agents.
#include <fmt/core.h>

#include "tools/verify/checked.hpp"

namespace tropism::test {

TEST_CASE("an outside party may give any answer, or none", "[verify]") {
  const std::string buyer = R"(
external shop speaks fipa.
agent buyer extends request_client { capable(shop, deliver(_)). D(DONE(deliver(book))). }
)";
  const Checked checked = verify(buyer + R"(
property served: EF(holds(buyer, DONE(deliver(book)))).
property refused: EF(holds(buyer, state(_, shop, refused))).
property left_waiting: EF(end & holds(buyer, state(_, shop, agreed))).
property no_pen: AG(not holds(buyer, DONE(deliver(pen)))).
property nothing_else: AG(holds(buyer, DONE(deliver(X))) -> X = book).)");
  CHECK(checked.outcome.status == 0);
  CHECK(checked["contents_are"] == "suggested");
  CHECK_THAT(checked["contents"], contains("DONE(deliver(book))"));
  refuted(buyer + "expect buyer: DONE(deliver(book)).");
  const std::string over = buyer + "property p: AF(holds(buyer, not conversation(_, _, _) & not I(_)) & end).";
  refuted(over);
  CHECK(verify(over, {"--set", "fipa_reply_by=1s", "--set", "fipa_result_by=1m"}).outcome.status == 0);
}

TEST_CASE("an outside party says what the rules suggest, or what is given", "[verify]") {
  const std::string bank = R"(
acl bank { performative withdraw: directive. performative ok, no: assertive. reply withdraw -> ok | no. }
external c speaks bank.
agent bank speaks bank { balance(5).
  tropism w: [C, withdraw(self, N)] balance(B) & N <= B -> set balance(B - N) & I(ok(C, N)) | else -> I(no(C, N)). }
property p: AG(holds(bank, balance(B)) -> B <= 5 & B >= 0).)";
  CHECK(field(refuted(bank).outcome.events("sent").front(), "content") == "-1");
  const Checked given = verify(bank, {"--contents", "[2, 6]"});
  CHECK(given.outcome.status == 0);
  CHECK(given["contents"] == R"({"withdraw":["2","6"]})");
  CHECK(given["contents_are"] == "given");
  CHECK_THAT(refuted(bank, {"--contents", "[all]"})["reason"], contains("rule error"));
  CHECK(verify(replaced(bank, "N <= B", "N > 0 & N <= B")).outcome.status == 0);

  const TemporaryFolder folder;
  folder.write("main.mas", bank);
  for (const char* contents : {"5", "[]", "[X]", "[a"})
    CHECK(run_tropism({"verify", "main.mas", "--contents", contents}, folder.path()).status == 2);
}

TEST_CASE("the suggested numbers lie on both sides of each bound", "[verify]") {
  for (const std::string rules :
       {"limit(100). tropism t: [_, declare(self, temp(T))] limit(L) & T > L -> alarm.",
        "limit(100). tropism t: [_, declare(self, T)] set at(T). trigger u: at(T) & limit(L) & T > L -> alarm.",
        "tropism t: [_, declare(self, T)] T > 10 & T < 11 -> alarm."}) {
    CHECK(refuted("external c speaks moods. agent s speaks moods {" + rules + "} property p: AG(not holds(s, alarm)).")
              .property("p") == "refuted");
  }
}

TEST_CASE("the suggested contents take each shipped plan down its main path", "[verify]") {
  const std::initializer_list<std::pair<std::string, std::string>> plans{
      {"contract_manager { contractor(c, paint). D(DONE(paint)). }", "DONE(paint)"},
      {"contract_bidder { price(paint, 3). action paint: true. }", "DONE(paint)"},
      {"english_auctioneer { bidder(c, vase). opening_price(vase, 10). price_step(vase, 5). D(sold(vase)). }",
       "sold(vase)"},
      {"dutch_auctioneer { bidder(c, vase). opening_price(vase, 10). price_step(vase, 5). D(sold(vase)). }",
       "sold(vase)"},
      {"directory {}", "provides(c, _)"},
      {"request_server { capable(self, go(_)). ok_to_do(_). action go(1): true. }", "DONE(go(1))"},
      {"query_server { price(book, 3). ok_to_tell(_, price(_, _)). }", "I(inform(c, [price(book, 3)]))"},
      {"query_server { price(book, 3). ok_to_tell(_, price(_, _)). }", "I(inform(c, price(book, 3)))"},
      {"query_client { informant(c, _). D(K(open)). }", "open"},
      {"query_client { informant(c, _). D(answered(price(book, ?p))). }", "price(book, _)"},
      {"publisher { level(3). ok_to_tell(_, _). }", "I(inform(c, level(3)))"},
      {"proposer { offers(c, go). action go: true. }", "DONE(go)"},
      {"proposal_judge { acceptable(_, go). }", "I(accept_proposal(c, _))"}};
  for (const auto& [plan, condition] : plans) {
    const Checked checked =
        verify(fmt::format("external c speaks fipa. agent s extends {} property p: EF(holds(s, {})).", plan, condition),
               {"--max-open", "1", "--max-states", "20000"});
    INFO(plan << checked["contents"] << checked["reason"]);
    CHECK(checked.property("p") == "proved");
  }
}

TEST_CASE("an outside party reaches each arc of its protocol", "[verify]") {
  CHECK(verify(R"(
acl market { performative offer, counter, pass: commissive.
  protocol haggle { start -> asking(Ask) : initiator offer(Ask).
    asking(Ask) -> sold : participant counter(bid(Bid)) if Bid >= Ask * 0.9.
    asking(_) -> low : participant counter(bid(_)). asking(Ask) -> over : participant pass(Ask).
    succeeds at sold. fails at low, over. } }
external buyer speaks market.
agent seller speaks market { I(offer(buyer, 100, haggle)). }
property p: EF(holds(seller, state(_, _, sold))) & EF(holds(seller, state(_, _, low))) & EF(holds(seller, state(_, _, over))).
)")
            .outcome.status == 0);
}

TEST_CASE("outside clients overlap, as far as --max-open lets them", "[verify]") {
  const std::string shop = R"(
external client speaks fipa.
agent shop extends request_server { capable(self, deliver(book)). stock(1).
  ok_to_do(_) :- stock(N) & N > 0.
  action deliver(_): stock(N) -> set stock(N - 1). }
property p: AG(holds(shop, stock(N)) -> N >= 0).)";
  refuted(shop);
  CHECK(verify(shop, {"--max-open", "1"}).outcome.status == 0);
  CHECK_THAT(
      refuted("external c speaks fipa. agent s speaks fipa { tropism t: [c, request(self, x, fipa_request)] asked. }")
          ["reason"],
      contains("s owes c"));
}

TEST_CASE("an outside party may speak at any time between two deadlines", "[verify]") {
  // Only a `go` between 3 s and 4 s lets the timers run out in this order.
  const std::string program = R"(
external c speaks moods.
agent a speaks moods { I(wait(10s, x)). I(wait(11s, z)). order([]).
  tropism w: [c, declare(self, go)] not began -> began & I(wait(3s, first)).
  tropism next: [self, wait(_, first)] I(wait(DELAY, y)).
  tropism t: [self, wait(_, L)] order(Old) -> set order([L | Old]). }
property p: AG(not holds(a, order([z, y, x, first]))).)";
  const Checked found = refuted(replaced(program, "DELAY", "4s"));
  const int time = std::stoi(field(found.outcome.events("sent").front(), "time"));
  CHECK((3000 <= time && time < 4000));
  CHECK(verify(replaced(program, "DELAY", "8s")).outcome.status == 0);
  CHECK(verify(replaced(replaced(program, "DELAY", "8s"), "not began", "not began & now(T) & T >= 0"),
               {"--max-states", "20000"})
            .outcome.status == 4);
}

}  // namespace tropism::test
