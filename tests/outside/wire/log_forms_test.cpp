// The logs that other platforms and their consoles leave behind.
#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

Outcome converted(std::string_view text, const Arguments& options = {}) {
  const TemporaryFolder folder;
  folder.write("log", text);
  return run_tropism(joined({"convert", "log"}, options), folder.path());
}

/// That field of each message.
std::string all(const Outcome& outcome, std::string_view name) {
  std::vector<std::string> values;
  for (const Event& event : outcome.events()) values.push_back(field(event, name));
  return fmt::to_string(fmt::join(values, " | "));
}

TEST_CASE("convert keeps a JSON value as it was written", "[wire]") {
  CHECK(all(converted(read_file(source_root() / "tests/tools/audit/logs/json_numbers.jsonl")), "content") ==
        R"({"price":12.5,"rate":0.07,"order":123456789012345678901234567890} | 12.5)");
  const std::string value = GENERATE("1.10", "-0", "1e3", "18446744073709551617", R"([ 0.1, "\u00e9}", {"a": 2.50} ])");
  const Outcome outcome = converted(fmt::format(
      R"({{"act":"a", "b\u006fdy" : {0} , "x":{0},"metadata":{{"thread":{0}}},"parameters":{{"y":{0}}},}})", value));
  CHECK(all(outcome, "content") == value);
  CHECK(all(outcome, "conversation") == value);
  for (const char* name : {"x", "y"}) CHECK(field(outcome.events().at(0).at("parameters").as_object(), name) == value);
}

TEST_CASE("a time is read in the one way that it can be, or in the form that is given", "[wire]") {
  const auto [written, form, time] = GENERATE(table<std::string, std::string, std::string>({
      {"1741082400120", "", "1741082400120"},
      {"31000.0", "", "31000"},
      {R"("2025/03/04 10:00:00.12")", "", "1741082400120"},
      {"1741082400.12", "s", "1741082400120"},
      {R"("1741082400")", "s", "1741082400000"},
      {"1741082400", "ms", "1741082400"},
      {"1741082400120000000", "ns", "1741082400120"},
      {R"("04/03/2025 10:00:00,12")", "%d/%m/%Y %H:%M:%S", "1741082400120"},
      {R"("03/04/2025 11:00:00.12 +0100")", "%m/%d/%Y %H:%M:%S.%f %z", "1741082400120"},
      {R"("3/4/25 10:00:00 PM")", "%m/%d/%y %I:%M:%S %p", "1741125600000"},
  }));
  CHECK(all(converted(R"({"act":"a","timestamp":)" + written + "}", {"--time-format", form}), "time") == time);
}

TEST_CASE("any other time is refused, with the option that names its form", "[wire]") {
  for (const std::string written :
       {"1741082400", R"("1741082400")", "0.5", "1741082400120000", "20250304100000", R"("04/03/2025 10:00")"}) {
    const Outcome outcome = converted(R"({"act":"a","time":)" + written + "}");
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, contains("log:1:1: the time") && contains("--time-format"));
  }
  CHECK(all(converted(R"({"event":"sent","act":"a","time":31536000000})"), "time") == "31536000000");
  CHECK_THAT(converted(R"({"act":"a","time":"noon"})", {"--time-format=%H"}).err, contains("does not fit"));
  CHECK_THAT(converted("04/03/2025 10:00:00 (agree :sender a)").err, contains("passed over 1 time of unknown form"));
  const std::string once = converted(R"({"act":"a","time":1.5})", {"--time-format=s"}).out;
  CHECK(all(converted(once, {"--time-format=s"}), "time") == "1500");
  CHECK_THAT(converted("", {"--time-format=seconds"}).err, contains("--time-format takes s, ms"));
}

TEST_CASE("messages are found between a console's other lines", "[wire]") {
  const std::string log = R"j([main] INFO:root:sender started (pid 7)
(venv) $ run {fast} <input
2025-03-04 10:00:01,250 INFO a sends (REQUEST
 :sender a :content "one (inform :sender x)") and waits
	at jade.core.Agent.run(Agent.java:12) with a "quote
(agent-identifier :name ams) is up

[2025-03-04T10:00:02Z] b: (inform :content two)(tell :content three)
DEBUG {"performative": "agree", "content": "four"}
{"level": "info", "msg": "idle"}
got <fipa-message act="cfp"><content>five</content></fipa-message>
)j";
  for (const std::string& text : {log, boost::replace_all_copy(log, "\n", "\r\n")}) {
    const Outcome outcome = converted(text);
    CHECK(all(outcome, "content") == "one (inform :sender x) | two | three | four | five");
    CHECK(all(outcome, "time") == "1741082401250 | 1741082402000 | null | null | null");
    CHECK(outcome.err == "log: passed over 5 lines with no message; the first is line 1\n");
  }
}

