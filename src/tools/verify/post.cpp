#include "tools/verify/post.hpp"

namespace tropism::verify {

Id Post::intern(Parcel parcel) {
  std::vector<Id> key{parcel.sender,
                      static_cast<Id>(parcel.kind),
                      (parcel.opens ? 1U : 0U) | (parcel.overtaken ? 2U : 0U) | (parcel.is_exclusive ? 4U : 0U),
                      parcel.conversation.first,
                      parcel.conversation.second,
                      parcel.thread};
  for (const Term term : {Term::address(parcel.protocol), parcel.performative, parcel.content}) append_wide(key, term);
  const auto [id, is_new] = keys_.intern(key);
  if (is_new) parcels_.push_back(std::move(parcel));
  return id;
}

bool Post::are_ordered(Id first, Id second) const {
  const Parcel& left = parcels_[first];
  const Parcel& right = parcels_[second];
  return left.sender == right.sender ||
         (left.is_exclusive && right.is_exclusive && left.conversation != right.conversation);
}

void Post::find_readable(Id inbox, std::vector<Id>& places) const {
  places.clear();
  const Words parcels = inboxes_[inbox];
  for (Id place = 0; place < parcels.size(); ++place) {
    Id earlier = place;
    while (earlier > 0 && !are_ordered(parcels[earlier - 1], parcels[place])) --earlier;
    if (earlier == 0) places.push_back(place);
  }
}

void Post::insert(std::vector<Id>& inbox, Id parcel) const {
  auto place = inbox.end();
  while (place != inbox.begin() && !are_ordered(*(place - 1), parcel)) --place;
  while (place != inbox.end() && parcels_[*place].sender < parcels_[parcel].sender) ++place;
  inbox.insert(place, parcel);
}

Id Post::with(Id inbox, Id parcel) {
  room_.assign(inboxes_[inbox].begin(), inboxes_[inbox].end());
  insert(room_, parcel);
  return inboxes_(room_);
}

Id Post::without(Id inbox, Id place) {
  const Words parcels = inboxes_[inbox];
  room_.clear();
  for (Id index = 0; index < parcels.size(); ++index) {
    if (index != place) insert(room_, parcels[index]);
  }
  return room_.empty() ? empty : inboxes_(room_);
}

Id Post::crossed(Id parcel) {
  if (parcels_[parcel].overtaken) return parcel;
  Parcel marked = parcels_[parcel];
  marked.overtaken = true;
  return intern(std::move(marked));
}

/// The runtime finds a crossing by counting messages. Counts would never let a long thread come back to a state.
void Post::send(Id parcel, Id& senders_inbox, Id receiver, Id& receivers_inbox) {
  if (senders_inbox != empty && parcels_[parcel].kind == Mail::Kind::message) {
    bool crosses = false;
    room_.assign(inboxes_[senders_inbox].begin(), inboxes_[senders_inbox].end());
    for (Id& waiting : room_) {
      const Parcel& other = parcels_[waiting];
      if (other.sender != receiver || other.kind != Mail::Kind::message ||
          other.conversation != parcels_[parcel].conversation)
        continue;
      crosses = true;
      waiting = crossed(waiting);
    }
    if (crosses) {
      senders_inbox = inboxes_(room_);
      parcel = crossed(parcel);
    }
  }
  receivers_inbox = with(receivers_inbox, parcel);
}

}  // namespace tropism::verify
