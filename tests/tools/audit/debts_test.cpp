// What settles a debt, and what it costs until then.
#include <fmt/format.h>

#include <map>
#include <random>
#include <set>
#include <sstream>

#include "language/compile/program.hpp"
#include "language/protocol/reply.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"

namespace tropism::test {
namespace {

namespace fs = std::filesystem;

/// Those who pay, as `b 1 0; c 0 1`.
std::string payers(const Outcome& outcome) {
  std::vector<std::string> all;
  for (const Event& store : outcome.events("store")) {
    const std::string amounts = field(store, "honesty") + ' ' + field(store, "cooperation");
    if (amounts != "0 0") all.push_back(field(store, "agent") + ' ' + amounts);
  }
  return outcome.status == 2 ? outcome.err : fmt::to_string(fmt::join(all, "; "));
}

std::string log_line(std::string_view conversation, std::string_view protocol, std::string_view sender,
                     std::string_view receiver, std::string_view act, std::string_view content) {
  return fmt::format(R"({{"conversation":"{}","protocol":"{}","sender":"{}","receiver":"{}","performative":"{}",)"
                     R"("language":"tropism","content":"{}"}})"
                     "\n",
                     conversation, protocol, sender, receiver, act, content);
}

/// A script is moves between a and b, such as `a request x; b agree x`. `@protocol` begins another conversation.
std::string log_of(const std::string& script) {
  std::string log;
  std::string protocol;
  int conversation = 0;
  std::istringstream moves(script);
  for (std::string move; std::getline(moves, move, ';');) {
    std::istringstream words(move);
    std::string sender;
    std::string act;
    std::string content;
    words >> sender;
    if (sender.starts_with('@')) {
      protocol = sender.substr(1);
      ++conversation;
      words >> sender;
    }
    std::getline(words >> act >> std::ws, content);
    log += log_line(std::to_string(conversation), protocol, sender, sender == "a" ? "b" : "a", act, content);
  }
  return log;
}

Outcome audited(std::string_view acl, std::string_view log, const char* flag = "--commitments") {
  const TemporaryFolder folder;
  folder.write("log.jsonl", log);
  folder.write("own.acl", acl);
  const std::string choice(acl.starts_with("acl ") ? "own.acl" : acl);
  return run_tropism({"audit", "log.jsonl", "--acl", choice, flag, "--format=jsonl"}, folder.path());
}

void check_scripts(std::string_view acl, std::initializer_list<std::pair<const char*, const char*>> scripts) {
  for (const auto& [script, expected] : scripts) {
    INFO(script);
    CHECK(payers(audited(acl, log_of(script))) == expected);
  }
}

std::string payers_of_run(const fs::path& file) {
  const TemporaryFolder folder;
  run_tropism({"run", file.string(), "--db=run.db", "--quiet"}, folder.path());
  return payers(run_tropism({"audit", "run.db", "--commitments", "--format=jsonl"}, folder.path()));
}

std::vector<fs::path> files_in(const char* folder, const char* extension) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(source_root() / folder)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  REQUIRE(files.size() > 20);
  return files;
}

}  // namespace

TEST_CASE("in the examples and the tests of shipped plans, only the silent and the false pay", "[commitments]") {
  const std::map<std::string, std::string> expected{
      {"examples/cause_to_want", "cat 0 1"},
      {"examples/contract_net", "absent 0 1"},
      {"examples/negotiation", "fickle 2 0; flaky 1 0; silent 0 1"},
      {"examples/retry", "server 0 1"},
      {"examples/two_phase_commit", "south 0 1"},
      {"plans/auction_bidder_stops", "rival(3) 0 1; rival(4) 0 1; rival(5) 0 1; rival(6) 0 1; rival(7) 0 1"},
      {"plans/dutch_auction", "silent 0 2"},
      {"plans/english_auction", "silent 0 4"},
      {"plans/recruiting", "deaf 0 1"}};
  for (const char* folder : {"examples", "tests/language/shipped/plans"}) {
    for (const fs::path& file : files_in(folder, ".mas")) {
      const std::string name = (file.parent_path().filename() / file.stem()).string();
      INFO(name);
      CHECK(payers_of_run(file) == (expected.contains(name) ? expected.at(name) : ""));
    }
  }
}

