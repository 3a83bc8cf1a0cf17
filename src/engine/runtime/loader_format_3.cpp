#include <algorithm>
#include <map>

#include "engine/runtime/loader.hpp"
#include "language/compile/rule_ids.hpp"
#include "language/compile/walk.hpp"
#include "language/term/summary.hpp"

namespace tropism {
namespace {

class Format3Loader final : public Loader {
 public:
  using Loader::Loader;

  /// A trigger is known by its place in the rule set, and a value by its place in the trigger.
  void instances(Agenda* agenda) override {
    if (agenda == nullptr) return;
    const RuleList& triggers = agent_->rules.triggers;
    for (std::uint32_t trigger = 0; trigger < triggers.size(); ++trigger) flags(agenda->derivation(trigger).faulted);
    while (const std::uint32_t position = in_.below(triggers.size() + 1)) {
      Instance::Values values;
      repeat([&] { values.push_back(in_.term()); });
      require(values.size() == triggers[position - 1]->named.size());
      summarise_lists(*triggers[position - 1], values);
      add_instance(position - 1, values);
    }
  }

 private:
  using Place = std::pair<std::uint32_t, std::uint32_t>;

  /// It holds whole lists where an instance now has summaries.
  void summarise_lists(const Rule& trigger, Instance::Values& values) const {
    for (const Goal* goal : goals_of(trigger)) {
      if (!world_.solver.summarises(*goal)) continue;
      const auto place = std::ranges::find(trigger.named, goal->a.slot_index());
      if (place == trigger.named.end()) continue;
      Term& list = values[static_cast<std::size_t>(place - trigger.named.begin())];
      if (list.is_ground() && is_whole_list(list))
        list = summary_of(world_.terms, elements_of(list), goal->list_use == Goal::ListUse::summed);
    }
  }

  static Place place_of(Span span) { return {span.file, span.begin}; }
  Place read_place() { return {in_.below(UINT32_MAX), in_.below(UINT32_MAX)}; }

  const RuleSet& read_rule_set() override {
    if (rule_sets_.empty()) {
      for (const Family& family : world_.program.families) rule_sets_[place_of(family.rules->span)] = family.rules;
      for (const auto& [plan, rules] : world_.program.spawnable) rule_sets_[place_of(rules->span)] = rules;
    }
    return *at(rule_sets_, read_place());
  }

  const Rule& read_rule() override {
    const auto [rules, is_new] = rules_.try_emplace(&agent_->rules);
    if (is_new) {
      for (const auto& [id, rule] : agent_->rules.ids().all()) rules->second[place_of(rule->span)] = rule;
    }
    return *at(rules->second, read_place());
  }

  [[nodiscard]] std::uint32_t mark_of(const Slot& slot) const override { return slot.offset; }

  std::uint32_t read_step(const Rule& action) override {
    const std::uint64_t offset = in_.number();
    const auto step = std::ranges::find_if(action.effects, [&](const Effect& effect) {
      return effect.op == Effect::Op::intend && effect.span.begin == offset;
    });
    require(step != action.effects.end());
    return static_cast<std::uint32_t>(step - action.effects.begin()) + 1;
  }

  std::map<Place, const RuleSet*> rule_sets_;
  std::map<const RuleSet*, std::map<Place, const Rule*>> rules_;
};

}  // namespace

void load_format_3(std::string_view snapshot, World& world, Interpreter& interpreter) {
  Format3Loader(snapshot, world, interpreter).load();
}

}  // namespace tropism
