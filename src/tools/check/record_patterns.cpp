// `{qty: Q}` matches only a record with just that key, where `{qty: Q | _}` is often meant.
#include "language/compile/walk.hpp"
#include "language/term/print.hpp"
#include "language/term/records.hpp"
#include "tools/check/checks.hpp"

namespace tropism::check {
namespace {

using Keys = std::set<std::string_view>;

Keys keys_of(Term record) {
  Keys keys;
  for (const Term field : fields_of(record)) keys.insert(key_of_field(field));
  return keys;
}

class Records {
 public:
  void built(Term pattern) {
    for_each_part(pattern, [&](Term part) {
      if (is_record(part)) built_.insert(keys_of(part));
      may_be_any = may_be_any || part.sense() == Sense::open_record;
    });
  }

  void matched(Term pattern, Span span) {
    std::set<const Node*> open;
    for_each_part(pattern, [&](Term part) {
      if (part.sense() == Sense::open_record) open.insert(part.arg(0).node());
      if (is_record(part) && part.arity() > 0) matched_.push_back({part, span, open.contains(part.node())});
    });
  }

  void note(const Rule& rule) {
    for (const Goal* goal : goals_of(rule)) {
      may_be_any = may_be_any || (goal->op == Goal::Op::function && goal->function->name == "put");
      // What a knowledge rule is called with may reach its body.
      const bool is_lookup =
          goal->op == Goal::Op::mirror || (goal->op == Goal::Op::literal && !derived.contains(goal->a.functor()));
      if (is_lookup) matched(goal->a, goal->span);
      for (const Term pattern : {is_lookup ? Term{} : goal->a, goal->b, goal->c}) built(pattern);
    }
    if (rule.kind == RuleKind::tropism || rule.kind == RuleKind::nested) matched(rule.head.content, rule.span);
    // A result may come from the head of an action.
    if (rule.kind == RuleKind::knowledge || rule.kind == RuleKind::action) built(rule.head.act);
    for (const Effect& effect : rule.effects) {
      if (effect.op != Effect::Op::disbelieve) built(effect.term);
      if (effect.intent == nullptr) continue;
      for (const Term pattern : {effect.intent->act, effect.intent->content}) built(pattern);
    }
  }

  void report(Review& review) const {
    std::set<std::pair<std::uint32_t, std::uint32_t>> reported;
    for (const auto& [record, span, is_open] : matched_) {
      const Keys keys = keys_of(record);
      const bool is_part =
          std::ranges::any_of(built_, [&](const Keys& all) { return std::ranges::includes(all, keys); });
      if ((is_open ? is_part : built_.contains(keys)) || !review.systems.contains(span.file) ||
          !reported.emplace(span.file, span.begin).second)
        continue;
      review.warnings.warning(
          "never-matches", span, fmt::format("no record has {}the keys of `{}`", is_part ? "just " : "", brief(record)),
          is_part ? "end it with `| _` to allow other keys, as in `{qty: Q | _}`" : "check the spelling of its keys");
    }
  }

  [[nodiscard]] bool has_patterns() const { return !matched_.empty(); }

  bool may_be_any = false;
  std::set<const Symbol*> derived;

 private:
  struct Pattern {
    Term record;
    Span span;
    bool is_open;
  };

  std::set<Keys> built_;
  std::vector<Pattern> matched_;
};

}  // namespace

void check_record_patterns(Review& review) {
  if (review.program.has_externals() || review.program.embedding.is_used) return;
  Records records;
  for (const Rule& rule : review.program.store.rules) {
    if (rule.kind == RuleKind::knowledge) records.derived.insert(rule.head.act.functor());
  }
  for (const Rule& rule : review.program.store.rules) {
    if (!review.is_shipped(rule.span) && rule.kind != RuleKind::query) records.note(rule);
  }
  if (records.may_be_any || !records.has_patterns()) return;
  for (const RuleSet& rules : review.program.rule_sets) {
    for (const Initial& initial : rules.initial) records.built(initial.fact);
  }
  for (const Family& family : review.program.families) {
    for (const Term member : family.members) records.built(member);
  }
  records.report(review);
}

}  // namespace tropism::check
