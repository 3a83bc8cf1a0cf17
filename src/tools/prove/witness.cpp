#include "tools/prove/witness.hpp"

#include <fmt/format.h>

namespace tropism::prove {

using namespace classes;  // NOLINT(google-build-using-namespace)

namespace {

class Witness {
 public:
  Witness(const z3::model& found, Encoding& encoding, const Model& model, const Condition& condition)
      : found_(found), encoding_(encoding), model_(model), names_(encoding.names()) {
    for (const Expr& side : {condition.given, condition.goal}) {
      for_each_part(side, [&](const Expr& part) {
        if (part->op == Op::field) fields_.insert(part->variable);
        reads_beliefs_ = reads_beliefs_ || part->op == Op::believes;
        has_quantifier_ = has_quantifier_ || is_quantifier(part);
      });
    }
    for (const Expr& name : names_) {
      if (name->op != Op::constant) continue;
      const Value value = encoding_.value(name);
      std::string text = to_string(name);
      if (name->type == belief_type) {
        atoms_.emplace_back(work_out(value.parts[0]), text.substr(text.starts_with('~') ? 1 : 0));
      } else {
        agents_.emplace_back(work_out(value.parts[0]), std::move(text));
      }
    }
  }

  std::vector<std::string> facts() {
    std::vector<std::string> all;
    for (const Expr& name : names_) {
      if (name->op == Op::variable && name->variable->role != Variable::Role::created)
        all.push_back(fmt::format("{} = {}", name->variable->name, text(encoding_.value(name), name->type)));
    }
    if (has_quantifier_) meet_everyone(all);
    // Describing one agent may bring up another.
    for (std::size_t index = 0; index < std::min(agents_.size(), most_shown); ++index) describe(index, all);
    return all;
  }

 private:
  using Named = std::vector<std::pair<z3::expr, std::string>>;
  static constexpr std::size_t most_shown = 12;

  [[nodiscard]] z3::expr work_out(const z3::expr& expr) const { return found_.eval(expr, true); }

  [[nodiscard]] const Class* class_of(const z3::expr& agent) const {
    const z3::expr number = work_out(encoding_.class_of(agent));
    const auto found = std::ranges::find_if(model_.classes, [&](const Class& each) {
      return each.kind != Class::Kind::interface && work_out(number == each.number).is_true();
    });
    return found == model_.classes.end() ? nullptr : &*found;
  }

  static std::string name_in(Named& known, const z3::expr& value, const std::string& kind) {
    const auto found = std::ranges::find_if(known, [&](const auto& each) { return z3::eq(each.first, value); });
    if (found != known.end()) return found->second;
    const auto earlier =
        std::ranges::count_if(known, [&](const auto& each) { return each.second.starts_with(kind + '#'); });
    return known.emplace_back(value, kind == "main" ? kind : fmt::format("{}#{}", kind, earlier + 1)).second;
  }

  std::string text(const Value& value, Type type) {
    if (work_out(value.is_null).is_true()) return "null";
    if (type.is_sequence) return sequence_text(value, type);
    const z3::expr first = work_out(value.parts[0]);
    if (type == bool_type) return first.is_true() ? "true" : "false";
    if (type == int_type) return first.is_numeral() ? first.get_decimal_string(0) : "?";
    if (type == belief_type) return (work_out(value.parts[1]).is_true() ? "" : "~") + name_in(atoms_, first, "belief");
    const Class* of = class_of(first);
    return name_in(agents_, first, of != nullptr ? of->name : "agent");
  }

  std::string sequence_text(const Value& sequence, Type type) {
    std::vector<std::string> elements;
    for (int index = 1; work_out(sequence.parts.back() >= index).is_true(); ++index) {
      if (elements.size() == most_shown) return fmt::format("[{}, ...]", fmt::join(elements, ", "));
      elements.push_back(text(encoding_.element(sequence, found_.ctx().int_val(index)), type.element()));
    }
    return fmt::format("[{}]", fmt::join(elements, ", "));
  }

  /// An agent that no variable names may be the one that a quantifier fails on.
  void meet_everyone(std::vector<std::string>& all) {
    z3::context& context = found_.ctx();
    for (unsigned index = 0; index < Z3_model_get_num_sorts(context, found_); ++index) {
      const z3::sort sort(context, Z3_model_get_sort(context, found_, index));
      if (!z3::eq(sort, encoding_.nobody().get_sort())) continue;
      for (const z3::expr& agent : z3::expr_vector(context, Z3_model_get_sort_universe(context, found_, sort))) {
        const Class* of = class_of(agent);
        const std::size_t known = agents_.size();
        if (of == nullptr || of->kind != Class::Kind::ordinary || known >= most_shown) continue;
        const std::string name = name_in(agents_, agent, of->name);
        if (agents_.size() > known) all.push_back(name + " exists");
      }
    }
  }

  void describe(std::size_t index, std::vector<std::string>& all) {
    const auto [agent, name] = agents_[index];
    const Class* of = class_of(agent);
    if (of == nullptr || of->kind != Class::Kind::ordinary) return;
    for (const Variable* field : of->fields) {
      if (fields_.contains(field))
        all.push_back(fmt::format("{}.{} = {}", name, field->name, text(encoding_.field(agent, *field), field->type)));
    }
    if (!reads_beliefs_ || atoms_.empty()) return;
    std::vector<std::string> held;
    for (const auto& [atom, spelling] : atoms_) {
      for (const bool sign : {true, false}) {
        const Value literal{found_.ctx().bool_val(false), {atom, found_.ctx().bool_val(sign)}};
        if (work_out(encoding_.believes(agent, literal).parts[0]).is_true())
          held.push_back((sign ? "" : "~") + spelling);
      }
    }
    all.push_back(fmt::format("{} believes {{{}}}", name, fmt::join(held, ", ")));
  }

  const z3::model& found_;
  Encoding& encoding_;
  const Model& model_;
  std::vector<Expr> names_;
  std::set<const Variable*> fields_;
  bool reads_beliefs_ = false;
  bool has_quantifier_ = false;
  Named agents_;
  Named atoms_;
};

}  // namespace

std::vector<std::string> describe_state(const z3::model& found, Encoding& encoding, const Model& model,
                                        const Condition& condition) {
  return Witness(found, encoding, model, condition).facts();
}

}  // namespace tropism::prove
