// Reads what save.cpp wrote, and checks that it fits the program. Throws SnapshotError.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/mind/agenda.hpp"
#include "engine/runtime/interpreter.hpp"
#include "engine/runtime/state_walk.hpp"

namespace tropism {

class Loader {
 public:
  Loader(std::string_view bytes, World& world, Interpreter& interpreter)
      : in_(bytes, world.terms), world_(world), interpreter_(interpreter) {}
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;
  virtual ~Loader() = default;

  void load();
  /// A part; see part.hpp.
  void load(Agent& agent);

  // What `walk` calls.
  void numbers(auto&... values) { (number(values), ...); }
  /// The run goes on with these, so they must not wrap.
  void counters(auto&... values) { ((values = static_cast<std::uint64_t>(time())), ...); }
  void flags(auto&... values) { ((values = in_.flag()), ...); }
  template <class Choice>
  void choice(Choice& value, Choice last) {
    value = static_cast<Choice>(in_.below(static_cast<unsigned>(last) + 1));
  }
  void act_kind(ActKind& kind, std::uint32_t& results, std::uint32_t& ticket);
  static void lookout(const Lookout* /*lookout*/) {}
  void errands(Errands& errands);
  void opening(bool& opens, bool& answers, bool& was_feasible);
  void postscript(Postscript& postscript, bool& overtaken) { postscript = read_postscript(in_, overtaken); }
  static void require(bool is_sound) { Unpacker::require(is_sound); }
  void ground(Term& term) { term = in_.ground(); }
  void atom(Term& term) { require((term = in_.ground()).kind() == Kind::atom); }
  static void cached(Term /*term*/) {}
  void agent(Agent*& agent);
  /// One of the agent's own, or none.
  void protocol(const Protocol*& protocol);
  void protocol(const Protocol*& protocol, const Agent* speaker);
  void intention(auto& intention) {
    if (const std::uint64_t id = in_.number()) intention = at(intentions_, id);
  }
  void list(auto& records) {
    repeat([&] { walk(*this, records.emplace_back()); });
  }
  void optional(std::unique_ptr<Pause>& pause) {
    if (in_.flag()) walk(*this, *(pause = std::make_unique<Pause>()));
  }
  void standing(Standing& standing, const Protocol& protocol);
  void timer(std::unique_ptr<Timer>& timer);
  void pursuit(Ref<Pursuit>& pursuit);
  void conversation(Ref<Conversation>& conversation);
  void reactions(Ref<Conversation>& first, Ref<Reaction>& outer);
  void threads(Conversation& conversation, ThinVector<Thread>& threads);
  void history(Conversation& conversation, ThinVector<Fact*>& messages);
  void live_conversations(KeyMap<Conversation*>& conversations, Portion portion);
  void rule(const Rule*& rule, ThinVector<Term>& frame);
  void step(const Rule& rule, std::uint32_t& next_effect, ThinVector<PendingBinding>& pending);
  void beliefs(Facts& facts);
  void percepts(Facts& facts);
  void desires(Facts& facts);
  void intentions(List<Intention, Intention>& running, List<Intention, Intention>& queue);
  virtual void instances(Agenda* agenda);
  void mailbox(Mailbox& mailbox);

 protected:
  // How the parts of the program are named.
  virtual const RuleSet& read_rule_set();
  virtual const Rule& read_rule();
  [[nodiscard]] virtual std::uint32_t mark_of(const Slot& slot) const { return slot.namesakes; }
  /// The effect after the step that an action waits for.
  virtual std::uint32_t read_step(const Rule& action);

  /// Reads the rest of an instance that has fired.
  void add_instance(std::uint32_t trigger, const Instance::Values& values);
  void repeat(auto read) {
    for (std::uint32_t left = in_.count(); left > 0; --left) read();
  }
  template <class Map>
  static Map::mapped_type at(const Map& map, const Map::key_type& key) {
    const auto found = map.find(key);
    require(found != map.end());
    return found->second;
  }

  Unpacker in_;
  World& world_;
  Agent* agent_ = nullptr;

 private:
  void number(std::uint64_t& value) { value = in_.number(); }
  void number(std::uint32_t& value) { value = in_.below(UINT32_MAX); }
  std::int64_t time();
  const Rule& rule_named(Term id);
  std::uint32_t trigger_named(Term id);
  std::uint32_t read_slot(const Rule& rule, Term name, std::size_t limit);
  void read_frame(const Rule& rule, ThinVector<Term>& frame, std::size_t size);
  void whole(Agent& agent);
  static bool is_running_action(const Intention& made);
  void require_sound(const Intention& made) const;
  void enlist(Ref<Intention> intention);
  void section();
  void claim();
  void link_up();

  Interpreter& interpreter_;
  std::vector<Ref<Conversation>> conversations_;
  std::vector<Conversation*> live_;
  boost::unordered_flat_map<std::uint64_t, Desire*> desires_;
  boost::unordered_flat_map<std::uint64_t, Intention*> intentions_;
  boost::unordered_flat_map<std::uint64_t, const RuleSet*> families_;
  boost::unordered_flat_map<std::pair<const RuleSet*, const Symbol*>, std::uint32_t> triggers_;
  std::vector<Timer*> timers_;
  std::vector<Intention*> held_;
};

/// Snapshots of format 3 name the parts of the program by their places in the source.
void load_format_3(std::string_view snapshot, World& world, Interpreter& interpreter);

}  // namespace tropism
