#include "store/encoder.hpp"

#include <boost/endian/conversion.hpp>
#include <utility>

#include "record/conversation_id.hpp"
#include "record/json_text.hpp"

namespace tropism {
namespace {

/// A query on one conversation unpacks each block that holds it, at about 25 MB a second.
constexpr std::size_t block_bytes = std::size_t{32} << 10U;
constexpr unsigned filter_probes = 4;
constexpr std::size_t filter_bytes_each = 2;

constexpr std::size_t sum_bytes = 8;

std::string checksum_of_bits(std::string_view bits) {
  std::string sum(sum_bytes, '\0');
  boost::endian::store_little_u64(reinterpret_cast<unsigned char*>(sum.data()), hash_text(bits));
  return sum;
}

template <class Visit>
void for_each_bit(std::uint64_t hash, std::size_t bytes, Visit visit) {
  for (unsigned probe = 0; probe < filter_probes; ++probe, hash = mix(hash, 0)) {
    const std::uint64_t bit = ((hash >> 32U) * bytes * 8) >> 32U;
    visit(bit / 8, static_cast<unsigned char>(1U << (bit % 8)));
  }
}

void append_texts(Appender& out, std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) append_json_string(out << ',', text);
  out << ']';
}

/// The initiator's number for a conversation; negative unless the initiator is `first`, the party that a row names
/// first.
void append_number_of(Appender& out, std::string_view conversation, std::string_view first) {
  const auto [initiator, number] = ConversationId::split(conversation);
  if (initiator != first) out << '-';
  out << number;
}

}  // namespace

std::uint64_t Block::checksum(std::string_view its_events) const {
  return mix(mix(mix(hash_text(its_events), first_event), first_seq), last_seq);
}

bool may_hold(std::string_view filter, std::string_view conversation) {
  // A damaged filter must not hide a conversation.
  if (filter.size() < sum_bytes ||
      filter.substr(filter.size() - sum_bytes) != checksum_of_bits(filter.substr(0, filter.size() - sum_bytes)))
    return true;
  filter.remove_suffix(sum_bytes);
  if (filter.empty()) return false;
  bool all = true;
  for_each_bit(hash_text(conversation), filter.size(), [&](std::size_t byte, unsigned char bit) {
    all = all && (static_cast<unsigned char>(filter[byte]) & bit) != 0;
  });
  return all;
}

Mentions& Batch::gather_mentions() {
  if (mentions) return *mentions;
  Mentions& gathered = mentions.emplace();
  for (const Block& block : blocks) gathered.add(block.first_event, block.conversations);
  for (const SideBlock& block : ended_sides) gathered.add(block.position, block.conversations);
  gathered.sort();
  return gathered;
}

Encoder::Encoder(Words words, std::uint64_t events) : words_(std::move(words)), events_(events) {
  for (std::uint32_t position = 0; position < words_.size(); ++position)
    positions_.insert(hash_text(words_[position]), position);
}

std::uint32_t Encoder::position_of(std::string_view word) const {
  const std::uint32_t* position = positions_.find(hash_text(word));
  if (position == nullptr) throw std::logic_error("a word that the program does not have");
  return *position;
}

void Encoder::add(const Event& event) {
  if (block_.events.empty()) {
    block_.first_event = events_;
    block_.first_seq = event.seq;
  }
  ++events_;
  block_.last_seq = event.seq;
  block_.last_time = event.time;
  block_.events += block_.events.empty() ? '[' : ',';
  append_event(event);
  if (event.kind == EventKind::sent) {
    block_.conversations.add(event.conversation);
  } else {
    ++block_.others;
  }
  if (!event.conversation.empty()) {
    const std::uint64_t hash = hash_text(event.conversation);
    if (conversations_.empty() || conversations_.back() != hash) conversations_.push_back(hash);
  }
  if (block_.events.size() >= block_bytes) end_block();
}

void Encoder::append_event(const Event& event) {
  Appender out(block_.events);
  out << '[';
  if (event.kind != EventKind::sent) out << '"' << name_of(event.kind) << "\",";
  (out.number(event.seq - block_.first_seq) << ',').number(event.time);
  if (event.kind != EventKind::sent) {
    return append_texts(out, {event.agent, event.conversation, event.sender, event.receiver, event.performative,
                              event.content, event.state, event.text});
  }
  append_number_of(out << ',', event.conversation, event.sender);
  (out << ',').number(position_of(event.protocol));
  (out << ',').number(position_of(event.performative));
  append_texts(out, {event.sender, event.receiver, event.content, event.state});
}

void Encoder::append_side(std::string& text, const Side& side) const {
  Appender out(text);
  append_number_of(out << '[', side.conversation, side.agent);
  (out << ',').number(side.local_id);
  (out << ',').number(position_of(side.protocol));
  (out << ',').number(static_cast<int>(side.status));
  append_texts(out, {side.agent, side.peer, side.state});
}

void Encoder::add(const Side& side) {
  if (side.status == Status::open || side.known)
    batch_.open_sides.push_back({side.agent_number, side.local_id, side.thread, {}, {}});
  if (side.status == Status::open) {
    // Written elsewhere first, so that it does not keep the appender's spare room.
    side_.clear();
    append_side(side_, side);
    batch_.open_sides.back().side = side_;
    batch_.open_sides.back().conversation = side.conversation;
    return;
  }
  if (sides_.sides.empty()) sides_.position = events_;
  sides_.sides += sides_.sides.empty() ? '[' : ',';
  append_side(sides_.sides, side);
  sides_.conversations.add(side.conversation);
  if (sides_.sides.size() >= block_bytes) end_sides();
}

void Encoder::end_block() {
  if (block_.events.empty()) return;
  block_.events += ']';
  block_.filter.assign(filter_bytes_each * conversations_.size(), '\0');
  for (const std::uint64_t hash : conversations_) {
    for_each_bit(hash, block_.filter.size(), [&](std::size_t byte, unsigned char bit) {
      block_.filter[byte] = static_cast<char>(static_cast<unsigned char>(block_.filter[byte]) | bit);
    });
  }
  block_.filter += checksum_of_bits(block_.filter);
  conversations_.clear();
  ended_bytes_ += block_.events.size();
  batch_.blocks.push_back(std::exchange(block_, {}));
  block_.events.reserve(batch_.blocks.back().events.size() + 1024);
}

void Encoder::end_sides() {
  if (sides_.sides.empty()) return;
  sides_.sides += ']';
  ended_bytes_ += sides_.sides.size();
  batch_.ended_sides.push_back(std::exchange(sides_, {}));
  sides_.sides.reserve(batch_.ended_sides.back().sides.size() + 1024);
}

Batch Encoder::take() {
  end_block();
  end_sides();
  ended_bytes_ = 0;
  return std::exchange(batch_, {});
}

}  // namespace tropism
