// One party to a thread, as an observer knows it.
//
// A log says when a message was sent, not when it was read, nor always whether time ran out. So a party may stand in
// several places, and it is charged only with a message that fits none of them.
#pragma once

#include <boost/container/small_vector.hpp>
#include <limits>
#include <memory>

#include "language/protocol/reply.hpp"
#include "outside/wire/message.hpp"

namespace tropism::audit {

constexpr std::int64_t no_time = std::numeric_limits<std::int64_t>::min();
/// A deadline that may have passed at any moment, or not yet.
constexpr std::int64_t unknown_time = std::numeric_limits<std::int64_t>::max();

/// A message, whose content is parsed only if an arc looks at it.
class Utterance {
 public:
  Utterance(Term its_performative, std::int64_t its_time, const wire::Message& message);

  /// Where it leads. The state is null if it does not fit.
  Standing from(Bindings& bindings, Standing standing, Role sender);
  void mark(Terms& terms) const { terms.mark(content_); }

  Term performative;
  std::int64_t time;
  /// Its `:reply-by`, on the log's clock.
  std::int64_t deadline = no_time;
  /// Its `:in-reply-to` cites a cancel.
  bool answers_cancel = false;

 private:
  Term content(Terms& terms);

  Term content_;
  std::string text_;
  wire::Syntax syntax_;
  /// Where the text alone does not settle the term.
  std::unique_ptr<wire::Message> whole_;
};

class Party {
 public:
  using Protocols = boost::container::small_vector<const Protocol*, 2>;

  /// It follows one of these versions of a protocol.
  Party(Role role, const Protocols& versions);

  /// False, and nothing changes, if the message fits nowhere.
  bool says(Bindings& bindings, Utterance& message);
  /// False if the message comes too late to be of use.
  bool hears(Bindings& bindings, Utterance message);
  void times_out(Bindings& bindings, std::int64_t now);
  /// Unless that is `known` to it, it may yet speak as before.
  void breaks(Standing broken, bool known);
  /// Lets the deadlines before `now` pass.
  void age(Bindings& bindings, std::int64_t now);

  /// Where it stands if it has read all, and no message has crossed another needlessly.
  [[nodiscard]] Standing standing() const { return likely_.standing; }
  /// The states that it may come to by then, if it sends nothing more. With `no_time`, any deadline may have passed.
  boost::container::small_vector<const State*, 8> possible_states(Bindings& bindings, std::int64_t now);
  bool may_have_ended(Bindings& bindings, std::int64_t now);
  bool may_say(Bindings& bindings, Utterance& message);
  void mark(Terms& terms) const;

 private:
  struct View {
    Standing standing;
    /// The earliest that it can have come there.
    std::int64_t since = no_time;
    /// How many of `unread_` it has read after all.
    std::uint32_t read = 0;
    /// That of the message which led here, in place of the protocol's.
    std::int64_t deadline = no_time;
  };
  struct Lapse {
    std::int64_t due;
    Standing next;
  };
  using Views = boost::container::small_vector<View, 2>;
  using Reach = boost::container::small_vector<View, 8>;

  static View after(const Utterance& message, Role sender, Standing to, std::uint32_t read);
  static std::optional<Lapse> lapse_of(Bindings& bindings, const View& view);
  Reach reach(Bindings& bindings, std::int64_t now);
  bool read(Bindings& bindings, View& view, Utterance& message) const;
  void adopt(Bindings& bindings, const Reach& views, std::optional<View> likely);
  void drop_oldest(Bindings& bindings);

  Role role_;
  View likely_;
  Views views_;
  /// The peer's messages that it may not have read yet.
  boost::container::small_vector<Utterance, 2> unread_;
  /// It has had too many places to follow, and so cannot be charged.
  bool is_lost_ = false;
};

}  // namespace tropism::audit
