#include "outside/wire/content.hpp"

#include <random>

#include "language/compile/read_term.hpp"
#include "language/term/print.hpp"
#include "language/term/records.hpp"
#include "outside/wire/envelope.hpp"
#include "outside/wire/string_encoding.hpp"
#include "support/catch.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

using wire::Message;
using wire::Syntax;

Message from_a_to_b(std::string performative, std::string language = "") {
  Message message;
  message.performative = std::move(performative);
  message.sender.name = "a@here";
  message.receivers.push_back({"b@there"});
  message.language = std::move(language);
  return message;
}

std::string term_for(const std::string& performative, const std::string& content, const std::string& language = "") {
  Terms terms;
  Message message = from_a_to_b(performative, language);
  message.content = content;
  return to_string(wire::content_of(terms, message));
}

std::string content_for(const std::string& performative, const std::string& term, const std::string& language = "") {
  Terms terms;
  Message message = from_a_to_b(performative, language);
  wire::set_content(terms, message, read_term(terms, term));
  return message.content.value_or("");
}

TEST_CASE("terms and SL content map onto each other", "[wire]") {
  const auto [performative, term, content] = GENERATE(table<std::string, std::string, std::string>({
      {"request", "deliver(book)", "((action (agent-identifier :name b@there) (deliver book)))"},
      {"request", "ping", "((action (agent-identifier :name b@there) (ping)))"},
      {"request", "action(c, ping)", "((action c (ping)))"},
      {"agree", "ping", "((action (agent-identifier :name a@here) (ping)) true)"},
      {"refuse", "[ping, busy]", "((action (agent-identifier :name a@here) (ping)) busy)"},
      {"inform", R"(order({qty: 2, item: {}}))", "((order ({} :item {} :qty 2)))"},
      {"inform", "DONE(ping)", "((done (action (agent-identifier :name a@here) (ping))))"},
      {"inform", "result(ping, 1.5)", "((result (action (agent-identifier :name a@here) (ping)) 1.5))"},
      {"inform", "~p & (q | r(1) -> s)", "((and (not p) (or q (implies (r 1) s))))"},
      {"inform", "not p", R"((("not" p)))"},
      {"inform", "has([1, \"x\"], 'set'([]))", R"(((has (sequence 1 "x") (set))))"},
      {"inform", "owns(book(title = 'Emma'), 'get-it', turn_on)", "((owns (book :title Emma) get-it turn_on))"},
      {"inform", "likes('Big Shop')", R"(((likes (tropism-atom "Big Shop"))))"},
      {"query-ref", "iota(?x, price(book, ?x))", "((iota ?x (price book ?x)))"},
      {"inform", "B(a, raining)", "((B a raining))"},
      {"inform", "raining", "(raining)"},
      {"propose", "42", "42"},
      {"inform", "\"Some Title\"", "Some Title"},
      {"inform", "\"42\"", "(\"42\")"},
      {"inform", "\"\"", ""},
  }));
  CHECK(content_for(performative, term) == content);
  Terms terms;
  CHECK(term_for(performative, content) == to_string(read_term(terms, term)));
}

TEST_CASE("content is read generously, and stays a string if it does not parse", "[wire]") {
  CHECK(term_for("request", "(deliver book)") == "deliver(book)");
  CHECK(term_for("request", "( (ACTION (Agent-Identifier :name \"B@x\" :addresses (sequence u)) (go)) )") == "go");
  CHECK(term_for("inform", "((AND a b c))") == "a & b & c");
  CHECK(term_for("inform", "((p a)") == "\"((p a)\"");
  CHECK(term_for("inform", "((p a)) b") == "\"((p a)) b\"");
  CHECK(term_for("inform", "((p a))", "Prolog") == "\"((p a))\"");
  CHECK(term_for("inform", "p(a) & q", "tropism") == "p(a) & q");
  CHECK(term_for("inform", "007") == "\"007\"");
  CHECK(term_for("inform", "((n 99999999999999999999))").starts_with('"'));
  CHECK(term_for("inform", repeat("(f ", 100'000) + repeat(")", 100'000)).starts_with('"'));
  CHECK(content_for("propose", "42", "fipa-sl0") == "42");
}

class RandomTerms {
 public:
  explicit RandomTerms(unsigned seed) : random_(seed) {}

  std::string pick(std::initializer_list<const char*> choices) { return *(choices.begin() + below(choices.size())); }

  Term term(int depth) {
    switch (below(depth == 0 ? 4 : 9)) {
      case 0:
        return read_term(terms, pick({"0", "-7", "0.1", "-9223372036854775808", "1e300", "9007199254740993", "[]"}));
      case 1:
        return terms.string(name());
      case 2:
      case 3:
        return terms.atom(name());
      case 4:
        return terms.list(several(below(4), depth));
      case 5: {
        Term record = record_of(terms, {});
        for (const Term value : several(below(4), depth))
          record = with_field(terms, record, terms.compound(Sense::equal, {terms.atom(name()), value}));
        return record;
      }
      default:
        return compound(depth);
    }
  }

