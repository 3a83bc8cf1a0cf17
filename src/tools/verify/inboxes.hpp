// Mail between agents, as the model checker keeps it.
//
// An inbox is one list, but only part of its order counts: that of each sender's mail, and that of exclusive
// conversations among themselves, so that an agent is out of one before it is in the next. Each has one normal form.
#pragma once

#include "engine/runtime/mail.hpp"
#include "tools/verify/interner.hpp"

namespace tropism::verify {

/// A conversation: its initiator's index, and the initiator's number for it.
using Name = std::pair<Id, Id>;

/// The sender of the notice that an exclusive conversation may begin.
constexpr Id arbiter = 0xFFF0;

struct InboxItem : Header {
  Id sender = 0;
  Id initiator = 0;
  /// It comes from the initiator of an exclusive conversation, or from the arbiter.
  bool is_exclusive = false;
  const Protocol* protocol = nullptr;
  /// The conversations that it names, in its content too.
  std::vector<Name> mentions{};

  [[nodiscard]] Name conversation() const { return {initiator, number}; }
};

class Inboxes {
 public:
  Inboxes() { lists_({}); }
  static constexpr Id empty = 0;

  Id intern(InboxItem item);
  const InboxItem& operator[](Id item) const { return items_[item]; }
  [[nodiscard]] Words contents(Id inbox) const { return lists_[inbox]; }

  /// The places of the items that may be read next.
  void find_readable(Id inbox, std::vector<Id>& places) const;
  Id without(Id inbox, Id place);
  /// Also marks it, and the mail in the sender's own inbox that it crosses.
  void send(Id item, Id& senders_inbox, Id receiver, Id& receivers_inbox);
  Id with(Id inbox, Id item);

  [[nodiscard]] std::size_t bytes() const {
    return lists_.bytes() + keys_.bytes() + (items_.size() * 2 * sizeof(InboxItem));
  }

 private:
  [[nodiscard]] bool are_ordered(Id first, Id second) const;
  void insert(std::vector<Id>& inbox, Id item) const;
  Id crossed(Id item);

  Interner keys_;
  std::vector<InboxItem> items_;
  Interner lists_;
  std::vector<Id> room_;
};

}  // namespace tropism::verify
