// Outside parties as child processes. The test speaks for the child, through a named pipe.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <csignal>
#include <optional>

#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"

namespace tropism::test {
namespace {

constexpr std::string_view buying = R"(
external shop speaks fipa.
param items = 1.
agent buyer extends request_client { capable(shop, deliver(_)). each (between(1, $items, N) -> D(DONE(deliver(N)))). }
agent clerk speaks fipa { tropism echo: [S, query_ref(self, X)] I(inform(S, X)). }
)";

class Stage {
 public:
  explicit Stage(std::string_view program) { folder.write("main.mas", program); }
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage() { close(pipe_); }

  void start(Arguments arguments) {
    close(pipe_);
    const std::string pipe = "say" + std::to_string(++starts_);
    REQUIRE(mkfifo((folder.path() / pipe).c_str(), 0600) == 0);
    pipe_ = open((folder.path() / pipe).c_str(), O_RDWR | O_CLOEXEC);  // NOLINT(*-vararg)
    heard_ = "heard" + std::to_string(starts_);
    folder.write(heard_, "");
    taken_ = 0;
    arguments.insert(arguments.end(), {"--format", "jsonl", "--attach", "shop=cat " + pipe + " & exec cat >" + heard_});
    process_ = std::make_unique<Process>(arguments, folder.path());
  }

  void say(const std::string& line) const { REQUIRE(write(pipe_, (line + '\n').data(), line.size() + 1) > 0); }

  /// The next line that the child gets.
  Event hear() {
    std::string text;
    REQUIRE(process_->wait_until(
        [&] { return (text = read_file(folder.path() / heard_)).find('\n', taken_) != std::string::npos; }));
    const std::size_t begin = std::exchange(taken_, text.find('\n', taken_) + 1);
    return parse_events(text.substr(begin, taken_ - begin)).at(0);
  }
  Event ask(const std::string& line) {
    say(line);
    return hear();
  }

  Outcome stop(int signal) {
    process_->signal(signal);
    return process_->wait();
  }
  [[nodiscard]] Outcome tropism(const Arguments& arguments) const { return run_tropism(arguments, folder.path()); }

  TemporaryFolder folder;

 private:
  std::unique_ptr<Process> process_;
  int pipe_ = -1;
  int starts_ = 0;
  std::string heard_;
  std::size_t taken_ = 0;
};

std::string reply(const std::string& performative, const std::string& content, const std::string& more = "") {
  return R"({"conversation": "buyer:1", "performative": ")" + performative + R"(", "content": ")" + content + '"' +
         more + "}";
}

std::string query(const std::string& fields) {
  return R"({"protocol": "fipa_query", "performative": "query_ref", "receiver": "clerk", )" + fields + "}";
}

/// What the shop sends, given the file `typed` as its input.
std::string said_at_console(const TemporaryFolder& folder) {
  const std::string command = "cd '" + folder.path().string() + "' && '" + binary().string() +
                              "' run main.mas --attach shop=console --format jsonl <typed >out 2>err";
  REQUIRE(std::system(command.c_str()) == 0);  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
  std::string said;
  for (const Event& event : parse_events(read_file(folder.path() / "out"))) {
    if (field(event, "sender") == "shop") said += field(event, "performative") + ' ' + field(event, "content") + "; ";
  }
  return said;
}

}  // namespace

TEST_CASE("the Python example serves its buyer, and the run replays without it", "[outside]") {
  const TemporaryFolder folder;
  const std::string examples = (source_root() / "examples/outside").string();
  const Outcome run = run_tropism({"run", examples + "/shop.mas", "--attach",
                                   "shop=python3 '" + examples + "/shop.py'; exit 7", "--max-rounds", "5"},
                                  folder.path());
  CHECK(run.status == 0);
  CHECK_THAT(run.out, contains("DONE(deliver(book))"));
  CHECK(run_tropism({"replay"}, folder.path()).out == run.out);
  CHECK(run_tropism({"replay", "--verify"}, folder.path()).status == 0);
  CHECK(run_tropism({"replay", "--with", examples + "/shop.mas"}, folder.path()).status == 0);
  CHECK_THAT(run_tropism({"why", "2"}, folder.path()).out, contains("what shop said from outside"));
  CHECK_THAT(run_tropism({"mind", "shop", "--at", "2"}, folder.path()).out, contains("agreed"));
}

