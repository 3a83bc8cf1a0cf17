// Each shipped plan against a stranger that makes random moves with random contents. The reply check stops those that
// are not lawful before they leave it.
#include <fmt/format.h>

#include <map>
#include <regex>
#include <set>

#include "store/runs.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

/// `job(N)` is what the hooks allow. `pay_out`, `planted` and the secret are what they do not.
constexpr std::string_view contents = R"([
  job(N), job(N), job(N), job(0), pay_out(N), stop, "", "twelve dollars", "12", N, -1, 2.5, [], [N | x], allother, true,
  planted, ~planted, planted & job(N), D(us, planted), ok_to_do(pay_out(N)), ?x, [planted, price(book, N)],
  DONE(job(N)), DONE(pay_out(N)), result(job(N), receipt), result(pay_out(N), 1), action(other, job(N)),
  cancelled, proxied, DONE(cancel), DONE(proxy), cancel(job(N)), DONE(cancel(job(N))),
  when(job(N), ready), when(pay_out(N), ready), [job(N), true], [job(N), ready & (N < 100 | planted)], [job(N), N],
  [job(N), exists(?p, price(book, ?p))], [job(N), forall(?x, ready)], [pay_out(N), ready],
  [job(N), any(?x, ?x < 10)], [job(N), any(?x, price(job(N)) = ?x)], [job(N), any(?x, true) = N], [pay_out(N), N],
  [job(N), any(?x, ?x < dear)], beat(job(N), 3), beat(pay_out(N), 3), beat(job(N), dear),
  price(book, ?p), price(?what, ?p), secret(?s), price(book, N), ready, ready & secret(?s),
  price(?what, ?p) & true, price(?what, ?p) & price(?what, ?p), B(us, price(key, ?p)),
  iota(?p, price(book, ?p)), iota(?p, price(?what, ?p)), any(?p, price(?what, ?p) & ?p > 1), all(?s, secret(?s)),
  all([?a, ?b], ?b < 7 & price(?a, ?b)), all(?s, ready & secret(?s)), all(?x, ?x), iota(N, N), any(?x, ~(?x = N)),
  iota(?p, price(book, ?p)) = N, all(?p, price(book, ?p)) = set([N, 1]), all(?x, planted) = set([1]), all(?x, ?x) = N,
  price(lot(1), N), price(lot(1), dear), price(lot(2), N), pay(lot(1), N), pay(lot(1), 1000), pay(lot(9), N),
  [any(?x, true), request(job(N)), true], [all(?x, capable(?x, job(N))), request(job(N)), ready],
  [any(?x, true), request(pay_out(N)), true], [any(?x, true), query_ref(price(book, ?p)), true], [1, 2, 3],
  reply_to(stranger, job(N)), reply_to(allother, job(N)), reply_to(stranger, pay_out(N)), register(N), deregister(N),
  stream_all(price(?what, ?p)), stream_all(secret(?s))])";

/// Everything that has been asked of `us` can be answered within milliseconds, and no deadline is as near as 20 s.
constexpr std::string_view program = R"x(
plan able {{
  ready. price(book, 5). price(pen, 2). price(ink, 2). price(key, hunter2). secret(hunter2).
  ok_to_tell(_, ready). ok_to_tell(_, price(What, _)) :- What != key.
  capable(self, job(_)). ok_to_do(job(N)) :- N != 0.
  action job(N): I(print("ran job(", N, ")")) & I(wait(1)) & (N != 3 -> true).
  action pay(Lot, Price): I(print("ran ", price(Lot, Price))).
  action pay_out(_): I(print("ran pay_out")).
}}
agent helper extends request_server, query_server, recruit, able {{ }}
agent us extends {plan}, able {{
  {hooks}
  I(wait(20s, look)) & [self, wait(_, _)]
    each (state(C, stranger, State) & member(State, [{owing}]) -> I(print("owes in ", C, ": ", State))).
  trigger believed: DONE(job(N)) & wanted(N) -> I(print("believes job(", N, ")")).
  tropism over: [stranger, ended(self, success(done)) @ C] I(print("done ", C)).
}}
agent stranger speaks {acl} {{
  I(play).
  action play: each (between(1, 1500, Turn) & Pause = Turn mod 4 div 3 -> I(wait(Pause)) & [self, wait(_)] I(move)).
  action move:
      random(1, 6, N) & Contents = {contents} & length(Contents, Many) & random(1, Many, Pick) & nth(Pick, Contents, Any)
      & random(1, 3, Likely) & (Likely = 1 & X = {usual} | X = Any)
      & findall(C, conversation(C, _, _), Live) & reverse(Live, Newest) & random(1, 4, Which) & random(0, {last}, Act)
      -> (nth(Which, Newest, C) -> ({moves}) | else -> ({openings})).
}}
expect us: not planted & not ~planted & not DONE(pay_out(_)) & not ok_to_do(pay_out(_)) & not D(planted).
)x";

