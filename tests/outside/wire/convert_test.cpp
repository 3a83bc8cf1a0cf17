#include <random>

#include "outside/wire/string_encoding.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

Outcome convert(const std::string& name, std::string_view text, const Arguments& options = {}) {
  const TemporaryFolder folder;
  folder.write(name, text);
  Arguments arguments{"convert", name};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return run_tropism(arguments, folder.path());
}

constexpr std::string_view full_message = R"acl((CFP
 :sender ( Agent-Identifier :name m@p :addresses (sequence http://127.0.0.1:1/acc )
           :resolvers (sequence (agent-identifier :name ams@p)) :X-role "the boss")
 :receiver (set (agent-identifier :name a@q) (agent-identifier :name "b b@q"))
 :reply-to (set (agent-identifier :name log@p))
 :content "((paint \"C:\wall\"
   2))"
 :reply-with 42 :in-reply-to (a b) :reply-by 20300102T030405678Z :language fipa-sl :ontology work :encoding UTF-8
 :protocol FIPA-Contract-Net :conversation-id #4"c )1 :X-note "two words")
)acl";

TEST_CASE("convert gives every field of a FIPA message, on a line for each receiver", "[wire]") {
  const Outcome outcome = convert("log", full_message);
  const auto events = outcome.events("sent");
  REQUIRE(events.size() == 2);
  CHECK(field(events[0], "receiver") == "a@q");
  CHECK(lines_of(outcome.out)[1] ==
        R"j({"event":"sent","time":null,"seq":1,"conversation":"c )1","protocol":"FIPA-Contract-Net","sender":"m@p",)j"
        R"j("sender_id":{"name":"m@p","addresses":["http://127.0.0.1:1/acc"],"resolvers":[{"name":"ams@p"}],)j"
        R"j("parameters":{"role":"the boss"}},"receiver":"b b@q","performative":"cfp",)j"
        R"j("content":"((paint \"C:\\wall\"\n   2))","state":null,"term":"paint(\"C:\\\\wall\", 2)","syntax":"fipa",)j"
        R"j("language":"fipa-sl","ontology":"work","encoding":"UTF-8","reply_with":"42","in_reply_to":"(a b)",)j"
        R"j("reply_by":"2030-01-02T03:04:05.678Z","reply_to":[{"name":"log@p"}],"parameters":{"note":"two words"}})j");

  const Outcome fipa = convert("log", outcome.out, {"--to", "fipa"});
  CHECK(fipa.out == convert("log", full_message, {"--to", "fipa"}).out);
  CHECK(convert("log", fipa.out).out == outcome.out);

  std::string windows = "\xEF\xBB\xBF";
  for (const std::string& line : lines_of(full_message)) windows += line + "\r\n";
  CHECK(convert("log", windows).out == outcome.out);
}

