#include "outside/cluster/peer.hpp"

#include <boost/endian/arithmetic.hpp>
#include <cstring>

namespace tropism {
namespace {

struct Header {
  boost::endian::little_uint64_t number;
  boost::endian::little_uint64_t ticks;
  boost::endian::little_uint64_t events;
  boost::endian::little_uint64_t checksum;
  boost::endian::little_uint64_t size;
  boost::endian::little_uint64_t offset;
};

/// Small parcels cost memory too.
std::size_t weight_of(const Parcel& parcel) { return sizeof(Parcel) + parcel.bytes.size(); }

}  // namespace

std::vector<std::string> frames_of(const Parcel& parcel, std::size_t most_bytes) {
  const std::size_t room = std::max(most_bytes, sizeof(Header) + 1) - sizeof(Header);
  Header header{parcel.number, parcel.ticks, parcel.events, parcel.checksum(), parcel.bytes.size(), 0};
  std::vector<std::string> frames;
  for (; header.offset < header.size; header.offset += room)
    frames.emplace_back(reinterpret_cast<const char*>(&header), sizeof header)
        .append(parcel.bytes, header.offset, room);
  return frames;
}

Peer::Peer(std::uint32_t self, std::uint32_t place, const Channel& channel)
    : self_(self),
      place_(place),
      delivered_(channel.delivered),
      received_(channel.taken),
      received_sum_(channel.taken_sum) {}

bool Peer::hear(std::shared_ptr<const NodeStatus> status, const Channel& committed) {
  const Channel& theirs = status->channels[self_];
  if (theirs.delivered > committed.taken || theirs.taken > committed.sent) return false;
  if (theirs.taken > delivered_ && outbox_.at(theirs.taken - delivered_ - 1)->checksum() != theirs.taken_sum)
    return false;
  for (; delivered_ < theirs.taken; ++delivered_) {
    const std::size_t weight = weight_of(*outbox_.front());
    outbox_.pop_front();
    waiting_bytes_ -= weight;
    if (flying_ == 0) continue;
    --flying_;
    flying_bytes_ -= weight;
  }
  if (status_ && status_->session != status->session) flying_ = flying_bytes_ = 0;
  status_ = std::move(status);
  return true;
}

bool Peer::is_present(Instant now) const {
  return heard_at && now - *heard_at < longest_silence && !status_->is_leaving;
}

void Peer::start_again(Instant now) {
  flying_ = flying_bytes_ = 0;
  progress_at_ = now;
}

void Peer::add(std::shared_ptr<const Parcel> parcel) {
  waiting_bytes_ += weight_of(*parcel);
  outbox_.push_back(std::move(parcel));
}

std::vector<std::shared_ptr<const Parcel>> Peer::take_due() {
  std::vector<std::shared_ptr<const Parcel>> due;
  // Until it has committed who this node is, it would not listen.
  if (!status_ || status_->channels[self_].identity == 0) return due;
  for (; flying_ < outbox_.size() && flying_bytes_ < window; ++flying_)
    flying_bytes_ += weight_of(*due.emplace_back(outbox_[flying_]));
  return due;
}

bool Peer::receive(std::string_view frame, Instant now) {
  Header header{};
  if (frame.size() <= sizeof header) return false;
  std::memcpy(&header, frame.data(), sizeof header);
  if (header.number != received_ + 1 || (header.offset != 0 && header.offset != partial_.size())) return false;
  partial_.resize(header.offset);
  partial_ += frame.substr(sizeof header);
  progress_at_ = now;
  patience_ = usual_patience;
  if (partial_.size() < header.size) return false;
  Parcel parcel{place_, header.number, received_sum_, header.ticks, header.events, std::exchange(partial_, {})};
  // The sum covers all earlier parcels too, so one from a copy of the sender's database fails it.
  if (parcel.checksum() != header.checksum) return false;
  ++received_;
  received_sum_ = header.checksum;
  inbox.push_back(std::move(parcel));
  return true;
}

bool Peer::is_overdue(Instant now) {
  const bool is_owed =
      is_present(now) && status_->channels[self_].sent > received_ && status_->channels[self_].delivered == received_;
  if (!is_owed) progress_at_ = now;
  if (now - progress_at_ <= patience_) return false;
  // On a slow link they may be queued behind copies, and each new start adds to those.
  patience_ *= 2;
  return true;
}

}  // namespace tropism
