// A party's message that crossed one of ours is late. One that was never allowed is still a violation.
#include <fmt/core.h>

#include <csignal>

#include "store/runs.hpp"
#include "support/catch.hpp"
#include "support/http.hpp"

namespace tropism::test {

TEST_CASE("a bid that crossed later calls is late, and one that answers no call is a violation", "[outside]") {
  const Scene scene(R"(
acl sale extends fipa {
  protocol rising {
    start -> called(Price) : initiator cfp(Price).
    called(_), bid(_) -> called(Price) : initiator cfp(Price).
    called(Price) -> bid(Price) : participant propose(Price).
    succeeds at bid.
  }
}
external seller speaks sale. external bidder speaks sale.)");
  Process run(scene.run({"--listen", "0"}), scene.folder());
  Caller caller(port_of(run));
  const auto say = [&](std::string_view sender, std::string_view act, int price) {
    return caller.post(
        fmt::format(R"({{"sender": "{}", "conversation": "seller:1", "performative": "{}", "content": {}}})", sender,
                    act, price))["event"];
  };
  caller.post(
      R"({"sender": "seller", "receiver": "bidder", "protocol": "rising", "performative": "cfp", "content": 10})");
  CHECK(say("bidder", "propose", 5) == "violation");
  for (const int price : {20, 30}) REQUIRE(say("seller", "cfp", price) == "sent");
  CHECK(say("bidder", "propose", 10) == "late");
  CHECK(say("bidder", "propose", 20) == "late");
  CHECK(say("bidder", "propose", 25) == "violation");
  CHECK(say("bidder", "propose", 30) == "sent");
  // Its own bid shows that it had seen the third call.
  REQUIRE(say("seller", "cfp", 40) == "sent");
  CHECK(say("bidder", "propose", 20) == "violation");
  run.signal(SIGINT);
  run.wait();
  CHECK(scene.tropism({"replay", "run.db", "--verify"}).status == 0);
}

TEST_CASE("a notification that crossed a cancel is late, even before the cancel is stored", "[outside]") {
  // The reader cancels at the first one, while the child's next thousands are under way.
  const Scene scene(R"(
acl press extends fipa {
  protocol news {
    start -> active : initiator subscribe.
    active -> active : participant inform.
    active -> active : participant agree.
    active -> cancelling : initiator cancel.
    cancelling -> cancelling : participant agree.
    cancelling -> cancelled : participant inform(cancelled).
    succeeds at cancelled.
  }
}
external paper speaks press.
agent reader speaks press {
  I(subscribe(paper, all, news)).
  tropism enough: [paper, inform(self, 1)] I(cancel(paper, all)).
})");
  const std::string paper = R"(paper=read asked; exec 3<&0; cat <&3 >/dev/null & for each in $(seq 5000) cancelled; do
    echo '{"conversation": "reader:1", "performative": "inform", "content": "'$each'"}'; done >lines
    sed '3000s/inform/agree/' lines)";
  const Outcome outcome = scene.tropism(scene.run({"--attach", paper}));
  CHECK(outcome.status == 0);
  CHECK(outcome.events("violation").empty());
  CHECK(outcome.events("late").size() > 1000);
  CHECK(scene.tropism({"replay", "run.db", "--verify"}).status == 0);
}

}  // namespace tropism::test