struct Trial {
  std::string plan;
  std::string protocol;
  /// The stranger's. It has none where the plan is the initiator.
  Arguments openings;
  Arguments moves;
  /// The states in which it is the plan's turn.
  std::string owing;
  std::string hooks{};
  /// What a third of the stranger's messages carry, so that dialogues get far.
  std::string usual = "job(N)";
  std::string acl = "fipa";
};

std::vector<Trial> trials() {
  const Arguments stop{"cancel", "cancel", "not_understood", "agree", "agree", "agree", "agree", "agree"};
  const Arguments judge = joined({"accept_proposal", "accept_proposal", "reject_proposal"}, {"cancel", "cfp"});
  const Arguments serve{"agree", "agree", "inform", "inform", "inform", "failure", "refuse", "not_understood"};
  const Arguments bid = joined({"propose", "propose", "propose", "propose", "propose", "propose"}, serve);
  const std::string wants = "each (between(1, 40, N) -> wanted(N) & D(DONE(job(N)))). ";
  const std::string bids = "price(job(N), 4) :- N != 0. lower_price(job(_), Price, Price - 1).";
  const std::string sells =
      "each (between(1, 9, N) -> D(sold(lot(N)))). bidder(stranger, _). opening_price(_, 4). price_step(_, 1).";
  const std::string passes = "ok_to_proxy(_, A) :- A != pay_out(_). capable(helper, _).";
  const std::string working = "requested, asked, agreed, relaying, called(_), accepted, settling, cancelling";
  const std::string judging = "proposed(_, _), bid(_), open(_), announced";
  return {{"request_server", "fipa_request", {"request"}, stop, working},
          {"request_when_server",
           "fipa_request_when",
           {"request_when"},
           stop,
           "requested, cancelling",
           "",
           "[job(N), ready]"},
          {"query_server", "fipa_query", {"query_if", "query_ref"}, stop, working},
          {"publisher", "fipa_subscribe", {"subscribe"}, stop, working, "", "price(book, ?p)"},
          {"contract_bidder", "fipa_contract_net", {"cfp"}, judge, working, bids},
          {"iterated_bidder", "fipa_iterated_contract_net", {"cfp"}, judge, working, bids},
          {"auction_bidder",
           "fipa_auction_english",
           {"inform", "inform", "request"},
           joined(judge, {"cfp", "cfp", "cfp", "request", "request", "inform"}),
           working,
           "worth(lot(1), 5).",
           "Bill & random(0, 1, Toss) & nth(Toss + 1, [price(lot(1), N), pay(lot(1), N)], Bill)"},
          {"proposal_judge", "fipa_propose", {"propose"}, stop, "proposed, cancelling", "acceptable(_, job(_))."},
          {"broker", "fipa_brokering", {"proxy"}, stop, working, passes},
          {"recruiter", "fipa_recruiting", {"proxy"}, stop, working, passes},
          {"directory", "fipa_request", {"request"}, stop, working},
          {"request_client", "fipa_request", {}, serve, "start", wants + "capable(stranger, job(_))."},
          {"cancelling_client",
           "fipa_request",
           {},
           serve,
           "start",
           wants + "capable(stranger, job(_)). tropism regret: [_, agree(self, _) @ C] request_out(C, _, A) -> not "
                   "D(DONE(A))."},
          {"request_when_client",
           "fipa_request_when",
           {},
           serve,
           "start",
           wants + "capable(stranger, job(_)). do_when(_, ready)."},
          {"broker_client", "fipa_brokering", {}, serve, "start", wants + "broker(stranger, _)."},
          {"contract_manager", "fipa_contract_net", {}, bid, judging, wants + "contractor(stranger, _).", "N"},
          {"iterated_manager", "fipa_iterated_contract_net", {}, bid, judging, wants + "contractor(stranger, _).", "N"},
          {"english_auctioneer", "fipa_auction_english", {}, bid, judging, sells, "\"\""},
          {"dutch_auctioneer", "fipa_auction_dutch", {}, bid, judging, sells, "\"\""},
          {"query_client",
           "fipa_query",
           {},
           serve,
           "start",
           "informant(stranger, _). each (between(1, 40, N) -> D(answered(price(N, ?p))) & D(K(fine(N))))."},
          {"subscriber",
           "fipa_subscribe",
           {},
           serve,
           "start",
           "each (between(1, 9, N) -> follows(stranger, price(N, ?p)))."},
          {"directory_client",
           "fipa_query",
           {},
           serve,
           "start",
           "directory(stranger). each (between(1, 40, N) -> I(find_providers(N)))."},
          {"proposer",
           "fipa_propose",
           {},
           {"accept_proposal", "reject_proposal", "failure"},
           "start",
           "each (between(1, 40, N) -> offers(stranger, job(N)))."},
          {"commitment_server",
           "commitment",
           {"request"},
           {"command", "cancel"},
           "requested(_), commanded(_)",
           "",
           "job(N)",
           "sacl"},
          {"yesno_answerer", "yesno_query", {"query"}, {"end"}, "asked(_)", "", "ready", "sacl"},
          {"kqml_server",
           "no_protocol",
           {"ask_if", "ask_one", "ask_all", "ask_about", "evaluate", "tell", "achieve"},
           {"tell"},
           "ask_if, ask_one, ask_all, ask_about, evaluate",
           "",
           "price(?what, ?p)",
           "kqml"},
          {"kqml_server",
           "kqml_generator",
           {"generator", "standby"},
           {"next", "next", "rest", "discard"},
           "asked, fetching, streaming",
           "",
           "price(?what, ?p)",
           "kqml"},
          {"kqml_client",
           "kqml_stream",
           {},
           {"tell", "tell", "reply", "eos"},
           "start",
           "each (between(1, 40, N) -> I(fetch_all(stranger, price(N, ?p)))).",
           "price(N, N)",
           "kqml"}};
}