TEST_CASE("a wrong message is turned away with what is allowed, and can be corrected", "[outside]") {
  Stage stage(buying);
  stage.start({"run", "main.mas"});
  const Event request = stage.hear();
  CHECK(field(request, "seq") == "1");
  CHECK_THAT(field(request, "allowed"), contains(R"("agree")") && !contains(R"("request")"));

  const std::vector<std::pair<std::string, std::string>> malformed{
      {"agree", "not JSON"},
      {"[1]", "one JSON object"},
      {R"({"conversation": "buyer:1", "content": "x"})", R"("performative" is missing)"},
      {R"({"conversation": "buyer:1", "performative": "agree"})", "give either"},
      {reply("agree", "deliver(1"), "column 8"},
      {reply("agree", "Book"), "is a variable"},
      {reply("agree", "x", R"(, "sender": "clerk")"), "only as shop"},
      {reply("agree", std::string(300, '(') + "x" + std::string(300, ')')), "no term"},
      {reply("agree", std::string(2'000'000, 'x')), "at most 1048576 bytes"},
      {R"({"performative": "inform", "receiver": "nobody", "content": "x"})", "no agent nobody"},
      {R"({"performative": "inform", "receiver": "clerk", "protocol": "chat", "content": "x"})", "fipa_query"}};
  for (const auto& [line, reason] : malformed) {
    const Event answer = stage.ask(line);
    CHECK(field(answer, "event") == "rejected");
    CHECK_THAT(field(answer, "reason"), contains(reason));
    CHECK(field(answer, "allowed") == field(request, "allowed"));
  }
  const Event violation = stage.ask(reply("propose", "x", R"(, "id": 1)"));
  CHECK(field(violation, "event") == "violation");
  CHECK(field(violation, "allowed") == field(request, "allowed"));
  const Event done = stage.ask(reply("inform", "DONE(deliver(1))", R"(, "id": 1)") + "\r");
  CHECK(field(done, "status") == "succeeded");
  CHECK(field(done, "id") == "1");
  CHECK(field(stage.ask(reply("inform", "again")), "event") == "late");

  const Outcome outcome = stage.stop(SIGINT);
  CHECK(outcome.status == 1);
  CHECK(outcome.events().size() == 4);
  CHECK(stage.tropism({"replay", "--verify"}).status == 0);
}

