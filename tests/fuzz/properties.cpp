#include "fuzz/properties.hpp"

#include <algorithm>

#include "fuzz/targets.hpp"
#include "language/compile/read_term.hpp"
#include "language/syntax/parse.hpp"
#include "language/term/print.hpp"
#include "outside/wire/content.hpp"
#include "outside/wire/string_encoding.hpp"
#include "support/folder.hpp"

namespace tropism::fuzz {
namespace {

using wire::Message;
using wire::Syntax;

/// A level of a term may print as a bracket and a prefix, and the parser has a limit on those.
bool is_shallow(Term term) { return term.kind() != Kind::compound || term.node()->depth < max_nesting / 2; }

/// SL can say `(B p)`, which prints as a belief of whoever reads it.
bool implies_self(Term term) {
  if (term.kind() != Kind::compound) return false;
  const std::string_view name = term.functor()->name();
  return (term.arity() == 1 && name.size() == 1 && name.find_first_of("BDIKU") == 0) ||
         std::ranges::any_of(term.args(), implies_self);
}

/// Such a parameter overrides another field when it is read.
bool has_reserved_parameter(const Message& message) {
  return std::ranges::any_of(message.parameters, [](const wire::Parameter& parameter) {
    const std::string name = wire::lower_case(parameter.name);
    return name.starts_with("tropism-") || name == "jade-encoding";
  });
}

void check_same(const Message& before, const Message& after, std::string_view written) {
  expect(wire::hyphenated(after.performative) == wire::hyphenated(before.performative), written);
  expect(after.sender.name == before.sender.name, written);
  expect(after.content == before.content, written);
  for (const auto member : {&Message::conversation, &Message::language, &Message::ontology, &Message::encoding,
                            &Message::reply_with, &Message::in_reply_to})
    expect(after.*member == before.*member, written);
  expect(before.receivers.empty() || before.receivers[0].name.empty() ||
             (!after.receivers.empty() && after.receivers[0].name == before.receivers[0].name),
         written);
}

void check_encoding(const Message& message, Syntax syntax) {
  if (has_reserved_parameter(message)) return;
  std::string written;
  syntax == Syntax::fipa ? wire::append_fipa(written, message) : wire::append_kqml(written, message);
  try {
    check_same(message, wire::read_message(written, syntax).message, written);
  } catch (const wire::Malformed& mistake) {
    expect(false, written + mistake.what());
  }
}

void check_json(Terms& terms, const wire::LogEntry& entry) {
  std::string written;
  wire::append_json_lines(written, terms, entry);
  wire::LogEntry again;
  try {
    expect(wire::JsonEntryReader().read(written.substr(0, written.find('\n')), again), written);
  } catch (const wire::Malformed& mistake) {
    expect(false, written + mistake.what());
  }
  expect(again.kind == entry.kind, written);
  if (entry.kind != EventKind::sent) return;
  // Only a transcript's performatives have a case.
  again.message.performative = entry.message.performative;
  check_same(entry.message, again.message, written);
}

void check_entry(Terms& terms, const wire::LogEntry& entry) {
  check_json(terms, entry);
  if (entry.kind != EventKind::sent) return;
  const Term content = wire::content_of(terms, entry.message);
  check_printing(terms, content);
  for (const Syntax syntax : {Syntax::fipa, Syntax::kqml}) {
    Message message = wire::on_the_wire(terms, entry, syntax);
    message.parameters = entry.message.parameters;
    check_encoding(message, syntax);
  }
}

}  // namespace

void check_printing(Terms& terms, Term term) {
  const std::string printed = to_string(term);
  try {
    expect(read_term(terms, printed) == term, printed);
  } catch (const InputError& mistake) {
    expect(!is_shallow(term) || implies_self(term), printed + '\n' + mistake.what());
  }
}

void check_content(Terms& terms, Message message, Term content) {
  wire::set_content(terms, message, content);
  expect(wire::content_of(terms, message) == content || !is_shallow(content), to_string(content));
  check_encoding(message, message.syntax);
}

void check_log(std::string_view text, wire::LogForm form) {
  static const test::TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / "log";
  // Some file systems flush a file that is written over.
  std::filesystem::remove(file);
  folder.write("log", text);
  std::vector<wire::LogEntry> entries;
  try {
    wire::LogReader reader({&file, 1}, form);
    while (const wire::LogEntry* entry = reader.next()) entries.push_back(*entry);
  } catch (const InputError& mistake) {
    expect(std::string_view(mistake.what()).find(file.string()) != std::string_view::npos, mistake.what());
  }
  Terms terms;
  for (const wire::LogEntry& entry : entries) check_entry(terms, entry);
}

}  // namespace tropism::fuzz
