// A run's own stores are those that an audit of it gives, and a snapshot holds them whole.
#include <fmt/format.h>

#include <random>

#include "store/runs.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"
#include "tools/history/stored_run.hpp"

namespace tropism::test {
namespace {

const std::string watcher = R"(
  use commitments.
  agent watcher {
    trigger paying: penalty(Who, H, C) -> set pays(Who, [H, C]) & I(print(Who, " ", H, " ", C)).
    trigger claiming: committed(Who, Act, Content) -> I(print(Who, " ", Act, " ", Content)).
    trigger owing: obliged(Who, Asker, Act, Content) -> I(print(Who, " ", Asker, " ", Act, " ", Content)).
  })";

void check_ledger(const std::string& source) {
  const StoredRun whole(source + watcher);
  const std::string beliefs = field(whole.mind("watcher"), "beliefs");
  for (const Event& store : parse_events(whole.ask("audit", {"--commitments", "--format=jsonl"}).out)) {
    if (field(store, "event") != "store") continue;
    CHECK_THAT(beliefs, contains(fmt::format("pays({}, [{}, {}])", field(store, "agent"), field(store, "honesty"),
                                             field(store, "cooperation"))));
  }
  const std::string expected = whole.ask("replay", {"--format=jsonl"}).out;
  for (const int rounds : {3, 7, 12, 20}) {
    CAPTURE(rounds);
    const StoredRun cut(source + watcher, {fmt::format("--max-rounds={}", rounds)});
    cut.plant_snapshots(1);
    CHECK(cut.ask("resume").status <= 1);
    CHECK_THAT(difference(expected, cut.ask("replay", {"--format=jsonl"}).out), is_empty());
  }
}

/// Two agents that open conversations and answer in them at random. What is not allowed is stopped.
std::string chatter(std::mt19937& random) {
  const auto any_of = [&](const auto& choices) { return choices.at(random() % choices.size()); };
  constexpr std::array contents{"p", "~p", "q", "DONE(p)", "p & ~p", "when(p, q)", "cancelled"};
  constexpr std::array replies{"agree",   "inform",          "inform",          "refuse", "failure",
                               "propose", "accept_proposal", "reject_proposal", "cancel", "not_understood"};
  constexpr std::array<std::pair<const char*, const char*>, 10> openings{{{"request", "fipa_request"},
                                                                          {"query_if", "fipa_query"},
                                                                          {"request_when", "fipa_request_when"},
                                                                          {"cfp", "fipa_contract_net"},
                                                                          {"subscribe", "fipa_subscribe"},
                                                                          {"request", "no_protocol"},
                                                                          {"cfp", "no_protocol"},
                                                                          {"inform", "no_protocol"},
                                                                          {"agree", "no_protocol"},
                                                                          {"cancel", "no_protocol"}}};
  std::string source = "acl terse extends fipa { penalty repetition = 0.25. }\n";
  for (const auto& [name, peer] : {std::pair("a", "b"), std::pair("b", "a")}) {
    source += fmt::format("agent {} speaks terse {{\n", name);
    for (int count = 0; count < 10; ++count) {
      const auto [act, protocol] = any_of(openings);
      source += fmt::format("  I({}({}, ({}), {})).\n", act, peer, any_of(contents), protocol);
    }
    for (const char* state :
         {"requested", "asked", "agreed", "called(_)", "proposed(_, _)", "accepted", "cancelling"}) {
      for (int count = 0; count < 3; ++count)
        source += fmt::format("  trigger t{}: state(C, Peer, {}) -> I({}(Peer, ({})) @ C).\n", source.size(), state,
                              any_of(replies), any_of(contents));
    }
    source += "}\n";
  }
  return source;
}

}  // namespace

TEST_CASE("rules, snapshots and the audit agree on the examples' penalties", "[commitments]") {
  for (const char* name : {"commitment", "contract_net", "datasync", "english_auction", "publish_subscribe",
                           "request_outcomes", "retry", "two_phase_commit", "cause_to_want"}) {
    INFO(name);
    check_ledger(read_file(source_root() / "examples" / (std::string(name) + ".mas")));
  }
}

TEST_CASE("rules, snapshots and the audit agree on the penalties of random chatter", "[commitments]") {
  for (int seed = 1; seed <= environment_number("TROPISM_SEEDS", 15); ++seed) {
    std::mt19937 random(static_cast<unsigned>(seed));
    const std::string source = chatter(random);
    INFO("seed " << seed << '\n' << source);
    check_ledger(source);
  }
}

TEST_CASE("rules read fractions as an audit prints them", "[commitments]") {
  check_ledger(R"(acl light extends argumentation { penalty question = 0.1. }
    agent a speaks light { I(question(b, p)). I(question(b, q)). I(question(b, r)). }
    agent b speaks light {})");
}

TEST_CASE("a reply to an agent that has left is no repetition", "[commitments]") {
  check_ledger(R"(acl terse extends fipa { penalty repetition = 1. }
    agent client speaks fipa { I(request(shop, job, fipa_request)). I(request(shop, job, fipa_request)). I(stop). }
    agent shop extends request_server speaks terse { capable(self, _). ok_to_do(_). action job: true. })");
}

TEST_CASE("nothing is owed to an agent that has left, but it still owes", "[commitments]") {
  const std::string source = R"(
    agent buyer speaks fipa {
      I(request(shop, book, fipa_request)).
      tropism leave: [shop, agree(self, _)] I(stop).
    }
    agent shop extends request_server {
      capable(self, book). ok_to_do(book). action book: I(wait(1s)).
      I(query_if(buyer, solvent, fipa_query)).
    }
    expect shop: penalty(shop, 0, 0) & penalty(buyer, 0, 1).)";
  check_ledger(source);
  const StoredRun run(source + watcher);
  CHECK_THAT(run.ask("replay").out, !contains("unmet"));
  CHECK_THAT(run.ask("audit", {"--turns"}).out, contains("a thread of buyer and shop breaks\n  O(shop) released"));
}

}  // namespace tropism::test
