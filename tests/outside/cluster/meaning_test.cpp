// A program means on several nodes what it means on one machine.
#include <fmt/format.h>

#include <csignal>
#include <random>
#include <set>

#include "outside/cluster/checks.hpp"
#include "store/runs.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

/// A short run has none of its own, and would be resumed from its beginning.
void plant_snapshots(const Nodes& nodes, const std::string& node) {
  const StoredRun copy = StoredRun::copy_of(nodes.folder.path() / (node + ".db"));
  copy.plant_snapshots(1);
  nodes.folder.write(node + ".db", read_file(copy.path()));
}

/// Each node stops after every so many rounds, and is resumed from a snapshot. With 0, they run straight through.
void run_in_steps(Nodes& nodes, unsigned rounds) {
  const Arguments step = rounds == 0 ? Arguments{} : Arguments{"--max-rounds", std::to_string(rounds)};
  nodes.start_all(step);
  const auto has_ended = [&](const std::string& node) { return !nodes[node].running(); };
  for (Texts going = nodes.names(); !going.empty();) {
    nodes[going.front()].wait_until([&] { return std::ranges::any_of(going, has_ended); });
    const std::string node = *std::ranges::find_if(going, has_ended);
    const Outcome outcome = nodes[node].wait();
    INFO(node << ": " << outcome.err);
    REQUIRE(outcome.status <= 1);
    std::erase(going, node);
    if (outcome.err.find("Stopped after") == std::string::npos) continue;
    plant_snapshots(nodes, node);
    nodes.resume(node, step);
    going.push_back(node);
  }
}

/// Runs it straight through, and in steps. Then `check` is given the nodes.
void run_both_ways(std::string_view source, const Arguments& places, unsigned rounds,
                   const std::function<void(const Nodes&)>& check) {
  const NatsServer server;
  for (const unsigned step : {0U, rounds}) {
    CAPTURE(step);
    Nodes nodes(server.url(), source, places);
    run_in_steps(nodes, step);
    check(nodes);
  }
}

/// The kinds are those of the events that it must have, in alphabetical order.
void check_as_on_one_machine(std::string_view source, const Arguments& places, const Texts& kinds,
                             unsigned rounds = 1) {
  run_both_ways(source, places, rounds, [&](const Nodes& nodes) {
    const std::vector<Event> expected = on_one_machine(nodes);
    const Texts all = column(expected, "event");
    const std::set distinct(all.begin(), all.end());
    CHECK(Texts(distinct.begin(), distinct.end()) == kinds);
    check_events(nodes, expected);
  });
}

/// A place for each agent that the events name, and one for all the rest.
Arguments random_places(const std::vector<Event>& events, std::mt19937& random) {
  std::set<std::string> agents;
  for (const char* role : {"sender", "receiver", "agent"}) {
    for (const std::string& name : column(events, role)) agents.insert(name);
  }
  agents.erase("");
  Arguments places;
  for (const std::string& agent : agents) places.push_back(fmt::format("{}=n{}", agent, random() % 3));
  places.emplace_back("_=n0");
  return places;
}

void check_no_faults(const Nodes& nodes) {
  for (const Event& event : verified_events(nodes)) {
    INFO(field(event, "agent") << ": " << field(event, "reason"));
    CHECK(std::set<std::string>{"sent", "print"}.contains(field(event, "event")));
  }
}

}  // namespace

TEST_CASE("the clock of a cluster moves when all its nodes are at rest", "[cluster]") {
  check_as_on_one_machine(R"(
    acl impatient extends fipa { protocol fipa_request { requested -> expired : after 5s.  fails at expired. } }
    agent client speaks impatient {
      each (member(S, [quick, slow, deaf]) -> I(request(S, job, fipa_request))).
      tropism note: [S, ended(self, How)] now(T) -> I(print(S, " ", How, " ", T)).
    }
    plan worker speaks impatient {
      tropism serve: [S, request(self, A)] takes(T) -> (I(wait(T)) & [self, wait(_)] I(refuse(S, A))).
    }
    agent quick extends worker { takes(4999). }
    agent slow extends worker { takes(1h). }
    agent deaf speaks impatient { I(wait(0)).  I(wait(2d)) & [self, wait(_)] I(print(awake)). })",
                          {"client=a", "deaf=b", "_=c"}, {"late", "print", "sent", "timeout"});
}

