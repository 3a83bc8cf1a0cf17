#include "tools/verify/memories.hpp"

#include <ranges>
#include <set>

namespace tropism::verify {
namespace {

bool is_tied(const Instance& instance) { return instance.desire || instance.conversation != 0; }

Instance::Values values_of(Words instance) {
  Instance::Values values;
  for (std::size_t at = 1; at < instance.size(); at += 2) values.push_back(wide_at<Term>(instance, at));
  return values;
}

}  // namespace

Id Memories::cell(Id previous, Term belief) {
  std::vector<Id> key{previous};
  append_wide(key, belief);
  const auto [id, is_new] = cell_ids_.intern(key);
  if (is_new) {
    const Cell before = previous == none ? Cell{none, 0, none, {}} : cells_[previous];
    cells_.push_back({previous, before.length + 1, naming_.has_name(belief) ? id : before.named, belief});
  }
  return id;
}

std::vector<Term> Memories::named_in(Words memory) const {
  std::vector<Term> terms;
  sets_.compare(Sets::empty, memory[1], [&](Id instance, bool /*is_member*/) {
    std::ranges::copy(values_of(instances_[instance]), std::back_inserter(terms));
  });
  for (Id at : memory.subspan(instance_sets)) {
    for (; at != none && (at = cells_[at].named) != none; at = cells_[at].previous) terms.push_back(cells_[at].belief);
  }
  return terms;
}

Resident::Resident(Memories& memories, Agent& agent) : memories_(memories), agent_(agent) {
  if (agent.agenda) agent.agenda->observer = this;
}

void Resident::made(Instance& instance) {
  if (is_tied(instance)) tied_.push_back(&instance);
}

void Resident::forgotten(Instance& instance) {
  if (is_tied(instance)) std::erase(tied_, &instance);
  if (instance.fired) note(instance, false);
}

void Resident::note(const Instance& instance, bool has_fired) {
  if (is_tied(instance)) return;
  std::vector<Id> key{instance.trigger};
  bool has_name = false;
  for (const Term value : instance.values) {
    append_wide(key, value);
    has_name = has_name || memories_.naming_.has_name(value);
  }
  Id& set = fired_.at(has_name ? 1 : 0);
  set = memories_.sets_.put(set, memories_.instances_(key), has_fired);
}

Resident::Shelf& Resident::list_for(Term belief) {
  if (memories_.keeps_order_) return lists_.begin()->second;
  const Relation& relation = agent_.facts.relation(Space::belief, belief.functor());
  return lists_.try_emplace(relation.functor->hash, Shelf{&relation.facts}).first->second;
}

void Resident::find_lists() {
  if (memories_.keeps_order_) {
    lists_.try_emplace(0, Shelf{&std::as_const(agent_.facts).whole(Space::belief)});
    return;
  }
  agent_.facts.for_each_relation([&](const Relation& relation) {
    if (relation.space == Space::belief && relation.facts.size > 0)
      lists_.try_emplace(relation.functor->hash, Shelf{&relation.facts});
  });
}

std::vector<Fact*> Resident::newer(Shelf& list) {
  std::vector<Fact*> facts;
  std::size_t place = list.facts->size;
  for (const Link* link = list.facts->first; place > 0; --place) {
    link = link->previous;
    if (link->fact->rank == place && place <= list.cells.size()) break;
    facts.push_back(link->fact);
  }
  list.cells.resize(place);
  std::ranges::reverse(facts);
  return facts;
}

void Resident::append_memory(std::vector<Id>& words) {
  words.insert(words.end(), fired_.begin(), fired_.end());
  find_lists();
  for (auto& [hash, list] : lists_) {
    const std::vector<Fact*> facts = newer(list);
    Id last = list.cells.empty() ? none : list.cells.back();
    for (const Fact* fact : facts) last = memories_.cell(last, fact->term);
    if (last != none) words.push_back(last);
  }
}

void Resident::recall_beliefs(Shelf& list, Id last) {
  const std::vector<Memories::Cell>& cells = memories_.cells_;
  newer(list);
  const auto stands = [&](Id cell) {
    return cells[cell].length <= list.cells.size() && list.cells[cells[cell].length - 1] == cell;
  };
  std::vector<Id> missing;
  for (; last != none && !stands(last); last = cells[last].previous) missing.push_back(last);
  list.cells.resize(last == none ? 0 : cells[last].length);
  while (list.facts->size > list.cells.size()) agent_.facts.remove(*list.facts->first->previous->fact);
  for (const Id cell : std::views::reverse(missing)) {
    agent_.facts.add(Space::belief, cells[cell].belief, cells[cell].length);
    list.cells.push_back(cell);
  }
}

void Resident::recall_instances(Words sets) {
  Agenda& agenda = *agent_.agenda;
  // The desires and messages that these rest on have gone, and will come back with other ages.
  std::set<std::uint32_t> triggers;
  for (const Instance* instance : tied_) triggers.insert(instance->trigger);
  for (const std::uint32_t trigger : triggers) agenda.restart(trigger);
  for (Instance* instance : tied_) {
    instance->unlink();
    instance->fired = false;
    instance->newest_message = instance->fired_for = 0;
  }
  for (std::size_t index = 0; index < fired_.size(); ++index) {
    memories_.sets_.compare(std::exchange(fired_.at(index), sets[index]), sets[index], [&](Id id, bool has_fired) {
      const Words words = memories_.instances_[id];
      Instance& instance = agenda.instance(words.front(), values_of(words), nullptr, 0);
      instance.fired = has_fired;
      instance.unlink();
      instance.holds() ? agenda.note_holding(instance) : agenda.note_lapsed(instance);
    });
  }
}

std::uint64_t Resident::recall(Words memory) {
  if (agent_.agenda) recall_instances(memory);
  find_lists();
  std::map<const Shelf*, Id> wanted;
  for (const Id last : memory.subspan(Memories::instance_sets)) wanted[&list_for(memories_.cells_[last].belief)] = last;
  std::uint64_t age = 0;
  for (auto& [hash, list] : lists_) {
    const auto last = wanted.find(&list);
    recall_beliefs(list, last == wanted.end() ? none : last->second);
    age = std::max<std::uint64_t>(age, list.cells.size());
  }
  return age;
}

}  // namespace tropism::verify