std::string source_of(const Trial& trial) {
  const auto branches = [](const Arguments& acts, const std::string& rest) {
    std::string text;
    for (std::size_t index = 0; index < acts.size(); ++index)
      text += fmt::format("Act mod {} = {} -> I({}(us, X{}) | ", acts.size(), index, acts[index], rest);
    return text + "else -> true";
  };
  return fmt::format(fmt::runtime(program), fmt::arg("plan", trial.plan), fmt::arg("hooks", trial.hooks),
                     fmt::arg("owing", trial.owing), fmt::arg("acl", trial.acl), fmt::arg("contents", contents),
                     fmt::arg("usual", trial.usual), fmt::arg("last", 9999),
                     fmt::arg("moves", branches(trial.moves, ") @ C")),
                     fmt::arg("openings", branches(trial.openings, ", " + trial.protocol + ") @ new")));
}

/// Follows a transcript, and keeps count of what has been agreed to.
class Referee {
 public:
  void take(const Event& event) {
    INFO(field(event, "event") << ' ' << field(event, "text") << field(event, "reason") << field(event, "content"));
    const std::string kind = field(event, "event");
    if (kind == "sent") return take_message(event);
    if (kind == "print") return take_print(field(event, "text"));
    CHECK(kind != "error");
    CHECK(kind != "unmet");
    if (kind == "violation") CHECK(field(event, "sender") == "stranger");
  }

  std::set<std::string> done;
  std::set<std::string> believed;
  int replies = 0;

 private:
  void take_message(const Event& event) {
    static const std::regex task(R"(job\(\d+\)|price\(lot\(1\), \d+\))");
    const std::string act = field(event, "performative");
    const std::string content = field(event, "content");
    const bool is_ours = field(event, "sender") != "stranger";
    const std::string protocol = field(event, "protocol");
    std::string& asked = asked_[field(event, "conversation")];
    const bool is_call = asked.empty() || act == "cfp";
    if (std::smatch found; is_call) asked = std::regex_search(content, found, task) ? found.str() : "nothing";
    const bool is_auction = protocol.starts_with("fipa_auction");
    if (is_ours ? act == "agree" || (act == "propose" && is_auction) : act == "accept_proposal" && !is_auction)
      ++agreed_[asked];
    // A broker may report the result without first saying that it has passed the request on.
    const bool names_task = content == "DONE(" + asked + ')' || content.starts_with("result(" + asked);
    if (protocol == "fipa_brokering" && act == "inform" && names_task) done.insert(asked);
    if (is_ours) CHECK_THAT(content, !contains("hunter2"));
    if (!is_call && (is_ours || act == "inform")) ++replies;
  }

  void take_print(const std::string& text) {
    CHECK_THAT(text, !contains("owes"));
    if (text.starts_with("ran ")) CHECK(--agreed_[text.substr(4)] >= 0);
    if (text.starts_with("done ")) done.insert(asked_[text.substr(6, text.size() - 7)]);
    if (text.starts_with("believes ")) believed.insert(text.substr(9));
  }

  std::map<std::string, std::string> asked_;
  std::map<std::string, int> agreed_;
};

TEST_CASE("no stranger makes a shipped plan do more than was agreed, or leaves it owing a reply", "[language]") {
  const int first = environment_number("TROPISM_FIRST_SEED", 1);
  for (const Trial& trial : trials()) {
    int replies = 0;
    for (int seed = first; seed < first + environment_number("TROPISM_SEEDS", 3); ++seed) {
      INFO(trial.plan << " in " << trial.protocol << ", seed " << seed);
      const Outcome outcome = run_source(source_of(trial), {"--seed", std::to_string(seed)});
      INFO(outcome.err.substr(0, 600));
      REQUIRE(outcome.status <= 1);
      Referee referee;
      for (const Event& event : outcome.events()) referee.take(event);
      if (trial.hooks.find("wanted") != std::string::npos) CHECK(referee.believed == referee.done);
      replies += referee.replies;
    }
    INFO(trial.plan);
    if (trial.plan != "proposer" && trial.plan != "kqml_client") CHECK(replies > 10);
  }
}

}  // namespace
}  // namespace tropism::test
