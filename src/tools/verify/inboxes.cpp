#include "tools/verify/inboxes.hpp"

namespace tropism::verify {

Id Inboxes::intern(InboxItem item) {
  std::vector<Id> key{item.sender,
                      static_cast<Id>(item.kind),
                      (item.opens ? 1U : 0U) | (item.overtaken ? 2U : 0U) | (item.is_exclusive ? 4U : 0U),
                      item.initiator,
                      static_cast<Id>(item.number),
                      item.thread};
  for (const Term term : {Term::address(item.protocol), item.performative, item.content}) append_wide(key, term);
  const auto [id, is_new] = keys_.intern(key);
  if (is_new) items_.push_back(std::move(item));
  return id;
}

bool Inboxes::are_ordered(Id first, Id second) const {
  const InboxItem& left = items_[first];
  const InboxItem& right = items_[second];
  return left.sender == right.sender ||
         (left.is_exclusive && right.is_exclusive && left.conversation() != right.conversation());
}

void Inboxes::find_readable(Id inbox, std::vector<Id>& places) const {
  places.clear();
  const Words items = lists_[inbox];
  for (Id place = 0; place < items.size(); ++place) {
    Id earlier = place;
    while (earlier > 0 && !are_ordered(items[earlier - 1], items[place])) --earlier;
    if (earlier == 0) places.push_back(place);
  }
}

void Inboxes::insert(std::vector<Id>& inbox, Id item) const {
  auto place = inbox.end();
  while (place != inbox.begin() && !are_ordered(*(place - 1), item)) --place;
  while (place != inbox.end() && items_[*place].sender < items_[item].sender) ++place;
  inbox.insert(place, item);
}

Id Inboxes::with(Id inbox, Id item) {
  room_.assign(lists_[inbox].begin(), lists_[inbox].end());
  insert(room_, item);
  return lists_(room_);
}

Id Inboxes::without(Id inbox, Id place) {
  const Words items = lists_[inbox];
  room_.clear();
  for (Id index = 0; index < items.size(); ++index) {
    if (index != place) insert(room_, items[index]);
  }
  return room_.empty() ? empty : lists_(room_);
}

Id Inboxes::crossed(Id item) {
  if (items_[item].overtaken) return item;
  InboxItem marked = items_[item];
  marked.overtaken = true;
  return intern(std::move(marked));
}

/// The runtime finds a crossing by counting messages. Counts would never let a long thread come back to a state.
void Inboxes::send(Id item, Id& senders_inbox, Id receiver, Id& receivers_inbox) {
  if (senders_inbox != empty && items_[item].kind == Mail::Kind::message) {
    bool crosses = false;
    room_.assign(lists_[senders_inbox].begin(), lists_[senders_inbox].end());
    for (Id& waiting : room_) {
      const InboxItem& other = items_[waiting];
      if (other.sender != receiver || other.kind != Mail::Kind::message ||
          other.conversation() != items_[item].conversation())
        continue;
      crosses = true;
      waiting = crossed(waiting);
    }
    if (crosses) {
      senders_inbox = lists_(room_);
      item = crossed(item);
    }
  }
  receivers_inbox = with(receivers_inbox, item);
}

}  // namespace tropism::verify