TEST_CASE("what a party says arrives exactly, and is never evaluated", "[outside]") {
  Stage stage(buying);
  stage.start({"run", "main.mas", "--set", "items=0", "--no-db"});
  const std::vector<std::pair<std::string, std::string>> contents{
      {R"x("content": "f(9007199254740993, 0.1, [], 'A b')")x", "f(9007199254740993, 0.1, [], 'A b')"},
      {R"x("content": "B(p) & D(self, q)")x", "B(shop, p) & D(shop, q)"},
      {R"("content": 42)", "42"},
      {R"("content": "1 + 2")", "'+'(1, 2)"},
      {R"("text": "say \"é\"\n😀")", R"("say \"é\"\n😀")"}};
  for (const auto& [sent, term] : contents) {
    CHECK(field(stage.ask(query(sent)), "content") == term);
    CHECK(field(stage.hear(), "content") == term);
  }
}

TEST_CASE("after a crash a party is sent what it may have missed, and an id is used once", "[outside]") {
  Stage stage(buying);
  stage.start({"run", "main.mas", "--set", "items=2"});
  const Event first = stage.hear();
  const Event second = stage.hear();
  const std::string second_done =
      R"x({"conversation": "buyer:2", "performative": "inform", "content": "DONE(deliver(2))", "id": "b"})x";
  const std::string seq = field(stage.ask(second_done), "seq");
  stage.stop(SIGKILL);

  stage.start({"resume"});
  CHECK(stage.hear() == first);
  CHECK(field(stage.hear(), "seq") == seq);
  const Event duplicate = stage.ask(second_done);
  CHECK(field(duplicate, "event") == "duplicate");
  CHECK(field(duplicate, "seq") == seq);
  // Both of these may well be taken for one round.
  stage.say(reply("inform", "DONE(deliver(1))", R"(, "id": "a")") + '\n' +
            reply("inform", "DONE(deliver(1))", R"(, "id": "a")"));
  CHECK(field(stage.hear(), "event") == "sent");
  CHECK(field(stage.hear(), "event") == "duplicate");
  CHECK(stage.stop(SIGTERM).status == 0);

  // It had read everything, and exited in good order.
  stage.start({"resume"});
  CHECK(field(stage.ask(query(R"("content": "x")")), "performative") == "query_ref");
  stage.stop(SIGTERM);
  CHECK(stage.tropism({"prune", "--before", "4"}).status == 0);
  CHECK(stage.tropism({"replay", "--verify"}).status == 0);
  CHECK(field(second, "conversation") == "buyer:2");
}

TEST_CASE("deadlines are real with an outside party", "[outside]") {
  Stage stage(R"(
acl hasty extends fipa { protocol fipa_request { requested -> expired : after 150ms. fails at expired. } }
external shop speaks hasty.
agent buyer extends request_client speaks hasty { capable(shop, deliver(_)). D(DONE(deliver(1))). })");
  stage.start({"run", "main.mas"});
  const int deadline = std::stoi(field(stage.hear(), "deadline"));
  CHECK(deadline >= 150);
  const Event timeout = stage.hear();
  CHECK(field(timeout, "event") == "timeout");
  CHECK(std::stoi(field(timeout, "time")) >= deadline);
  CHECK(field(stage.ask(reply("agree", "x")), "event") == "late");
  CHECK(stage.stop(SIGTERM).status == 0);
  CHECK(stage.tropism({"replay", "--verify"}).status == 0);
}

TEST_CASE("a message that fits only after a pending deadline makes it fire", "[outside]") {
  // The chatter keeps the reader busy, so it enters `waiting` later than the writer, and its deadline is later.
  const Stage stage(R"(
acl slow extends fipa {
  protocol remind {
    start -> waiting : initiator request.
    waiting -> due : after 200ms.
    due -> over : initiator inform.
    succeeds at over.
  }
}
external shop speaks fipa.
agent chatter(N) for N in 1..200 speaks fipa { I(confirm(reader, N)). }
agent writer speaks slow { I(request(reader, x, remind)). tropism due: [R, timeout(self, _)] I(inform(R, x)). }
agent reader speaks slow {
  tropism toil: [_, confirm(self, _)] count(between(1, 30000, N) & N > 0, Sum) -> toiled(Sum).
  tropism due: [_, timeout(self, waiting)] was_due.
  tropism told: [_, inform(self, x)] was_due -> told.
}
expect reader: told.)");
  const Outcome outcome = stage.tropism({"run", "main.mas", "--format", "jsonl", "--attach", "shop=true"});
  CHECK(outcome.status == 0);
  const auto timeouts = outcome.events("timeout");
  REQUIRE(timeouts.size() == 2);
  CHECK(field(timeouts[0], "agent") == "writer");
  CHECK(outcome.events("late").empty());
  CHECK(stage.tropism({"replay", "--verify"}).status == 0);
}

TEST_CASE("what a child started does not outlive the run", "[outside]") {
  const Stage stage(buying);
  const std::string helper = "(trap 'echo stopped >fate; exit' TERM; : >ready; sleep 20 & wait) &";
  CHECK(stage.tropism({"run", "main.mas", "--attach", "shop=" + helper + " until [ -e ready ]; do :; done"}).status ==
        0);
  Process waiter({"run", "main.mas", "--attach", "shop=cat >/dev/null"}, stage.folder.path());
  CHECK(waiter.wait_until([&] { return std::filesystem::exists(stage.folder.path() / "fate"); }));
}

TEST_CASE("a child that exits breaks its threads, and the run says why", "[outside]") {
  const Stage stage(buying);
  const Outcome outcome =
      stage.tropism({"run", "main.mas", "--format", "jsonl", "--attach", "shop=head -n 1 >/dev/null; exit 9"});
  CHECK(outcome.status == 0);
  CHECK(outcome.events("broken").size() == 1);
  CHECK_THAT(outcome.err, contains("shop exited with status 9"));
  // It is back after a resume, and its last words count though they have no line end.
  const Outcome again =
      stage.tropism({"resume", "--format", "jsonl", "--attach", "shop=printf '" + query(R"("content": "x")") + "'"});
  CHECK(field(again.events("sent").at(0), "sender") == "shop");
  CHECK(stage.tropism({"replay", "--verify"}).status == 0);
}

TEST_CASE("a run waits for a child that does not read, and says so", "[outside]") {
  const Stage stage(
      "external shop speaks fipa. agent pump speaks fipa { I(go). action go: I(inform(shop, x)) & I(wait(0)) & [self, "
      "wait(_)] I(go). }");
  const Outcome outcome =
      stage.tropism({"run", "main.mas", "--quiet", "--no-db", "--attach", "shop=sleep 60", "--idle-exit", "200ms"});
  CHECK_THAT(outcome.err, contains("shop has 100000 unread messages") && contains("Stopped after"));
}

TEST_CASE("a run that is resumed after its end is judged by its last end", "[outside]") {
  const Stage stage(std::string(buying) + "expect buyer: DONE(deliver(1)).");
  const Arguments silence{"--attach", "shop=cat >/dev/null", "--idle-exit", "100ms"};
  CHECK_THAT(stage.tropism(joined({"run", "main.mas"}, silence)).err, contains("1 unmet expect."));
  CHECK_THAT(stage.tropism(joined({"resume"}, silence)).err, contains("1 unmet expect."));
  stage.folder.write("said",
                     R"x({"conversation_id": "buyer:1", "receiver": "buyer", "performative": "agree", "content": "x"}
    {"conversation": "buyer:1", "performative": "inform", "content": "DONE(deliver(1))", "note": "any"}
  )x");
  const Outcome answered = stage.tropism({"resume", "--attach", "shop=exec 3<&0; cat <&3 >/dev/null & cat said"});
  CHECK(answered.status == 0);
  CHECK_THAT(answered.err, !contains("unmet") && contains(R"(did you mean "conversation"?)"));
  CHECK(stage.tropism({"resume"}).status == 0);
}

TEST_CASE("only the command line says where a party lives", "[outside]") {
  const Stage stage(buying);
  CHECK_THAT(stage.tropism({"run", "main.mas"}).err, contains("shop is external"));
  CHECK_THAT(stage.tropism({"run", "main.mas", "--attach", "shpo=cat"}).err, contains("did you mean shop?"));
  CHECK(stage.tropism({"run", "main.mas", "--attach", "buyer=cat"}).status == 2);
  CHECK(stage.tropism({"run", "main.mas", "--attach", "shop=cat", "--idle-exit", "5"}).status == 2);
  CHECK_FALSE(std::filesystem::exists(stage.folder.path() / "runs"));
  CHECK(stage.tropism({"run", "main.mas", "--attach", "shop=cat >/dev/null", "--max-rounds", "1"}).status == 0);
  CHECK(stage.tropism({"resume"}).status == 2);
}

TEST_CASE("a person is prompted with the allowed replies", "[outside]") {
  const TemporaryFolder folder;
  folder.write("main.mas", buying);
  folder.write("typed",
               "shout\r\nagree\ninform DONE(deliver(1\nbuyer:1 inform DONE(deliver(1))\nopen clerk fipa_query "
               "query_ref f(a, b)");
  CHECK(said_at_console(folder) == "agree deliver(1); inform DONE(deliver(1)); query_ref f(a, b); ");
  CHECK_THAT(read_file(folder.path() / "err"), contains("buyer:1 from buyer: request deliver(1)") &&
                                                   contains("shout is not allowed in buyer:1; it allows ") &&
                                                   contains("Not sent:"));
}

TEST_CASE("a script's reply waits for its question while only a cancel is allowed", "[outside]") {
  const TemporaryFolder folder;
  folder.write("main.mas", R"(
external shop speaks fipa.
agent maker speaks fipa { tropism bid: [S, cfp(self, X)] I(wait(100ms)) & [self, wait(_)] I(propose(S, X)). })");
  folder.write("typed", "open maker fipa_contract_net cfp chair\nreject_proposal\n");
  CHECK(said_at_console(folder) == "cfp chair; reject_proposal chair; ");
}

}  // namespace tropism::test