TEST_CASE("convert reads FIPA-97 and KQML, and a missing field is null", "[wire]") {
  const auto events = convert("log", R"((request :sender a :receiver (b c) :content (go home))
    ; a comment
    (ASK-ONE :content (price "a\\" ?p :unit '(1 2)) :force tentative) (eos))")
                          .events();
  REQUIRE(events.size() == 4);
  CHECK(field(events[1], "receiver") == "c");
  CHECK(field(events[1], "term") == "go(home)");
  CHECK(field(events[2], "performative") == "ask-one");
  CHECK(field(events[2], "term") == R"(price("a\\", ?p, unit = [1, 2]))");
  CHECK(field(events[2], "parameters") == R"({"force":"tentative"})");
  for (const char* name : {"time", "conversation", "protocol", "sender", "receiver", "content", "reply_with"})
    CHECK(events[3].at(name).is_null());
}

TEST_CASE("convert reads any number of long lines of JSON", "[wire]") {
  const std::string content(10'000, 'x');
  std::string log;
  for (int line = 0; line < 80; ++line)
    log += R"({"sender":"a","receiver":"b","performative":"inform","content":")" + content + "\"}\n";
  const auto events = convert("log", log).events();
  REQUIRE(events.size() == 80);
  CHECK(field(events.back(), "content") == content);
}

TEST_CASE("convert asks for --from only where the two readings differ", "[wire]") {
  constexpr std::string_view text = R"((request :sender a :content "x\\y"))";
  CHECK_THAT(convert("log", text).err, contains("log:1:1: FIPA and KQML read this message differently"));
  CHECK(field(convert("log", text, {"--from", "fipa97"}).events().at(0), "content") == R"(x\\y)");
  CHECK(field(convert("log", text, {"--from", "kqml"}).events().at(0), "content") == R"(x\y)");
  CHECK(field(convert("log.kqml", text).events().at(0), "content") == R"(x\y)");
}

TEST_CASE("convert copes with JADE's trailing backslash and its Base64", "[wire]") {
  const Outcome outcome = convert("log",
                                  "(INFORM\n :content  \"dir\\\" \n :conversation-id  \"c 1\" )\n"
                                  "(INFORM\n:X-JADE-Encoding Base64\n :content  \"AP8=\" \n)");
  const auto events = outcome.events();
  REQUIRE(events.size() == 2);
  CHECK(field(events[0], "content") == "dir\\");
  CHECK(field(events[0], "conversation") == "c 1");
  CHECK(field(events[1], "content_hex") == "00ff");
  CHECK(convert("log", outcome.out, {"--to", "fipa"}).out ==
        "(inform :content #4\"dir\\ :conversation-id \"c 1\")\n(inform :X-JADE-Encoding Base64 :content \"AP8=\")\n");
}

TEST_CASE("convert reads the JSON Lines of other platforms", "[wire]") {
  CHECK(
      convert("log",
              R"({"from":"a","to":["b",{"name":"c"}],"body":"hi","thread":7,"timestamp":"1970-01-01T01:00:02+01:00",)"
              R"("metadata":{"performative":"Accept_Proposal","In-Reply-To":"r"}})"
              "\n\n{\"event\":\"started\"}",
              {"--to", "fipa"})
          .out ==
      "(accept-proposal :sender (agent-identifier :name a) :receiver (set (agent-identifier :name b) "
      "(agent-identifier :name c)) :content \"hi\" :conversation-id \"7\" :in-reply-to r :X-tropism-time \"2000\")\n");
}

TEST_CASE("convert places each mistake, after writing what came before", "[wire]") {
  const auto [text, error] = GENERATE(table<std::string, std::string>({
      {"(inform :content é two)", "log:2:20: expected a parameter"},
      {"(:tell)", "log:2:2: expected a performative"},
      {" (inform :content \"open)", "log:2:19: this string is never closed"},
      {" (inform :content (a)", "log:2:2: this ( is never closed"},
      {"(inform :content #99\"a)", "log:2:18: this string is shorter"},
      {"(inform :sender)", "log:2:9: `:sender` has no value"},
      {"(inform :sender (agent-identifier))", "log:2:17: this agent-identifier has no :name"},
      {"(inform :sender \xFF)", "log:2:17: this is not UTF-8"},
      {"(inform :sender " + repeat("(agent-identifier :resolvers ", 1000), "nested more than 20 deep"},
      {"hello :content x)", "log:2:7: this is a piece of a message"},
  }));
  const Outcome outcome = convert("log", "(agree)\n" + text, {"--to", "fipa"});
  CHECK(outcome.status == 2);
  CHECK(outcome.out == "(agree)\n");
  CHECK_THAT(outcome.err, contains(error));
}

TEST_CASE("convert refuses bad JSON, a missing file and an unknown form", "[wire]") {
  CHECK_THAT(convert("log", "{\"act\":\"a\"}\n{\"act\":}").err, contains("log:2:8: this line is not one JSON object"));
  CHECK_THAT(convert("log", "{\"sender\":\"a\"}").err, contains("log:1:1: this message has no \"performative\""));
  CHECK_THAT(convert("log", "", {"--from", "csv"}).err, contains("there is no form `csv`"));
  CHECK(convert("log", "").status == 0);
  CHECK(run_tropism({"convert", "absent"}, TemporaryFolder().path()).status == 2);
}

TEST_CASE("convert keeps a seq however its number is written", "[wire]") {
  for (const std::string seq : {"7", "7.0", "\"7\""})
    CHECK(field(convert("log", R"({"act":"a","seq":)" + seq + "}").events().at(0), "seq") == "7");
}

TEST_CASE("convert reads messages that straddle its window", "[wire]") {
  const std::string text =
      repeat("(inform :content \"a \\\"b\\\"\")\n", 20'000) + "(inform :content \"" + repeat("x", 900'000) + "\")\n";
  const bool is_same = convert("log", text, {"--to", "fipa"}).out == text;
  CHECK(is_same);
}

TEST_CASE("a run comes back from every encoding as it was", "[wire]") {
  const TemporaryFolder folder;
  folder.write("odd.mas", R"(
    agent 'Big Shop' speaks sacl { I(inform(cell(1), "a\\")). I(inform(cell(1), f('A b', [1 | x], 0.1))). I(print(1)). }
    agent cell(1) speaks sacl { I(query('Big Shop', ~p & q)). })");
  const std::string file =
      GENERATE(as<std::string>(), "odd.mas", (source_root() / "examples/fipa_request.mas").string());
  const Outcome run = run_tropism({"run", file, "--format", "jsonl"}, folder.path());
  REQUIRE(run.events("sent").size() >= 3);
  CHECK(run_tropism({"convert"}, folder.path()).out == run.out);
  CHECK(convert("log", run.out).out == run.out);
  for (const char* form : {"fipa", "kqml"})
    CHECK(convert("log", run_tropism({"convert", "--to", form}, folder.path()).out).events() == run.events("sent"));
}

TEST_CASE("a damaged message is refused, or else is read and written faithfully", "[wire]") {
  std::mt19937 random(3);
  constexpr std::string_view noise = "()\"\\#: 9\n";
  int read = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text(full_message);
    for (int edit = 0; edit <= round % 3; ++edit) text[random() % text.size()] = noise[random() % noise.size()];
    std::string once;
    try {
      wire::append_fipa(once, wire::read_message(text, wire::Syntax::fipa).message);
    } catch (const wire::Malformed& mistake) {
      REQUIRE(mistake.offset < text.size());
      continue;
    }
    ++read;
    std::string twice;
    wire::append_fipa(twice, wire::read_message(once, wire::Syntax::fipa).message);
    REQUIRE(twice == once);
  }
  CHECK(read > 500);
}

}  // namespace
}  // namespace tropism::test