TEST_CASE("a broken message is never passed over", "[wire]") {
  const std::string broken =
      GENERATE("INFO (request :sender a\nINFO next", "INFO (request", "INFO request :sender a)", " :receiver (set b))",
               "(inform :sender a) :receiver b)", "(inform sender a)", "(requ", "INFO (inform\u00A0:sender a)",
               R"(INFO {"performative": "inform", "sender")", "INFO {'performative': 'inform'}",
               R"(ent": "x", "sender": "a"})", R"j({"msg": "got (inform :sender a)"})j",
               R"({"msg": {"performative": "inform"}})", R"({"event": "got", "from": "a", "to": "b", "body": "x"})",
               R"(<fipa-message act="inform"><content>)", "</content></fipa-message>");
  const Outcome outcome = converted("(agree)\n" + broken);
  INFO(broken);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains("log:2:") || contains("log:3:"));
}

TEST_CASE("a message that both ends print is read once", "[wire]") {
  const std::string message = " (inform :sender a :receiver b :content x)\n";
  CHECK(converted("1 a sends" + message + "2 b got:\n" + message).events().size() == 1);
  CHECK(converted("1 a sends" + message + "2 a sends" + message).events().size() == 2);
  CHECK(converted(repeat("a sends" + message, 2) + repeat("b got" + message, 2)).events().size() == 2);
  CHECK(converted(message + message).events().size() == 2);
}

TEST_CASE("a DummyAgent's queue is read from its oldest message", "[wire]") {
  const std::string queue =
      "3/4/25, 10:01 AM\n0\n20\n(INFORM :content b )\n3/4/25, 10:00 AM\n1\n21\n(REQUEST :content a )\n";
  CHECK(all(converted("2\n" + queue), "content") == "a | b");
  CHECK_THAT(converted("3\n" + queue).err, contains("should have 3 messages, but has 2"));
  CHECK_THAT(converted("\xAC\xED").err, contains("Write Message List File"));
}

TEST_CASE("PADE's output is read, though it escapes nothing", "[wire]") {
  const Outcome outcome = converted(R"j([a] 04/03/2025 10:00:00.120 --> (cfp
:conversationID 5a-5a
:sender (agent-identifier
:name a@localhost:2001
:addresses
(sequence
localhost:2001
)
)

:content "{"path": "C:\\", "say": "\"x\""}"
:ontology power flow
:protocol fipa-contract-net protocol
)
)j",
                                    {"--time-format=%d/%m/%Y %H:%M:%S"});
  CHECK(all(outcome, "content") == R"({"path": "C:\\", "say": "\"x\""})");
  CHECK(all(outcome, "conversation") == "5a-5a");
  CHECK(all(outcome, "ontology") == "power flow");
  CHECK(all(outcome, "protocol") == "fipa-contract-net");
  CHECK(all(outcome, "time") == "1741082400120");
  CHECK(converted(R"(<ACLMessage><performative>cfp</performative><sender>a@h:1</sender><reply-to /><content />
<receivers><receiver>b@h:2</receiver></receivers><conversationID>c</conversationID><datetime><day>4</day><month>3</month>
<year>2025</year><hour>10</hour><minute>0</minute><second>0</second><microsecond>5000</microsecond></datetime></ACLMessage>)",
                  {"--to=kqml"})
            .out == "(cfp :sender a@h:1 :receiver b@h:2 :conversation-id c :tropism-time 1741082400005)\n");
}

TEST_CASE("FIPA's XML encoding says what its string encoding does", "[wire]") {
  const Outcome outcome = converted(R"(<?xml version="1.0"?>
<!-- <fipa-message act="old"/> -->
<fipa-message act="CFP" conversation-id="c1">
  <sender><agent-identifier><name id="m@p"/><addresses><url href="http://127.0.0.1:1/acc"/></addresses>
    <resolvers><agent-identifier><name refid="ams@p"/></agent-identifier></resolvers></agent-identifier></sender>
  <receiver><agent-identifier><name id="a@q"/></agent-identifier></receiver>
  <receiver><agent-identifier><name> b@q </name></agent-identifier></receiver>
  <reply-to><agent-identifier><name id="log@p"/></agent-identifier></reply-to>
  <content> 1 &lt; 2<![CDATA[ </fipa-message> & ]]></content>
  <protocol>
    fipa-contract-net
  </protocol>
  <reply-with>r</reply-with><reply-by time="20300102T030405678Z"/><user-defined href="X-note">two words</user-defined>
</fipa-message>)");
  CHECK(outcome.events().size() == 2);
  CHECK(outcome.out == converted(R"((cfp :conversation-id c1 :sender (agent-identifier :name m@p
 :addresses (sequence http://127.0.0.1:1/acc) :resolvers (sequence ams@p)) :receiver (set a@q b@q) :reply-to log@p
 :content " 1 < 2 </fipa-message> & " :protocol fipa-contract-net :reply-with r :reply-by 20300102T030405678Z
 :X-note "two words"))")
                           .out);

  const std::string inner = "<fipa-message  act='cfp'><content>&amp;</content></fipa-message>";
  CHECK(
      all(converted("<fipa-message act='proxy'><content>" + inner + "</content><language>x</language></fipa-message>"),
          "content") == inner);
  CHECK_THAT(converted("<fipa-message act='a'>\n<content></sender></fipa-message>").err,
             contains("log:2:12: this is not XML"));
  CHECK_THAT(converted("<fipa-message/>").err, contains("log:1:1: this message has no act"));
  CHECK_THAT(converted("<fipa-message act='caf\xE9'/>").err, contains("Latin-1"));
}

}  // namespace
}  // namespace tropism::test
