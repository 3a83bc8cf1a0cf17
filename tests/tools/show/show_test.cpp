#include <cstdlib>

#include "support/catch.hpp"
#include "support/process.hpp"

namespace tropism::test {
namespace {

constexpr std::string_view market = R"(param patience = 90s.
acl base {
  performative offer, bid: commissive.
  performative quit: declarative.
  reply offer -> bid | null.
  protocol haggle {
    start -> asking(Ask) : initiator offer(Ask).
    asking(Ask) -> sold : participant bid(Bid) if Bid >= Ask.
    asking(_) -> over : participant quit.
    succeeds at sold.
    fails at over.
  }
}
acl market extends base {
  performative cancel: declarative.
  performative bid: directive.
  reply offer -> quit.
  protocol haggle {
    asking(_) -> snubbed : participant quit.
    asking(_) -> expired : after $patience if $patience > 0.
    any -> cancelled : initiator cancel.
    fails at snubbed, expired, cancelled.
  }
}
plan trader speaks base {
  trigger first: ready -> one.
  trigger second: ready -> two.
  tropism heard: [S, offer(self, X)] price(X).
  action pay(X): paid(X).
  cheap(X) :- price(X) & X < 3.
  likes(_).
  ready.
}
plan keen extends trader { trigger first: ready -> uno. }
agent stall(N) for N in 1..2 extends keen speaks market {
  trigger third: ready -> three.
  trigger first: ready
    -> eins.
  action pay(X, Y): paid(X).
}
)";

Outcome show(std::string_view source, const Arguments& arguments) {
  const TemporaryFolder folder;
  folder.write("m.mas", source);
  Arguments words{"show"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return run_tropism(words, folder.path());
}

std::string shown(std::string_view source, const Arguments& arguments) {
  const Outcome outcome = show(source, arguments);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

std::string refusal(std::string_view source, const Arguments& arguments) {
  const Outcome outcome = show(source, arguments);
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  return outcome.err;
}

/// Sets PATH for the processes started in its scope.
class SearchPath {
 public:
  explicit SearchPath(const std::filesystem::path& folder) { setenv("PATH", folder.c_str(), 1); }
  ~SearchPath() { setenv("PATH", before_.c_str(), 1); }
  SearchPath(const SearchPath&) = delete;
  SearchPath& operator=(const SearchPath&) = delete;

 private:
  std::string before_ = std::getenv("PATH");
};

}  // namespace

TEST_CASE("show lists what a file declares", "[show]") {
  CHECK(shown(market, {"m.mas"}) == R"(param patience = 90s                                     m.mas:1
acl base                                                 m.mas:2
  protocol haggle                                        m.mas:6
acl market extends base                                  m.mas:14
  protocol haggle                                        m.mas:18
plan trader speaks base                                  m.mas:25
plan keen extends trader                                 m.mas:34
agent stall(N) for N in 1..2 extends keen speaks market  m.mas:35
)");
}

TEST_CASE("show gives an ACL's three sets, and how it differs from its parents", "[show]") {
  CHECK(shown(market, {"m.mas", "market"}) == R"(acl market extends base  (m.mas:14)

Performatives
  bid     directive
  cancel  declarative
  offer   commissive   from base
  quit    declarative  from base

Protocols
  haggle

Replies
  no_protocol
    AFTER   THE OTHER MAY SEND
    bid     null
    cancel  null
    offer   quit
    quit    null

  haggle
    STATE        TURN         MOVE                    NEXT         END
    start        initiator    offer(Ask)              asking(Ask)
    asking(Ask)  participant  bid(Bid) if Bid >= Ask  sold         succeeds
                 participant  quit                    snubbed      fails
                 timeout      after 90s               expired      fails
    any          initiator    cancel                  cancelled    fails
    Parameters: patience

Adds to base
  performative cancel: declarative

Changes in base
  performative bid: directive  (in base: commissive)
  reply offer -> quit  (in base: bid | null)
  protocol haggle  (against base's)
    - asking -> over : participant quit
    - fails at over
    + asking -> snubbed : participant quit
    + asking -> expired : after 90s
    + any -> cancelled : initiator cancel
    + fails at snubbed
    + fails at expired
    + fails at cancelled
)");
}

TEST_CASE("show gives an agent's rules in order, with their origins and what they replaced", "[show]") {
  const std::string name = GENERATE("stall", "stall(N)", "stall( 2 )");
  CHECK(shown(market, {"m.mas", name}) == R"(agent stall(N) for N in 1..2 extends keen speaks base, market  (m.mas:35)

Triggers
  // from stall(N) for N in 1..2 (m.mas:37)
  // replaces that of keen (m.mas:34)
  // replaces that of trader (m.mas:26)
  trigger first: ready
    -> eins.
  // from trader (m.mas:27)
  trigger second: ready -> two.
  // from stall(N) for N in 1..2 (m.mas:36)
  trigger third: ready -> three.

Tropisms
  // from trader (m.mas:28)
  tropism heard: [S, offer(self, X)] price(X).

Actions
  // from trader (m.mas:29)
  action pay(X): paid(X).
  // from stall(N) for N in 1..2 (m.mas:39)
  action pay(X, Y): paid(X).

Knowledge
  cheap(X) :- price(X) & X < 3.  // from trader (m.mas:30)
  likes(_).                      // from trader (m.mas:31)

Initial state
  ready.  // from trader (m.mas:32)
)");
}

TEST_CASE("show finds a protocol as the file's ACL has it", "[show]") {
  CHECK_THAT(shown(market, {"m.mas", "haggle"}), contains("protocol market.haggle") && !contains("base.haggle"));
  CHECK_THAT(shown(market, {"m.mas", "base.haggle"}), contains("over") && !contains("expired"));
  CHECK_THAT(shown(market, {"m.mas", "haggle", "--set", "patience=2h"}), contains("after 2h"));
  CHECK_THAT(shown(market, {"m.mas", "haggle", "--set", "patience=0"}), contains("snubbed") && !contains("expired"));

  const std::string rivals = std::string(market) + R"(
    acl bazaar extends base { protocol haggle { asking(_) -> over : after 1s. } })";
  CHECK_THAT(shown(rivals, {"m.mas", "haggle"}), contains("market.haggle") && contains("bazaar.haggle"));
  CHECK_THAT(refusal(rivals, {"m.mas", "haggle", "--format", "dot"}), contains("market.haggle and bazaar.haggle"));
}

TEST_CASE("show knows the shipped names, and a file's own hide them", "[show]") {
  CHECK_THAT(shown("", {}), contains("acl core_sacl") && contains("protocol fipa_request"));
  CHECK_THAT(shown("", {"fipa_request"}), contains("protocol fipa.fipa_request"));
  CHECK_THAT(shown("", {"m.mas", "hierarchical"}), contains("// replaces that of cooperative (plans/"));
  CHECK_THAT(shown("plan hierarchical { mine. }", {"m.mas", "hierarchical"}), contains("mine.") && !contains("plans/"));
  const std::string amended = "acl hasty extends fipa { protocol fipa_request { requested -> failed : after 7s. } }";
  CHECK_THAT(shown(amended, {"m.mas", "fipa_request"}), contains("after 7s"));
  CHECK_THAT(shown(amended, {"m.mas", "fipa.fipa_request"}), !contains("after 7s"));
}

TEST_CASE("show keeps rival arcs in order, and spells out states that a label would hide", "[show]") {
  CHECK_THAT(shown(R"(acl a { performative say: assertive.
    protocol p {
      start -> at(N) : initiator say(N).
      at(0) -> won : participant say.
      at(N) -> at(N - 1) : participant say(less).
      at(_) -> won : participant say(more).
      succeeds at won.
    } })",
                   {"m.mas", "p"}),
             contains(R"(
  at(N)  participant  in at(0): say          won    succeeds
         participant  say(less) → at(N - 1)  at(N)
         participant  say(more)              won    succeeds
)"));
}

TEST_CASE("show explains what it cannot show", "[show]") {
  CHECK_THAT(refusal(market, {"m.mas", "hagle"}), contains("did you mean `haggle`?"));
  CHECK_THAT(refusal(market, {"m.mas", "base.hagle"}), contains("did you mean `base.haggle`?"));
  CHECK_THAT(refusal(market, {"m.mas", "stall(3)"}), contains("no ACL, protocol, plan or agent `stall(3)`"));
  CHECK_THAT(refusal("", {"fipa_reqest"}), contains("did you mean `fipa_request`?"));
  CHECK_THAT(refusal("", {"absent.mas"}), contains("cannot read absent.mas"));
  CHECK_THAT(refusal(market, {"m.mas", "keen", "--format", "svg"}), contains("only a protocol has a diagram"));
  CHECK_THAT(refusal("plan p extends nobody { }", {"m.mas"}), contains("m.mas:1:16: error"));
}

TEST_CASE("a diagram tells whose turn it is, and which ends succeed", "[show]") {
  const std::string mermaid = shown(market, {"m.mas", "haggle", "--format", "mermaid"});
  CHECK_THAT(mermaid, contains(R"(  state "start<br/>initiator's turn" as s0
  state "asking(Ask)<br/>participant's turn" as s1
  state "sold<br/>succeeds" as s2
  state "snubbed<br/>fails" as s3
)"));
  CHECK_THAT(mermaid, contains("s1 --> s4: after 90s\n  s6 --> s5: initiator cancel\n"));
  const std::string dot = shown(market, {"m.mas", "market", "--format", "dot"});
  CHECK_THAT(dot, contains(R"("asking" -> "sold")") && contains(R"("any" -> "cancelled")") &&
                      !contains(R"("asking" -> "cancelled")"));
  CHECK_THAT(shown(market, {"m.mas", "haggle", "--format", "svg"}), contains("<svg") && contains(">after 90s</text>"));
}

TEST_CASE("names stay text in every diagram", "[show]") {
  const std::string source = R"(acl a { performative say: assertive.
    protocol '<i>"p' {
      start -> '<b>&lt;]\\N' : initiator say("x\u{1b}; %% --> *y* direction LR").
      succeeds at '<b>&lt;]\\N'.
    } })";
  const std::string svg = shown(source, {"m.mas", "--format", "svg"});
  CHECK_THAT(svg, contains(R"(&lt;b&gt;&amp;lt;]\\N)") && contains("&lt;i&gt;&quot;p") && !contains("<b>"));
  const std::string mermaid = shown(source, {"m.mas", "--format", "mermaid"});
  CHECK_THAT(mermaid, contains("'#60;b#62;#38;lt#59;#93;#92;#92;N'"));
  CHECK_THAT(mermaid, contains("#59; #37;#37; #45;#45;#62; #42;y#42; direction#32;LR"));
  CHECK_THAT(shown("plan p { a /* \x1b[2J */ & b. }", {"m.mas", "p"}), contains(R"(\u{1b}[2J)"));
}

TEST_CASE("SVG says so when Graphviz is missing or fails", "[show]") {
  const TemporaryFolder folder;
  const SearchPath path(folder.path());
  CHECK_THAT(refusal("", {"fipa_request", "--format", "svg"}), contains("install the package graphviz"));

  folder.write("dot", "#!/bin/sh\necho half a picture\nexit 1\n");
  std::filesystem::permissions(folder.path() / "dot", std::filesystem::perms::owner_all);
  const Outcome outcome = show("", {"fipa_request", "--format", "svg"});
  CHECK(outcome.status == 3);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, contains("`dot` failed"));
}

}  // namespace tropism::test
