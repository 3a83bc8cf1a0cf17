// The threads in which parties take turns, and the debts that each holds. There the protocol says what answers a
// directive and what keeps a promise, whatever the contents are.
//
// Only messages are seen, in the order sent, so that a run and an audit of it agree. A timeout is noticed when a
// message fits only after it, and a crossing when a message fits only where its sender last had the turn.
#pragma once

#include <unordered_map>

#include "engine/logic/stores.hpp"
#include "language/term/bindings.hpp"

namespace tropism {

class Commitments;

struct Dealing {
  struct Debt {
    CommitmentStore* store;
    Commitment::Id id;
    Bond bond;
  };
  /// They fall due together.
  struct Debts {
    std::vector<Debt> all;
    bool is_due = false;
  };
  struct Side {
    Term agent;
    Debts directives{};
    Debts promises{};
  };

  Side& side(Role role) { return sides.at(static_cast<std::size_t>(role)); }
  [[nodiscard]] std::array<Debts*, 4> debts() {
    return {&sides[0].directives, &sides[0].promises, &sides[1].directives, &sides[1].promises};
  }

  std::uint64_t key = 0;
  /// The initiator's.
  const Language* language = nullptr;
  const Protocol* protocol = nullptr;
  Standing standing;
  /// Where the party that lost the turn without using it may still stand.
  Standing overtaken{};
  std::array<Side, 2> sides;
  /// No promise is due until a party has claimed this.
  Term condition{};

  // Only an implied dealing has these: one that names no protocol, and is followed by the one that its act opens.
  std::uint64_t serial = 0;
  std::uint64_t dialogue = 0;
  Term topic{};
};

class Dealings {
 public:
  using Id = Commitment::Id;

  /// Where a move goes.
  struct Step {
    /// Null if it belongs to none.
    Dealing* dealing = nullptr;
    Role role = Role::initiator;
    /// `to` has no state if the move does not fit.
    Standing from{};
    Standing to{};
    bool is_crossing = false;
    /// A protocol with turns governs it, though perhaps in a thread that is over.
    bool is_ruled = false;
    /// The protocol has the sender say how things stand.
    bool is_news = false;
    /// The sender owed something here, or is feeding its peer.
    bool is_called_for = false;

    [[nodiscard]] bool moves_on() const { return to.state != nullptr && to.state != from.state; }
  };
  /// What a move has said, as far as its thread cares.
  struct Said {
    const Performative& act;
    /// Null for a retraction or an expressive. A claim has its id.
    const Commitment* made;
    bool is_consistent;
  };

  Dealings(Stores& stores, Bindings& bindings) : stores_(stores), bindings_(bindings), terms_(bindings.terms()) {}

  /// The one that the act is followed through when it names none. Null if there is none.
  static const Protocol* implied_protocol(const Language& language, const Performative& act);

  Step locate(const DialogueMove& move, const Performative& act);
  /// Settles what the move settles, and moves the thread on. False if the debt that it makes is left to its content.
  bool take(const Step& step, const Said& said, bool is_needless);
  /// Lets the promises fall due whose condition this claim meets.
  void hear(const Commitment& claim);
  /// An implied dealing is not settled by what is said to a third party. False, with nothing done, unless the debt is
  /// owed to one in such a dealing.
  bool settle_only_with_hearer(CommitmentStore& store, Id debt, const Commitment& claim);
  /// The debtor, or with no term both parties, owe nothing more in a thread that has broken.
  void break_off(std::uint64_t thread, Term debtor);
  /// A debt of each has been taken from its store.
  void prune(const std::vector<std::uint64_t>& keys);

  /// Those that may change even when their threads can have no more messages.
  [[nodiscard]] std::vector<std::uint64_t> waiting() const;
  void mark() const;

 private:
  friend class Commitments;
  using Debts = Dealing::Debts;
  using Change = Stores::Change;

  // dealings.cpp
  Dealing* find(std::uint64_t key);
  Dealing& add(Dealing dealing);
  Dealing& open(const DialogueMove& move, const Performative& act, const Protocol& protocol, std::uint64_t key);
  void close(Dealing& dealing);
  Step step_in(Dealing& dealing, Role role, const DialogueMove& move);
  void meet_condition(Dealing& dealing);

  // dealing_debts.cpp
  void settle_own(const Step& step, const Said& said);
  void settle_peers(const Step& step, const Said& said);
  bool add_debt(const Step& step, const Commitment& made, bool is_needless);
  void review(Dealing& dealing, Role role);
  void set_due(Debts& debts, bool is_due);
  void release(Debts& debts, Change why = Change::released, Id claim = 0);
  void leave_to_content(const Dealing::Debt& debt);

  // implied_dealings.cpp
  static std::array<std::uint64_t, 2> groups_of(Term one, Term another, std::uint64_t dialogue);
  Step continued(const DialogueMove& move, const Performative& act);
  Step implied(const DialogueMove& move, const Performative& act);

  Stores& stores_;
  Bindings& bindings_;
  Terms& terms_;
  std::unordered_map<std::uint64_t, Dealing> all_;
  /// The implied ones by their serials, for each pair of agents and for each dialogue.
  boost::unordered_flat_map<std::uint64_t, std::map<std::uint64_t, Dealing*>> groups_;
  std::uint64_t last_serial_ = 0;
};

}  // namespace tropism