TEST_CASE("nobody pays in the dialogues that JADE had", "[commitments]") {
  for (const fs::path& file : files_in("tests/outside/fipa/jade", ".sniffed")) {
    INFO(file);
    const Outcome outcome =
        run_tropism({"audit", file.string(), "--acl=fipa", "--commitments", "--format=jsonl"}, source_root());
    CHECK_FALSE(outcome.events("store").empty());
    CHECK(payers(outcome).empty());
  }
}

TEST_CASE("an inconsistent or retracted claim leaves its debts, and a report settles them", "[commitments]") {
  check_scripts("argumentation",
                {{"@dialogue a question p; b assert q", "b 0 1"},
                 {"@dialogue a question p; a challenge q; b promise r; b assert x & ~x; b retract x & ~x", "b 1 2"},
                 {"@dialogue a challenge q; b argue argument([x, ~x], q)", "b 1 1"},
                 {"@dialogue a question p; a question q; b refuse x & ~x", "b 0 2"},
                 {"@dialogue b assert x & ~x; a question p; b retract x & ~x", "b 0 1"},
                 {"@dialogue a question p; b assert p; b retract p", "b 0 1"},
                 {"@dialogue b assert p; a question p; b retract p", "b 0 1"},
                 {"@dialogue a question p; b refuse busy; b retract busy", "b 0 1"},
                 {"@dialogue a question p; b assert p; b assert p & q; b retract p", ""},
                 {"@dialogue a question p; b assert p; a retract p; b retract p", ""},
                 {"@dialogue a request pay; b promise pay; b assert DONE(pay)", ""},
                 {"@dialogue a request pay; b promise pay; b assert ~DONE(pay)", "b 1 0"},
                 {"@dialogue a request pay; b promise pay; b assert DONE(pay); b retract DONE(pay)", "b 1 1"},
                 {"@dialogue a request pay; b promise pay; b assert pay; b retract pay", "b 1 1"},
                 {"@dialogue b promise pay; b assert pay; b retract pay; b retract pay", ""},
                 {"@dialogue b promise x & y; b assert DONE(x) & result(y, 3)", ""},
                 {"@dialogue b promise DONE(pay); b assert pay", "b 1 0"},
                 {"@dialogue a request pay; b assert DONE(pay); a request pay", "b 0 1"},
                 {"@dialogue a question p; b assert DONE(x) & ~x", "b 0 1"}});
}

