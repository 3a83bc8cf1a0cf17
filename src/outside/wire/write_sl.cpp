#include <algorithm>

#include "base/unicode.hpp"
#include "language/term/print.hpp"
#include "outside/wire/dates.hpp"
#include "outside/wire/sl.hpp"
#include "outside/wire/tokens.hpp"

namespace tropism::wire {
namespace {

struct Operator {
  std::string_view functor;
  std::string_view word;
  std::uint32_t arity;
  /// What the whole is, and what its first and last arguments are.
  Slot whole;
  Slot first;
  Slot last;
};

constexpr auto operators = std::to_array<Operator>({
    {"~", "not", 1, Slot::formula, Slot::formula, Slot::formula},
    {"&", "and", 2, Slot::formula, Slot::formula, Slot::formula},
    {"|", "or", 2, Slot::formula, Slot::formula, Slot::formula},
    {"->", "implies", 2, Slot::formula, Slot::formula, Slot::formula},
    {"equiv", "equiv", 2, Slot::formula, Slot::formula, Slot::formula},
    {"forall", "forall", 2, Slot::formula, Slot::term, Slot::formula},
    {"exists", "exists", 2, Slot::formula, Slot::term, Slot::formula},
    {"B", "B", 2, Slot::formula, Slot::term, Slot::formula},
    {"I", "I", 2, Slot::formula, Slot::term, Slot::formula},
    {"U", "U", 2, Slot::formula, Slot::term, Slot::formula},
    {"PG", "PG", 2, Slot::formula, Slot::term, Slot::formula},
    {"DONE", "done", 1, Slot::formula, Slot::action, Slot::action},
    {"feasible", "feasible", 1, Slot::formula, Slot::term, Slot::term},
    {"result", "result", 2, Slot::formula, Slot::action, Slot::term},
    {"iota", "iota", 2, Slot::content, Slot::term, Slot::formula},
    {"any", "any", 2, Slot::content, Slot::term, Slot::formula},
    {"all", "all", 2, Slot::content, Slot::term, Slot::formula},
    {"action", "action", 2, Slot::content, Slot::term, Slot::term},
    {"+", "+", 2, Slot::term, Slot::term, Slot::term},
    {"-", "-", 2, Slot::term, Slot::term, Slot::term},
    {"*", "*", 2, Slot::term, Slot::term, Slot::term},
    {"/", "/", 2, Slot::term, Slot::term, Slot::term},
    {"%", "%", 2, Slot::term, Slot::term, Slot::term},
});

bool is_reserved(std::string_view name) {
  const auto is = [&](std::string_view word) { return same_but_for_case(name, word); };
  return std::ranges::any_of(operators, is, &Operator::word) ||
         std::ranges::any_of(
             std::to_array<std::string_view>({"sequence", "set", value_functor, atom_functor, cons_functor, "|", ";"}),
             is);
}

bool is_plain_action(Term term) { return term.arity() == 2 && term.functor()->name() == "action"; }

class SlWriter {
 public:
  SlWriter(std::string& out, const SlSetting& setting) : out_(out), setting_(setting) {}

  void write(Term term, Slot slot) {
    if (slot == Slot::action) return action(term);
    if (slot != Slot::term && is_strict() && is_value(term)) {
      open(value_functor);
      return close_with(term, Slot::term);
    }
    if (term.is_number()) return print(out_, term);
    if (term.kind() == Kind::string) return append_string(out_, term.text(), setting_.syntax);
    if (is_list(term)) return list(term);
    if (is_set(term)) return collection("set", term.arg(0));
    if (is_variable(term)) {
      (out_ += '?') += term.arg(0).text();
    } else if (term.kind() == Kind::atom) {
      atom(term.text(), slot);
    } else if (const Operator* found = operator_for(term, slot)) {
      operation(term, *found);
    } else {
      call(term);
    }
  }

 private:
  /// KQML's expressions have no grammar to obey.
  [[nodiscard]] bool is_strict() const { return setting_.syntax != Syntax::kqml; }

