// An agent communication language as Pitt's ⟨Perf, Prot, reply⟩. The reply function is the arcs of the protocols;
// `no_protocol` is a protocol like the others, made from the `reply` lines.
#pragma once

#include <array>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "language/term/term.hpp"

namespace tropism {

enum class Role : std::uint8_t { initiator, participant };

constexpr Role other(Role role) { return role == Role::initiator ? Role::participant : Role::initiator; }
constexpr std::string_view name_of(Role role) { return role == Role::initiator ? "initiator" : "participant"; }

enum class Outcome : std::uint8_t { none, success, failure };

struct State;

/// Its terms are patterns over one frame.
struct Arc {
  Role role = Role::initiator;
  Term performative;  // none on an `after` arc
  Term source;
  Term content;  // the delay of an `after` arc
  Term test;     // may be none
  Term target;
  const State* next = nullptr;
  std::uint32_t slots = 0;
  /// The act and its test as written, for refusals.
  std::string text;
  /// Its number among the lines of its protocol's source. The copies of an `any` arc share one.
  std::uint32_t line = 0;
  /// An `any` arc beside others: nobody waits for it, and a side that is waiting has no cause to take it.
  bool is_way_out = false;
};

struct State {
  Term name;
  std::vector<Arc> arcs;
  std::vector<Arc> timeouts;
  /// A state that has an outcome and also arcs may be stayed in: nobody owes a reply there.
  Outcome outcome = Outcome::none;
  /// Under `no_protocol`, each performative is two states, one for each party that may have said it.
  Role speaker = Role::initiator;
  bool ended = false;

  /// The role may speak in the protocol's normal course, and a thread cannot be left here.
  [[nodiscard]] bool gives_turn(Role role) const;
};

/// Where one side of a thread stands.
struct Standing {
  const State* state = nullptr;
  Term term;
};

struct Protocol {
  Term name;
  bool is_no_protocol = false;
  /// An agent takes part in one conversation of such protocols at a time.
  bool exclusive = false;
  /// `start`, `broken`, then the rest.
  std::deque<State> states;

  [[nodiscard]] Standing start() const { return {&states.front(), states.front().name}; }
  [[nodiscard]] Standing broken() const { return {&states[1], states[1].name}; }
  [[nodiscard]] bool opens_with(Term performative) const;
  /// Whether the performative opens the protocol and has no other use in it.
  [[nodiscard]] bool only_opens_with(Term performative) const;
  [[nodiscard]] bool lets(Role role, Term performative) const;
};

/// What an act does to commitments, beyond what its category says.
enum class Reading : std::uint8_t {
  plain,
  retraction,
  challenge,
  refusal,
  denial,
  question,
  conditional,
  optional,
  news,
  strict
};
constexpr std::array<std::string_view, 10> reading_names{"plain",    "retraction",  "challenge", "refusal", "denial",
                                                         "question", "conditional", "optional",  "news",    "strict"};

struct Performative {
  Term name;
  std::string category;
  Reading reading = Reading::plain;
  /// What a commitment of this act costs while it is broken. It may be infinite.
  double penalty = 1;
};

struct Language {
  std::vector<Performative> performatives;
  /// `no_protocol` first.
  std::vector<const Protocol*> protocols;
  double repetition_penalty = 0;

  [[nodiscard]] bool has_performative(std::string_view name) const;
  [[nodiscard]] const Performative* performative(Term name) const;
  [[nodiscard]] const Protocol* protocol(Term name) const;
  [[nodiscard]] const Protocol& no_protocol() const { return *protocols.front(); }
};

}  // namespace tropism
