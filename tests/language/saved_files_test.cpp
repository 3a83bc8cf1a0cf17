// Logs, parties' lines, token files and options as people save and paste them. Sources are in syntax_test.cpp.
#include <boost/algorithm/string/replace.hpp>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

using boost::replace_all_copy;
using boost::replace_first_copy;

std::vector<std::string> plain_forms(const std::string& text) {
  return {replace_all_copy(text, "\n", "\r\n"), replace_all_copy(text, "\n", "\r"), "\uFEFF" + text,
          replace_all_copy(text, "  ", "\t"), text.substr(0, text.size() - 1)};
}

/// Each byte becomes one unit, which is right for the ASCII that tells the encoding.
std::string widened(std::string_view text, std::size_t width, bool is_big_endian, bool has_mark) {
  const auto unit = [&](std::string bytes) {
    bytes.resize(width);
    return is_big_endian ? std::string(bytes.rbegin(), bytes.rend()) : bytes;
  };
  std::string wide = has_mark ? unit("\xFF\xFE") : "";
  for (const char byte : text) wide += unit({byte});
  return wide;
}

constexpr std::string_view party_program = "external shop speaks fipa. agent clerk speaks fipa { }";

/// Runs a shell command in which `$0` is the program, beside a file with this text.
Outcome with_file(const std::string& command, std::string_view text) {
  const TemporaryFolder folder;
  folder.write("main.mas", party_program);
  folder.write("mon fichier é", text);
  return Process("sh", {"-c", "export file='mon fichier é'; " + command, binary().string()}, folder.path()).wait();
}

struct Reader {
  std::string command;
  std::string sample;
};

Reader log_of(std::string sample) { return {R"("$0" convert "$file")", std::move(sample)}; }
Reader json_log() {
  return log_of(R"({"act":  "inform", "from": "shop", "to": "clerk", "content": "thé"})"
                "\n"
                R"({"act": "inform", "from": "shop", "to": "clerk", "content": "茶"})"
                "\n");
}
Reader fipa_log() {
  return log_of(";; sniffed\n(inform  :sender shop :receiver clerk\n :content \"thé\")\n(inform :content \"茶\")\n");
}
Reader kqml_log() { return log_of("(tell  :sender shop :content thé) ; first\n(tell :content 茶)\n"); }
Reader process() {
  return {R"("$0" run main.mas --no-db --format jsonl --attach 'shop=cat "$file"')",
          R"({"performative":  "inform", "receiver": "clerk", "content": "thé"})"
          "\n"
          R"({"performative": "inform", "receiver": "clerk", "content": "茶"})"
          "\n"};
}
Reader console() {
  return {R"("$0" run main.mas --no-db --format jsonl --attach shop=console <"$file")",
          "open  clerk no_protocol inform thé\nopen clerk no_protocol inform 茶\n"};
}
Reader tokens() {
  return {R"("$0" run main.mas --no-db --listen 0 --idle-exit 1ms --token-file "$file")", "# keys\nshop  one\ntwo\n"};
}

std::string contents(const Outcome& outcome) {
  std::string all;
  for (const Event& event : outcome.events("sent")) all += field(event, "content") + ';';
  return all;
}

}  // namespace

TEST_CASE("messages mean the same with any line ends, a byte order mark or tabs", "[saved]") {
  const auto [command, sample] = GENERATE(json_log(), fipa_log(), kqml_log(), process(), console());
  for (const std::string& text : plain_forms(sample)) {
    const Outcome outcome = with_file(command, text);
    INFO(command << '\n' << text << outcome.err);
    CHECK(outcome.status == 0);
    CHECK(contents(outcome) == "thé;茶;");
  }
}

TEST_CASE("a value of several lines is the same with any line ends, wherever it stands", "[saved]") {
  const auto converted = [](const std::string& end) {
    const TemporaryFolder folder;
    folder.write("log.kqml",
                 "(tell :content (p \"x" + end + "y\")" + end + " :sender a :receiver b :ontology (o" + end + " q))");
    return run_tropism({"convert", "log.kqml", "--to", "kqml"}, folder.path()).out;
  };
  CHECK_THAT(converted("\n"), contains("\"x\ny\""));
  CHECK(converted("\r\n") == converted("\n"));
}

TEST_CASE("a mistake is on the same line with any line ends", "[saved]") {
  const auto [reader, last, place] =
      GENERATE(table<Reader, std::string, std::string>({{json_log(), "{]\n", "é:3:2: "},
                                                        {fipa_log(), " (:x)\n", "é:5:3: "},
                                                        {tokens(), "two\n", "é:4: this token is"}}));
  for (const std::string& text : plain_forms(reader.sample + last))
    CHECK_THAT(with_file(reader.command, text).err, contains(place));
}

