// `view` and the diagrams of `replay`, as commands. page_test.py uses the page itself.
#include <fmt/core.h>

#include <pugixml.hpp>
#include <random>
#include <regex>

#include "support/catch.hpp"
#include "support/paths.hpp"
#include "tools/history/stored_run.hpp"

namespace tropism::test {
namespace {

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

Texts words_in_svg(const std::string& svg) {
  pugi::xml_document document;
  REQUIRE(document.load_string(svg.c_str()));
  Texts words;
  for (const pugi::xml_node element : document.child("svg").children("text")) words.emplace_back(element.text().get());
  return words;
}

}  // namespace

TEST_CASE("view names its page after the run, and never writes over a database", "[view]") {
  const StoredRun run(jobs_source(2));
  const Outcome plain = run.ask("view");
  CHECK(plain.status == 0);
  CHECK(has(plain.err, "run.html, with 6 messages"));
  const std::string page = read_file(run.folder().path() / "run.html");
  CHECK(page == run.ask("view", {"--output", "-"}).out);
  CHECK_FALSE(has(page, "src=\""));
  CHECK_FALSE(has(page, "href=\""));

  const std::string stored = read_file(run.path());
  std::filesystem::create_symlink("run.db", run.folder().path() / "link.html");
  for (const char* name : {"run.db", "./run.db-wal", "link.html", "missing/run.html", "."})
    CHECK(run.ask("view", {"-o", name}).status == 2);
  CHECK(read_file(run.path()) == stored);
}

TEST_CASE("view takes conversations, a range or a limit, and says what is left out", "[view]") {
  const StoredRun run(jobs_source(4));
  CHECK(has(run.ask("view", {"client:1", "--conversation", "client:3"}).err, "holds 6 messages and leaves out 6"));
  CHECK(has(run.ask("view", {"--from", "2", "--to", "5"}).err, "holds 4 messages and leaves out 8"));
  CHECK(has(run.ask("view", {"--max-messages", "11"}).err, "holds 11 messages and leaves out 1"));
  CHECK_FALSE(has(run.ask("view", {"--max-messages", "12"}).err, "leaves out"));
  CHECK(has(run.ask("view", {"--from", "99"}).err, "holds 0 messages"));
  CHECK(run.ask("view", {"client:9"}).status == 2);
  CHECK(run.ask("view", {"--max-messages", "0"}).status == 2);
}

TEST_CASE("a page leaves out what came and went in a long gap between its events", "[view]") {
  const StoredRun run(jobs_source(1000));
  const auto page_up_to = [&](const char* last) { return run.ask("view", {"client:1", last, "-o", "-"}).out; };
  CHECK(has(page_up_to("client:20"), "\"last(10)\""));
  const std::string page = page_up_to("client:1000");
  CHECK_FALSE(has(page, "\"last(500)\""));
  for (const char* held : {"\"last(1)\"", "\"last(999)\"", "\"last(1000)\""}) CHECK(has(page, held));
}

TEST_CASE("replay draws the chosen part of a run", "[view]") {
  const StoredRun run(jobs_source(3));
  CHECK(run.ask("replay", {"client:2", "--to", "5", "--format", "mermaid"}).out ==
        "sequenceDiagram\n  participant client\n  participant server\n"
        "  client->>server: 4. request(job(2))\n  server->>client: 5. agree(job(2))\n");
  CHECK(words_in_svg(run.ask("replay", {"--from", "2", "--to", "2", "--format", "svg"}).out) ==
        Texts{"server", "client", "2. agree(job(1))", "client:1"});
  CHECK(run.ask("replay", {"client:9", "--format", "svg"}).status == 2);
  CHECK(run.ask("replay", {"--verify", "--format", "mermaid"}).status == 2);
}

TEST_CASE("a diagram marks what went wrong", "[view]") {
  const StoredRun run(read_file(source_root() / "tests/tools/page/faulty.mas"));
  for (const char* format : {"mermaid", "svg"}) {
    const std::string diagram = run.ask("replay", {"--format", format}).out;
    for (const char* mark : {"violation at rude", "late at ", "timeout with slow", "broken with "})
      CHECK(has(diagram, mark));
  }
}

TEST_CASE("any text stays text in a diagram", "[view]") {
  const Texts pieces{"<", ">", "&", ";", "#", ":", "%%", "$$", "->>", "]]>", "<br/>", "é", " ", "end", "`", "&lt;"};
  std::mt19937 random(1);  // NOLINT(cert-*,bugprone-random-generator-seed): the same cases each time
  Texts contents(40);
  std::string source = "agent end speaks fipa { }\nagent note speaks fipa {\n";
  for (std::string& content : contents) {
    for (int piece = 0; piece < 6; ++piece) content += pieces[random() % pieces.size()];
    source += fmt::format("I(inform(end, \"{}\")).\n", content);
  }
  const StoredRun run(source + "}");
  const Texts words = words_in_svg(run.ask("replay", {"--format", "svg"}).out);
  for (std::size_t index = 0; index < contents.size(); ++index)
    CHECK(std::ranges::count(words, fmt::format("{}. inform(\"{}\")", index + 1, contents[index])) == 1);

  const std::string mermaid = std::regex_replace(run.ask("replay", {"--format", "mermaid"}).out,
                                                 std::regex(R"(  A1->>A2: \d+\. ([\w ()é]|#\d+;)+\[note:\d+\]\n)"), "");
  CHECK(mermaid == "sequenceDiagram\n  participant A1 as note\n  participant A2 as end\n");
}

}  // namespace tropism::test