TEST_CASE("in FIPA's protocols, an agent pays for the turn that it does not use", "[commitments]") {
  check_scripts(
      "fipa",
      {{"@fipa_request a request x", "b 0 1"},
       {"@fipa_request a request x; b agree x", "b 1 0"},
       {"@fipa_request a request x; b agree x; b failure why", ""},
       {"@fipa_request a request x; b propose x", "b 0 1"},
       {"@fipa_request a request x; b inform DONE(x); @fipa_request a request x", "b 0 1"},
       {"@fipa_request a request x; b agree x; @fipa_request a request x; b agree x; b inform DONE(x)", "b 1 0"},
       {"@fipa_request a request x; b agree x; b inform p & ~p", "b 2 1"},
       {"@fipa_request a request x; b agree x; b inform DONE(x); @no_protocol b cancel DONE(x)", "b 1 1"},
       {"@fipa_request a request x; b agree x; @no_protocol b cancel x", "b 1 0"},
       {"@fipa_request a request x; a cancel x; b agree x; b inform cancelled", ""},
       {"@fipa_request a request x; b agree x; a cancel x; b failure cancel(x)", "b 1 0"},
       {"@fipa_request a request x; b agree x; a not_understood x", ""},
       {"@fipa_query a query_if p; b inform q", "b 0 1"},
       {"@fipa_query a query_if p; b agree p; b inform q", "b 0 1"},
       {"@fipa_query a query_if p; b inform yes", ""},
       {"@fipa_query a query_if p & ~p; b failure p & ~p", ""},
       {"@fipa_query a query_if p; b inform p; @fipa_query a query_if p; b inform ~p", ""},
       {"@no_protocol b inform p; @fipa_query a query_if p; b inform ~p", "b 2 0"},
       {"@fipa_request_when a request_when when(x, c); b agree x", ""},
       {"@fipa_request_when a request_when when(x, c); b agree x; @no_protocol a inform c", "b 1 0"},
       {"@no_protocol b inform c; @fipa_request_when a request_when when(x, c); b agree x", "b 1 0"},
       {"@fipa_contract_net a cfp x; b propose 5", ""},
       {"@fipa_contract_net a cfp x; b propose 5; a cancel x", ""},
       {"@fipa_contract_net a cfp x; b propose 5; a accept_proposal x", "b 1 0"},
       {"@fipa_iterated_contract_net a cfp x; b propose 5; a cfp y", "b 0 1"},
       {"@fipa_auction_dutch a inform lot; a cfp price(x, 9); a inform over", "b 0 1"},
       {"@fipa_auction_dutch a inform lot; a cfp price(x, 9); a inform over; b propose 9", ""},
       {"@fipa_subscribe a subscribe p; b agree p; b inform p; b inform ~p; a cancel p; b inform p", ""},
       {"@no_protocol a request x; b agree y; b inform all_right", ""},
       {"@no_protocol a request x; b agree x; @no_protocol b inform weather", "b 1 1"},
       {"@no_protocol a query_ref at(?place); @no_protocol b inform [at(home)]", ""},
       {"@no_protocol a cfp x; @no_protocol b propose 5; @no_protocol a cancel x", ""},
       {"@no_protocol a cfp x; @no_protocol b propose 5; @no_protocol a accept_proposal x", "b 1 0"}});
}

TEST_CASE("with no protocol, each client is answered on its own", "[commitments]") {
  const auto after = [](std::initializer_list<std::array<const char*, 4>> moves) {
    std::string log;
    for (const auto& [sender, receiver, act, content] : moves)
      log += log_line(std::to_string(log.size()), "no_protocol", sender, receiver, act, content);
    return payers(audited("fipa", log));
  };
  CHECK(after({{"a", "b", "request", "f"},
               {"c", "b", "request", "f"},
               {"b", "a", "agree", "f"},
               {"b", "a", "failure", "f"},
               {"b", "c", "agree", "f"},
               {"b", "c", "failure", "f"}})
            .empty());
  CHECK(after({{"a", "b", "query_if", "p"},
               {"c", "b", "query_if", "p"},
               {"b", "a", "inform", "p"},
               {"b", "c", "inform", "p"},
               {"a", "b", "query_if", "p"},
               {"b", "a", "inform", "~p"}})
            .empty());
  CHECK(after({{"a", "b", "request", "f"},
               {"c", "b", "request", "f"},
               {"b", "a", "agree", "f"},
               {"b", "c", "agree", "f"},
               {"b", "a", "inform", "DONE(f)"}}) == "b 1 1");
  CHECK(after({{"a", "b", "request", "f"},
               {"c", "b", "request", "f"},
               {"b", "a", "agree", "f"},
               {"b", "c", "agree", "f"},
               {"b", "a", "confirm", "DONE(f)"},
               {"b", "c", "confirm", "DONE(f)"}})
            .empty());
  CHECK(after({{"a", "b", "request", "f"}, {"b", "a", "refuse", "f"}, {"c", "b", "request", "f"}}) == "b 0 1");
  CHECK(after({{"a", "b", "request", "f"}, {"b", "b", "inform", "DONE(f)"}}) == "b 0 1");
  CHECK(after({{"b", "a", "inform", "~DONE(f)"}, {"a", "b", "request", "f"}, {"b", "a", "inform", "DONE(f)"}}).empty());
}