TEST_CASE("every reader names UTF-16 and UTF-32", "[saved]") {
  const auto [command, sample] = GENERATE(json_log(), fipa_log(), process(), console(), tokens());
  const std::size_t width = GENERATE(2U, 4U);
  for (const bool is_big_endian : {false, true}) {
    for (const bool has_mark : {false, true}) {
      CHECK_THAT(with_file(command, widened(sample, width, is_big_endian, has_mark)).err,
                 contains("this is UTF-" + std::to_string(8 * width) + "; save it as UTF-8"));
    }
  }
}

TEST_CASE("every reader names what a word processor or Latin-1 has done", "[saved]") {
  const auto [reader, plain, typed, cause] = GENERATE(table<Reader, std::string, std::string, std::string>({
      {json_log(), "\"", "“", ":1:2: this line is not one JSON object: curly quote `“`; write straight quotes"},
      {json_log(), " ", "\u00A0", "no-break space U+00A0"},
      {json_log(), "{", "{\u200B", "zero-width space U+200B"},
      {json_log(), "é", "\xE9", "Latin-1"},
      {json_log(), "\"shop\"", "NaN", "write null"},
      {json_log(), "\"shop\"", "'shop'", "double quotes"},
      {json_log(), "thé\"}", "th", "still open"},
      {json_log(), "茶\"}", "茶\"", ":2:1: this line is not one JSON object: it is never closed"},
      {fipa_log(), "\"thé\"", "“thé”", ":3:11: curly quote"},
      {fipa_log(), "\"thé\"", "“thé vert”", ":3:11: curly quote"},
      {fipa_log(), "shop ", "shop\u00A0", "no-break space"},
      {fipa_log(), "clerk", "clerk\u00A0", "no-break space"},
      {fipa_log(), ":sender", ":reply–with", "dash `–`; write plain hyphens"},
      {fipa_log(), "shop", "caf\xE9", "Latin-1"},
      {kqml_log(), "tell", "ask‑one", "plain hyphens"},
      {process(), "\"", "“", "curly quote"},
      {process(), "é", "\xE9", "Latin-1"},
      {process(), "thé", "a ∧ b", "write `&`"},
      {console(), "open ", "open\u00A0", "no-break space"},
      {console(), "thé", "“thé”", "straight quotes"},
      {tokens(), "shop  ", "shop\u00A0", "no-break space"},
  }));
  CHECK_THAT(with_file(reader.command, replace_first_copy(reader.sample, plain, typed)).err, contains(cause));
}

TEST_CASE("such characters are text like any other inside a string or a name", "[saved]") {
  const Outcome outcome = with_file(fipa_log().command, "(inform :sender O’Neill–Díaz :content \"“a”\u00A0– b\")");
  CHECK(contents(outcome) == "“a”\u00A0– b;");
  CHECK(field(outcome.events().at(0), "sender") == "O’Neill–Díaz");
}

TEST_CASE("a JSON log may be an array, or indented", "[saved]") {
  const auto [command, lines] = json_log();
  const std::string array = '[' + replace_first_copy(lines, "\n", ",") + ']';
  for (const std::string& text : {array, replace_all_copy(array, ", ", ",\n  "), replace_all_copy(lines, ", ", ",\n")})
    CHECK(contents(with_file(command, text)) == "thé;茶;");
  CHECK_THAT(with_file(command, "[1, 2]").err, contains(":1:1: no message was found"));
}

TEST_CASE("a JSON object may be cut anywhere by the end of what has been read", "[saved]") {
  constexpr std::size_t first_read = std::size_t{256} << 10U;
  const std::string object = R"({"a":[-1.5e+3,true,null],"act":"x","content":"茶\ud83d\ude00"})";
  for (std::size_t cut = 1; cut <= object.size(); ++cut)
    CHECK(contents(with_file(json_log().command, std::string(first_read - cut, ' ') + object)) == "茶😀;");
}

TEST_CASE("options may be typed loosely, and what was pasted is named", "[saved]") {
  constexpr std::string_view source = "param thé = 1. agent a { I(print($thé)). }";
  for (const std::string setting : {"thé = 2", "the\u0301=2\r"})
    CHECK(field(run_source(source, {"--set", setting}).events("print").at(0), "text") == "2");
  CHECK_THAT(run_source(source, {"--set", "thé\u00A0=2"}).err, contains("no-break space"));
  CHECK_THAT(run_source(source, {"--set", "thé=2."}).err, contains("leave out the full stop"));
  CHECK_THAT(run_source(source, {"–quiet"}).err, contains("write plain hyphens"));
  CHECK_THAT(run_tropism({"chek", "a.mas"}, TemporaryFolder().path()).err, contains("did you mean `tropism check`?"));
  CHECK_THAT(run_tropism({"a.mas"}, TemporaryFolder().path()).err, contains("`tropism run FILE`"));
}

}  // namespace tropism::test