TEST_CASE("messages that cross between nodes are late, and no violation", "[cluster]") {
  check_as_on_one_machine(R"(
    acl cancellable extends fipa { protocol fipa_request { any -> cancelled : initiator cancel.  fails at cancelled. } }
    agent client speaks cancellable {
      I(request(server, job, fipa_request) @ new C) & I(wait(1s)) & [self, wait(_)] I(cancel(server, job) @ C).
    }
    agent server speaks cancellable {
      tropism serve: [S, request(self, A)] I(wait(1s)) & [self, wait(_)] I(refuse(S, A)).
    })",
                          {"client=a", "_=b"}, {"late", "sent"});
}

TEST_CASE("an agent is spawned on the node of its name, once", "[cluster]") {
  check_as_on_one_machine(R"(
    plan hand speaks fipa { I(print(here)).  tropism echo: [S, query_ref(self, X)] I(inform(S, X)). }
    agent boss speaks fipa {
      each (member(Name, [far, far, near, aide, unplaced]) -> I(spawn(Name, hand))).
      tropism made: [self, spawn(Name, P)]
        success(spawn(Name, P)) -> I(inform(aide, hired(Name))) | failed(spawn(Name, P)) -> I(print(Name, " is taken")).
    }
    agent aide speaks fipa { tropism greet: [boss, inform(self, hired(Name))] I(query_ref(Name, name) @ new). })",
                          {"aide=a", "boss=b", "near=b", "far=c"}, {"print", "sent"}, 2);
}

TEST_CASE("nodes that spawn at once never take the same name", "[cluster]") {
  run_both_ways(
      R"(
    plan cell speaks fipa { parents(0).  tropism adopt: [_, inform(self, mine)] parents(N) -> set parents(N + 1). }
    agent parent(N) for N in 1..3 speaks fipa {
      I(spawn(prize, cell)).
      each (between(1, 3, _) -> I(spawn(?name, cell))).
      tropism claim: [self, spawn(Name, _)] I(inform(Name, mine)).
    }
    expect cell(N): parents(1) & N <= 9.
    expect cell(9): true.
    expect prize: parents(1).)",
      {"parent(1)=a", "parent(2)=b", "parent(3)=c", "cell(1)=b", "cell(2)=a", "cell(5)=b", "cell(6)=a", "_=c"}, 3,
      check_no_faults);
}

TEST_CASE("stopped and missing agents break threads between nodes, and allother leaves them out", "[cluster]") {
  check_as_on_one_machine(R"(
    plan idle speaks fipa {}
    agent quitter speaks fipa { tropism quit: [_, request(self, _)] I(spawn(heir, idle)) & I(stop). }
    agent bystander extends idle {}
    agent caller speaks fipa {
      I(call).
      action call: I(request(quitter, job, fipa_request)).
      tropism again: [self, call] failed(call) ->
        I(request(quitter, more, fipa_request)) & I(request(nobody, job, fipa_request)) & I(inform(allother, news)).
    })",
                          {"caller=a", "quitter=b", "_=c"}, {"broken", "late", "sent", "violation"});
}

TEST_CASE("instances of classes call and make one another across nodes", "[cluster]") {
  run_both_ways(importing("examples/bank.mas"), {"account(_)=a", "clerk(2)=b", "_=c"}, 12, check_no_faults);
}