  [[nodiscard]] bool is_word(std::string_view text) const {
    const std::string_view barred = is_strict() ? "()\"\x7F" : "()\"\x7F\\'`,|;";
    return !text.empty() && std::string_view("#0123456789:-?").find(text.front()) == std::string_view::npos &&
           text.find_first_of(barred) == std::string_view::npos && !looks_like_number(text) &&
           std::ranges::none_of(text, [](char each) { return static_cast<unsigned char>(each) <= ' '; }) &&
           syntax::normalised(text) == text;
  }
  [[nodiscard]] bool is_name(Term term) const { return term.kind() == Kind::atom && is_word(term.text()); }
  [[nodiscard]] bool is_variable(Term term) const { return term.sense() == Sense::blank && is_name(term.arg(0)); }
  static bool is_list(Term term) { return term.sense() == Sense::cons || term.sense() == Sense::nil; }
  static bool is_set(Term term) { return term.sense() == Sense::set && is_whole_list(term.arg(0)); }
  [[nodiscard]] bool is_value(Term term) const {
    return term.is_number() || is_list(term) || is_set(term) || is_variable(term) ||
           (term.kind() == Kind::atom && is_date_token(term.text()));
  }
  [[nodiscard]] bool can_be_done(Term term) const {
    return !is_value(term) && (term.kind() == Kind::compound || (is_name(term) && !is_reserved(term.text())));
  }

  [[nodiscard]] const Operator* operator_for(Term term, Slot slot) const {
    const auto* found = std::ranges::find(operators, term.functor()->name(), &Operator::functor);
    if (found == operators.end() || found->arity != term.arity()) return nullptr;
    if (!is_strict()) return found;
    if (found->word == "done" && !can_be_done(term.arg(0))) return nullptr;
    if (found->word == "action" && !can_be_done(term.arg(1))) return nullptr;
    if (found->word == "feasible" && !is_plain_action(term.arg(0))) return nullptr;
    const bool describes = found->whole == Slot::content && found->last == Slot::formula;
    const bool binds = describes || found->word == "forall" || found->word == "exists";
    if (binds && !is_variable(term.arg(0)) && !(describes && is_list(term.arg(0)))) return nullptr;
    const bool fits =
        slot == Slot::term ? found->whole != Slot::formula : found->whole == Slot::formula || found->whole == slot;
    return fits ? found : nullptr;
  }

  void open(std::string_view word) { (out_ += '(') += word; }
  void add(Term term, Slot slot) {
    out_ += ' ';
    write(term, slot);
  }
  void close_with(Term term, Slot slot) {
    add(term, slot);
    out_ += ')';
  }

  void atom(std::string_view name, Slot slot) {
    // After the content's first bracket, it would be taken for an operator.
    const bool is_unsafe = slot == Slot::content && is_strict() && is_reserved(name);
    if ((is_word(name) && !is_unsafe) || (is_date_token(name) && !name.starts_with('-'))) {
      out_ += name;
      return;
    }
    open(atom_functor);
    append_string(out_ += ' ', name, setting_.syntax);
    out_ += ')';
  }

  void action(Term term) {
    const bool names_another = is_plain_action(term) && !is_action_by(term, setting_.actor);
    if (setting_.actor.name.empty() || names_another || !can_be_done(term)) return write(term, Slot::term);
    out_ += "(action (agent-identifier :name ";
    if (is_word(setting_.actor.name)) {
      out_ += setting_.actor.name;
    } else {
      append_string(out_, setting_.actor.name, setting_.syntax);
    }
    out_ += ')';
    close_with_deed(term);
  }

  /// What is done is a function, even with no arguments.
  void close_with_deed(Term term) {
    if (term.kind() != Kind::atom || !can_be_done(term)) return close_with(term, Slot::term);
    ((out_ += " (") += term.text()) += "))";
  }

  void list(Term term) { collection(is_whole_list(term) ? "sequence" : cons_functor, term); }

  void collection(std::string_view word, Term term) {
    open(word);
    for (; term.sense() == Sense::cons; term = term.arg(1)) add(term.arg(0), Slot::term);
    if (term.sense() != Sense::nil) add(term, Slot::term);
    out_ += ')';
  }

  void operation(Term term, const Operator& which) {
    open(which.word);
    if (which.arity == 2) add(term.arg(0), which.first);
    if (which.word == "action") return close_with_deed(term.arg(1));
    close_with(term.args().back(), which.last);
  }

  void call(Term term) {
    const std::string_view name = term.functor()->name();
    if (is_word(name) && !is_reserved(name)) {
      open(name);
    } else {
      append_string(out_ += '(', name, setting_.syntax);
    }
    const bool has_slots =
        std::ranges::all_of(term.args(), [&](Term arg) { return arg.sense() == Sense::equal && is_name(arg.arg(0)); });
    for (const Term arg : term.args()) {
      if (has_slots) (out_ += " :") += arg.arg(0).text();
      add(has_slots ? arg.arg(1) : arg, Slot::term);
    }
    out_ += ')';
  }

  std::string& out_;
  const SlSetting& setting_;
};

}  // namespace

void append_sl(std::string& out, Term term, Slot slot, const SlSetting& setting) {
  SlWriter(out, setting).write(term, slot);
}

}  // namespace tropism::wire