TEST_CASE("the other shipped ACLs charge for what their protocols call for", "[commitments]") {
  check_scripts("sacl", {{"@commitment a request x; b agree x", ""},
                         {"@commitment a request x; b agree x; a command x", "b 1 0"},
                         {"@no_protocol a command x; b inform fine", ""},
                         {"@no_protocol a query p; b inform q", "b 0 1"},
                         {"@continuous_update a inform p; b acknowledge p; a inform ~p; b acknowledge ~p", ""}});
  check_scripts("kqml", {{"@no_protocol a ask_if p; b tell p; @no_protocol a ask_if p; b untell p", ""},
                         {"@no_protocol a ask_if p; b tell p; @no_protocol b untell p", "b 0 1"},
                         {"@no_protocol a achieve p", ""},
                         {"@kqml_subscribe a monitor p", ""},
                         {"@kqml_stream a stream_all p; b tell p", "b 0 1"},
                         {"@kqml_stream a stream_all p; b tell p; a discard p", ""}});
  check_scripts("exclusive_moods", {{"@talk a urge p; b declare q; b declare ~q; b ask r; a close bye", ""}});
  check_scripts("acl keen extends moods { penalty directive = 2. }", {{"@no_protocol a ask p", "b 0 2"}});
}

TEST_CASE("a user's protocol is read by its arcs", "[commitments]") {
  const char* const acl = R"(acl works {
    performative order, which: directive. performative vow: commissive. performative say: assertive.
    protocol job {
      start -> ordered : initiator order.  ordered -> vowed : participant vow.
      vowed -> unsure : participant which.  unsure -> vowed : initiator say.
      vowed -> done : participant say.  succeeds at done. }
    protocol pledge { start -> ordered : initiator order.  ordered -> over : participant vow.  succeeds at over. }
    protocol chat { start, open -> open : initiator order | say.  open -> open : participant say.  succeeds at open. }
  })";
  check_scripts(acl, {{"@job a order x; b vow monday; b say finished", ""},
                      {"@job a order x; b vow monday; b which colour", "a 0 1"},
                      {"@job a order x; b vow monday; b which colour; a say red", "b 1 0"},
                      {"@pledge a order x; b vow x", "b 1 0"},
                      {"@pledge a order x; b vow x; @no_protocol b say DONE(x)", ""},
                      {"@chat a order x; b say y; b say ~y", "b 2 1"}});
  check_scripts(R"(acl trial extends argumentation { protocol hearing {
                     start, heard -> asked : initiator question.  asked -> heard : participant assert.
                     succeeds at heard. } })",
                {{"@hearing a question p; b assert p; a question q; b assert ~p", "b 2 1"}});
}