TEST_CASE("a party is in one exclusive conversation at a time, whatever the nodes", "[cluster]") {
  const std::string clashing = R"(
    agent member(N) for N in 1..4 speaks exclusive_moods {
      each (between(1, 2, _) -> I(urge([member(N mod 4 + 1), member((N + 1) mod 4 + 1)], p, talk) @ new)).
      tropism answer: [S, urge(self, p)] I(declare(S, heard)).
      trigger done: conversation(C, self, talk) & count(DONE(_, declare(self, heard)) & state(C, _, talking), K) & K >= 4
        -> I(close(allother, bye) @ C).
      trigger clash: state(C, _, talking) & state(Other, _, talking) & C != Other -> clashed.
      closed(0).
      tropism tally: [_, close(self, bye)] closed(K) -> set closed(K + 1).
    }
    expect member(_): not clashed & closed(4).)";
  run_both_ways(clashing, {"member(1)=a", "member(2)=b", "_=c"}, 5, [](const Nodes& nodes) {
    check_no_faults(nodes);
    CHECK_THAT(nodes.tropism({"audit", "a.db", "b.db", "c.db"}).out, contains(": 0 violations"));
  });
}

TEST_CASE("an audit finds exclusive conversations that overlap across nodes", "[cluster]") {
  const std::string protocol = R"(protocol chat{} {{
    start -> open : initiator ask. open -> open : participant declare. succeeds at open. }})";
  const auto acl = [&](const char* kind) {
    return fmt::format("acl chatty extends moods {{ {} }}", fmt::format(fmt::runtime(protocol), kind));
  };
  const std::string agents = R"(
    agent caller(N) for N in 1..2 speaks chatty { I(ask(host, p, chat)). }
    agent host speaks chatty { tropism answer: [S, ask(self, p)] I(declare(S, p)). })";
  const NatsServer server;
  for (const char* place : {"caller(2)=a", "caller(2)=c"}) {
    Nodes nodes(server.url(), acl("") + agents, {"caller(1)=a", place, "_=b"});
    nodes.start_all();
    nodes.wait_all();
    nodes.folder.write("stricter.acl", acl(" exclusive"));
    Arguments command{"audit", "--acl=stricter.acl"};
    for (const std::string& node : nodes.names()) command.push_back(node + ".db");
    CHECK_THAT(nodes.tropism(command).out,
               contains("chat is exclusive, and host is still in") && contains(" 1 violation,"));
  }
}

TEST_CASE("philosophers dine on three nodes", "[cluster]") {
  run_both_ways(importing("examples/philosophers.mas"),
                {"philosopher(1)=a", "philosopher(3)=a", "philosopher(2)=b", "_=c"}, 15, check_no_faults);
}

TEST_CASE("an environment shares a node with its inhabitants", "[cluster]") {
  const std::string source = R"(
    environment shop { next(1). percept(_, next(N)) :- next(N). action take(_, N): next(N) -> set next(N + 1). }
    plan helper inhabits shop { (next(N) -> I(print(N))). }
    agent clerk speaks fipa inhabits shop {
      tropism serve: [Who, request(self, _)] I(answer(Who)).
      action answer(Who): I(take(N)) & I(inform(Who, N)).
    }
    agent visitor speaks fipa {
      I(main).
      action main: I(request(clerk, ticket, fipa_request)) & I(spawn(near, helper)) & I(spawn(far, helper)).
    })";
  run_both_ways(source, {"visitor=a", "far=a", "_=b"}, 3, [](const Nodes& nodes) {
    CHECK_THAT(nodes.tropism({"replay", "b.db"}).out, contains("inform  1") && contains("prints: 2"));
    CHECK(nodes.tropism({"mind", "a.db", "far"}).status == 2);
  });
  const Nodes apart("nats://127.0.0.1:1", source, {"clerk=a", "_=b"});
  CHECK_THAT(apart.tropism(apart.command("a")).err, contains("clerk inhabits shop, which is on node b"));
}

