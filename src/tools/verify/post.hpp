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

struct Parcel {
  Id sender = 0;
  Mail::Kind kind = Mail::Kind::message;
  bool opens = false;
  bool overtaken = false;
  /// It comes from the initiator of an exclusive conversation, or from the arbiter.
  bool is_exclusive = false;
  Name conversation;
  Id thread = 0;
  const Protocol* protocol = nullptr;
  Term performative{};
  Term content{};
  /// The conversations that it names, in its content too.
  std::vector<Name> mentions{};
};

class Post {
 public:
  Post() { inboxes_({}); }
  static constexpr Id empty = 0;

  Id intern(Parcel parcel);
  const Parcel& operator[](Id parcel) const { return parcels_[parcel]; }
  [[nodiscard]] Words contents(Id inbox) const { return inboxes_[inbox]; }

  /// The places of the parcels that may be read next.
  void find_readable(Id inbox, std::vector<Id>& places) const;
  Id without(Id inbox, Id place);
  /// Also marks it, and the mail in the sender's own inbox that it crosses.
  void send(Id parcel, Id& senders_inbox, Id receiver, Id& receivers_inbox);
  Id with(Id inbox, Id parcel);

  [[nodiscard]] std::size_t bytes() const {
    return inboxes_.bytes() + keys_.bytes() + (parcels_.size() * 2 * sizeof(Parcel));
  }

 private:
  [[nodiscard]] bool are_ordered(Id first, Id second) const;
  void insert(std::vector<Id>& inbox, Id parcel) const;
  Id crossed(Id parcel);

  Interner keys_;
  std::vector<Parcel> parcels_;
  Interner inboxes_;
  std::vector<Id> room_;
};

}  // namespace tropism::verify