TEST_CASE("a penalty may be infinite, or be for one act or for repetition", "[commitments]") {
  const char* const acl = R"(acl grave extends argumentation {
    penalty assertive = infinite. penalty argue = 3. penalty directive = 2. penalty request = 10. penalty repetition = 0.5.
  })";
  check_scripts(acl, {{"@dialogue b assert p; b assert ~p", "b infinite 0"},
                      {"@dialogue b assert p; b assert ~p; b retract p", ""},
                      {"@dialogue b argue argument([], p); b accept ~p", "b 4 0"},
                      {"@dialogue a question p; a request q", "b 0 12"},
                      {"@dialogue b assert p; b assert p; @no_protocol b assert p; a assert p", "b 0 1"},
                      {"@dialogue a request x; b assert DONE(x); a request x; b assert DONE(x)", "a 0 0.5"}});
  check_scripts("argumentation", {{"@dialogue b assert p; b assert p", ""}});
  check_scripts(
      "acl terse extends sacl { penalty repetition = 1. }",
      {{"@continuous_update a inform n(1); b acknowledge n(1); a inform n(2); b acknowledge n(2); a inform n(1);"
        "b acknowledge n(1)",
        ""}});
  check_scripts("acl terse extends fipa { penalty repetition = infinite. }",
                {{"@fipa_subscribe a subscribe n; b inform n(1); b inform n(2); b inform n(1)", ""},
                 {"@fipa_request a request x; b refuse x; @fipa_request a request x; b refuse x", "a 0 infinite"}});

  const TemporaryFolder folder;
  folder.write("grave.acl", acl);
  folder.write("log.jsonl", log_of("@dialogue b assert p; b assert ~p; b assert p; b assert p"));
  CHECK_THAT(run_tropism({"audit", "log.jsonl", "--acl=grave.acl", "--commitments"}, folder.path()).out,
             Catch::StartsWith("b: honesty infinite, cooperation 1\n"
                               "  A  #1 b -> a assert(p)  contradicted, costs infinite\n"
                               "  A  #2 b -> a assert(~p)  contradicted, costs infinite\n"
                               "  R  #3 b -> a assert(p)  repeated 2 times, costs 1\n"));
}

TEST_CASE("on random walks through the shipped protocols, an agent pays at most 1, and only if it owes a reply",
          "[commitments]") {
  std::mt19937 random(19);
  for (const char* acl : {"fipa", "sacl", "kqml", "rendezvous"}) {
    const auto program = load_text("main.mas", fmt::format("agent a speaks {} {{ }}", acl), {});
    const Language& language = *program->families.front().rules->language;
    Bindings bindings(program->terms);
    const Term fact = program->terms.atom("p");
    const std::array contents{fact, program->terms.complement(fact)};
    std::string log;
    for (int walk = 0; walk < 600; ++walk) {
      const Protocol& protocol = *language.protocols[1 + (random() % (language.protocols.size() - 1))];
      const std::array names{fmt::format("a{}", walk), fmt::format("b{}", walk)};
      Standing standing = protocol.start();
      for (std::size_t left = 1 + (random() % 30); left > 0 && !standing.state->ended; --left) {
        const Arc& arc = standing.state->arcs[random() % standing.state->arcs.size()];
        const std::size_t choice = random() % 2;
        const Standing next = reply(bindings, standing, arc.role, arc.performative, contents.at(choice));
        // An auctioneer that goes on at once leaves its bidder a call that it never answered.
        const bool cuts_in = arc.role == Role::initiator && !arc.is_way_out && standing.state->name.text() == "called";
        if (next.state == nullptr || cuts_in) continue;
        standing = next;
        const auto sender = static_cast<std::size_t>(arc.role);
        log += log_line("c", protocol.name.text(), names.at(sender), names.at(1 - sender), arc.performative.text(),
                        choice == 0 ? "p" : "~p");
      }
    }
    const Outcome outcome = audited(acl, log, "--turns");
    REQUIRE(outcome.status == 0);
    const auto total = [](const Event& party) {
      return std::stoi(field(party, "honesty")) + std::stoi(field(party, "cooperation"));
    };
    for (const Event& turn : outcome.events("turn")) {
      INFO(acl << ", turn " << field(turn, "seq"));
      for (const auto& party : turn.at("penalties").as_array()) REQUIRE(total(party.as_object()) <= 1);
    }
    std::set<std::string> owing;
    for (const Event& owed : outcome.events("owed")) owing.insert(field(owed, "agent"));
    int paying = 0;
    for (const Event& store : outcome.events("store")) {
      INFO(acl << ": " << field(store, "agent") << field(store, "A") << field(store, "O"));
      CHECK((total(store) == 0 || owing.contains(field(store, "agent"))));
      paying += total(store);
    }
    CHECK(paying > 0);
  }
}

}  // namespace tropism::test