TEST_CASE("random placements give what one machine gives", "[cluster][placements]") {
  // The outcome of each of these is the same under every schedule.
  const Texts files{"examples/contract_net.mas", "examples/fipa_request.mas",        "examples/haggle.mas",
                    "examples/retry.mas",        "examples/two_phase_commit.mas",    "examples/yesno_query.mas",
                    "tests/cases/broker.mas",    "tests/language/classes/queues.mas"};
  const NatsServer server;
  const int first = environment_number("TROPISM_FIRST_SEED", 1);
  for (int seed = first; seed < first + environment_number("TROPISM_SEEDS", 8); ++seed) {
    std::mt19937 random(static_cast<unsigned>(seed));
    const std::string& file = files[static_cast<std::size_t>(seed) % files.size()];
    Nodes nodes(server.url(), importing(file), {});
    const std::vector<Event> expected = on_one_machine(nodes);
    nodes.places = random_places(expected, random);
    INFO(fmt::format("TROPISM_FIRST_SEED={}: {} with {}", seed, file, fmt::join(nodes.places, " ")));
    run_in_steps(nodes, random() % 2 == 0 ? 0 : 4 + static_cast<unsigned>(random() % 8));
    check_events(nodes, expected);
  }
}

TEST_CASE("a message may be larger than the server's max_payload", "[cluster]") {
  const NatsServer server("max_payload: 4096");
  Nodes nodes(server.url(),
              fmt::format(R"(
    agent writer speaks fipa {{ I(query_ref(mirror, "{}")). }}
    agent mirror speaks fipa {{ tropism echo: [S, query_ref(self, X)] I(inform(S, X)). }})",
                          repeat("café ", 200'000)),
              {"writer=a", "_=b"}, {"--quiet"});
  nodes.start_all();
  nodes.wait_all();
  check_events(nodes, on_one_machine(nodes));
}

TEST_CASE("an external agent on one node gives the cluster a real clock", "[cluster]") {
  const NatsServer server;
  Nodes nodes(server.url(), R"(
    external user speaks fipa.
    agent clerk speaks fipa {
      tropism echo: [S, query_ref(self, X)] I(wait(200ms)) & [self, wait(_)] I(inform(S, X)).
    })",
              {"user=a", "_=b"});
  const auto asking = [](std::string_view topic, std::string_view then) {
    const std::string line = fmt::format(R"({{"performative":"query_ref","receiver":"clerk","content":"{}"}})", topic);
    return Arguments{"--attach",
                     fmt::format("user=echo '{}'; read own; read answer; echo \"$answer\" >{}; {}", line, topic, then)};
  };
  const auto answer = [&](const char* topic) { return parse_events(read_file(nodes.folder.path() / topic)).at(0); };

  // It ends when the party has left.
  const auto began = std::chrono::steady_clock::now();
  nodes.start_all(asking("first", "exit"));
  nodes.wait_all();
  CHECK(field(answer("first"), "content") == "first");
  CHECK(std::chrono::steady_clock::now() - began >= std::chrono::milliseconds(200));

  // It can go on, if all do.
  await(nodes.resume("a", asking("second", "cat >/dev/null")), "waiting for node b");
  nodes.resume("b", {"--nats", server.url()});
  REQUIRE(nodes["a"].wait_until([&] { return std::filesystem::exists(nodes.folder.path() / "second"); }));
  nodes["a"].signal(SIGTERM);
  check_ends(nodes["a"].wait(), 0, "Stopped");

  // It ends when the party is idle, unless the other node seems absent by then.
  const Arguments idle{"--attach", "user=cat >/dev/null", "--idle-exit", "500ms"};
  Outcome last;
  for (int tries = 0; tries < 20 && last.err.find("Finished") == std::string::npos; ++tries)
    last = nodes.resume("a", idle).wait();
  check_ends(last, 0, "Finished");
  check_ends(nodes["b"].wait(), 0, "Finished");
  CHECK(column(verified_events(nodes), "content") == Texts{"first", "second", "first", "second"});
}

TEST_CASE("a node that waits for an absent one is stopped by --idle-exit", "[cluster]") {
  const NatsServer server;
  Nodes nodes(server.url(), thirty_jobs, client_and_server);
  check_ends(nodes.start("a", {"--idle-exit", "100ms"}).wait(), 0, "To go on: tropism resume a.db");
  nodes.start("b");
  nodes.resume("a");
  nodes.wait_all();
  check_events(nodes, on_one_machine(nodes));
}

}  // namespace tropism::test
