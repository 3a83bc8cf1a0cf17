#include "tools/audit/links.hpp"
#include "record/conversation_id.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace tropism::audit {

/// Reads the receiver's inbox, and then what the sender's outbox still has for it, in step with the sender's messages.
class LinkAuditor::Link {
 public:
  Link(const NodeRuns& runs, std::uint32_t from, std::uint32_t to, ParcelReader& parcels)
      : tally{from, to},
        sender_(runs.nodes()[from]),
        receiver_(runs.nodes()[to]),
        parcels_(parcels),
        inbox_(StoredParcels::taken(receiver_.archive->database(), from)),
        outbox_(StoredParcels::sealed(sender_.archive->database(), to, receiver_.channels[from].taken)),
        is_receiver_behind_(!receiver_.has_finished() &&
                            receiver_.channels[from].taken < sender_.channels[to].delivered),
        may_be_pruned_(receiver_.is_pruned()) {}

  /// Whether it is known to open a thread.
  bool check(const Event& sent, std::uint64_t seq) {
    const Carried* head = peek();
    for (; head != nullptr && head->seq < seq; head = peek()) pass_over(*head);
    if (head == nullptr || head->seq > seq) {
      count_missing(seq, head == nullptr);
      return false;
    }
    ++next_;
    may_be_pruned_ = false;
    Event carried = head->event();
    std::tie(carried.seq, carried.time, carried.state) = std::tie(sent.seq, sent.time, sent.state);
    if (carried != sent) {
      count(LinkTally::altered, seq);
    } else if (source_ == &inbox_) {
      count(LinkTally::taken, seq);
    } else {
      count(receiver_.has_finished() ? LinkTally::lost : LinkTally::under_way, seq);
    }
    return head->opens;
  }

  void finish() {
    while (const Carried* head = peek()) pass_over(*head);
  }

  LinkTally tally;

 private:
  /// Of more lost ones than this, one that turns up after all counts as doubled too.
  static constexpr std::size_t most_missing = 100'000;

  const Carried* peek() {
    while (next_ == messages_.size()) {
      if (source_ == nullptr) return nullptr;
      if (const std::optional<std::string_view> parcel = source_->next()) {
        Archive& holder = *(source_ == &inbox_ ? receiver_ : sender_).archive;
        messages_ = parcels_.messages_in(*parcel, holder.database());
        next_ = 0;
      } else {
        source_ = source_ == &inbox_ && !is_receiver_behind_ ? &outbox_ : nullptr;
      }
    }
    return &messages_[next_];
  }

  void count(LinkTally::Fate fate, std::uint64_t seq) {
    ++tally.counts.at(fate);
    if (fate >= LinkTally::lost && tally.first_fault == 0) tally.first_fault = seq;
  }

  void count_missing(std::uint64_t seq, bool is_past_the_end) {
    if (may_be_pruned_) return count(LinkTally::unchecked, seq);
    if (is_past_the_end && is_receiver_behind_) return count(LinkTally::under_way, seq);
    count(LinkTally::lost, seq);
    if (missing_.size() < most_missing) missing_.insert(seq);
  }

  /// One that the sender's transcript does not have at this place.
  void pass_over(const Carried& message) {
    ++next_;
    may_be_pruned_ = false;
    const bool is_pruned = message.seq <= sender_.archive->horizon().messages;
    const bool is_ahead = message.seq > sender_.archive->progress().messages && !sender_.has_finished();
    if (missing_.erase(message.seq) > 0) {
      --tally.counts[LinkTally::lost];
      count(LinkTally::out_of_order, message.seq);
    } else {
      count(is_pruned || is_ahead ? LinkTally::unchecked : LinkTally::doubled, message.seq);
    }
  }

  const NodeRun& sender_;
  const NodeRun& receiver_;
  ParcelReader& parcels_;
  StoredParcels inbox_;
  StoredParcels outbox_;
  StoredParcels* source_ = &inbox_;
  /// Its database is older than the sender's, which has let go of parcels that this one has yet to take.
  bool is_receiver_behind_;
  /// Until the first message that the receiver has kept.
  bool may_be_pruned_;
  std::vector<Carried> messages_;
  std::size_t next_ = 0;
  std::set<std::uint64_t> missing_;
};

LinkAuditor::LinkAuditor(NodeRuns& runs)
    : runs_(runs), is_pruned_(std::ranges::any_of(runs.nodes(), &NodeRun::is_pruned)) {}

LinkAuditor::~LinkAuditor() = default;

LinkAuditor::Link& LinkAuditor::link(std::uint32_t from, std::uint32_t to) {
  std::unique_ptr<Link>& known = links_[{from, to}];
  if (!known) known = std::make_unique<Link>(runs_, from, to, parcels_);
  return *known;
}

Beginning LinkAuditor::take(const Event& event, const Origin& origin) {
  if (event.kind != EventKind::sent) return Beginning::here;
  const auto beginning = [&](bool opens) { return opens || !is_pruned_ ? Beginning::here : Beginning::elsewhere; };
  if (origin.is_hearsay()) return beginning(origin.opens);
  const std::uint32_t to = runs_.home_of(event.receiver);
  if (to == origin.node) return Beginning::here;
  const NodeRun& sender = runs_.nodes()[origin.node];
  const bool is_after_the_cut = origin.seq > sender.archive->horizon().messages;
  if (runs_.nodes()[to].archive != nullptr)
    return beginning(link(origin.node, to).check(event, origin.seq) && is_after_the_cut);
  if (!sender.is_pruned()) return Beginning::here;
  const bool is_initiator = initiator_of(event.conversation) == event.sender;
  return is_after_the_cut && is_initiator ? Beginning::maybe_here : Beginning::elsewhere;
}

std::vector<LinkTally> LinkAuditor::finish() {
  std::vector<LinkTally> tallies;
  const std::vector<NodeRun>& nodes = runs_.nodes();
  for (std::uint32_t from = 0; from < nodes.size(); ++from) {
    for (std::uint32_t to = 0; to < nodes.size(); ++to) {
      if (from == to || nodes[from].archive == nullptr || nodes[to].archive == nullptr) continue;
      Link& each = link(from, to);
      each.finish();
      if (each.tally.counts != LinkTally{}.counts) tallies.push_back(each.tally);
      links_.erase({from, to});
    }
  }
  return tallies;
}

}  // namespace tropism::audit