  Terms terms;

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::string name() {
    if (below(2) == 0) {
      return pick({"action", "DONE", "done", "result", "set",  "sequence", "not",           "and",
                   "~",      "&",    "|",    "->",     "=",    "?",        "[|]",           "iota",
                   "forall", "B",    "b",    "a",      "true", "-",        "tropism-value", "tropism-atom",
                   "name"});
    }
    std::string text;
    for (std::size_t left = below(4); left > 0; --left)
      text += pick({"x", "X", "_", "-", "1", ".", " ", "\\", "\"", "'", "(", ")", ":", "?", "#", "\r\n", "é", "😀"});
    return text;
  }

  std::vector<Term> several(std::size_t count, int depth) {
    std::vector<Term> parts(count);
    for (Term& part : parts) part = term(depth - 1);
    return parts;
  }

  Term compound(int depth) {
    const std::vector<Term> args = several(1 + below(2) + (below(8) / 7), depth);
    const Symbol* functor = terms.symbol(name(), static_cast<std::uint32_t>(args.size()));
    return functor->sense == Sense::complement ? terms.complement(args[0]) : terms.compound(functor, args.data());
  }

  std::mt19937 random_;
};

TEST_CASE("any term that is sent comes back as the same term", "[wire]") {
  RandomTerms random(7);
  for (int round = 0; round < 20'000; ++round) {
    const Term term = random.term(round % 5);
    Message message = from_a_to_b(random.pick({"inform", "request", "agree", "propose", "query-if", "tell", "cfp",
                                               "proxy", "query-ref", "request-when", "not-understood"}),
                                  random.pick({"", "", "fipa-sl", "Prolog"}));
    message.syntax = round % 3 == 0 ? Syntax::kqml : Syntax::fipa;
    wire::set_content(random.terms, message, term);
    std::string text;
    message.syntax == Syntax::kqml ? wire::append_kqml(text, message) : wire::append_fipa(text, message);
    INFO(to_string(term) << '\n' << text);
    // Our own syntax is a last resort that no other platform could read.
    REQUIRE(message.language != wire::own_language);
    REQUIRE(to_string(wire::content_of(random.terms, wire::read_message(text, message.syntax).message)) ==
            to_string(term));
  }
}

TEST_CASE("the deepest term and a long list survive SL", "[wire]") {
  Terms terms;
  Term deep = terms.atom("x");
  for (std::uint32_t depth = 1; depth < max_term_depth; ++depth) deep = terms.compound(terms.symbol("f", 1), {deep});
  for (const Term term : {deep, terms.list(std::vector(100'000, terms.integer(1)))}) {
    Message message = from_a_to_b("request");
    wire::set_content(terms, message, term);
    CHECK(wire::content_of(terms, message) == term);
  }
}

TEST_CASE("a message survives its envelope", "[wire]") {
  Message message = from_a_to_b("inform");
  message.sender = {"a<&>é@here", {"http://127.0.0.1:1/acc?a&b"}};
  message.content = "\r\n--tropism\r\n\r\n \"é\"";
  const wire::Packed packed = wire::pack(message, 1'893'553'445'678);
  CHECK_THAT(packed.body, contains("<name>a&lt;&amp;&gt;é@here</name>"));
  CHECK_THAT(packed.body, contains("<date>20300102T030405678Z</date>"));
  const wire::Unpacked unpacked = wire::unpack(packed.content_type, packed.body);
  CHECK(unpacked.message == message);
  CHECK(unpacked.intended == message.receivers);
  CHECK_THROWS_WITH(wire::unpack("text/plain", packed.body), contains("multipart/mixed"));
  CHECK_THROWS_WITH(wire::unpack(packed.content_type, packed.body.substr(0, 600)), contains("two parts"));
}

TEST_CASE("the latest parameters of an envelope say whom a copy is for", "[wire]") {
  const auto params = [](const std::string& index, const std::string& name) {
    return "<params index='" + index + "'><intended-receiver><agent-identifier><name> " + name +
           " </name></agent-identifier></intended-receiver><payload-encoding>ISO-8859-1</payload-encoding></params>";
  };
  const wire::Unpacked unpacked = wire::unpack(
      "multipart/mixed; boundary=b", "--b\n\n<envelope>" + params("2", "y") + params("1", "x") +
                                         "</envelope>\n--b\n\n(cfp :receiver (set x y) :content \"caf\xE9\")\n--b--");
  REQUIRE(unpacked.intended.size() == 1);
  CHECK(unpacked.intended[0].name == "y");
  CHECK(unpacked.message.content == "café");
}

}  // namespace
}  // namespace tropism::test
