#include "verify/audit_party.hpp"

#include <algorithm>

#include "wire/content.hpp"

namespace tropism::audit {
namespace {

constexpr std::size_t most_unread = 16;
constexpr std::size_t most_views = 256;

std::int64_t deadline(std::int64_t since, std::int64_t delay) {
  if (since == no_time) return no_time;
  std::int64_t sum = 0;
  return __builtin_add_overflow(since, delay, &sum) ? std::numeric_limits<std::int64_t>::max() : sum;
}

std::optional<Timeout> timeout_from(Bindings& bindings, Standing from) {
  return from.state->timeouts.empty() ? std::nullopt : first_timeout(bindings, from);
}

/// To have come earlier to the same place rules nothing out.
template <class Views, class View>
void add(Views& views, const View& view) {
  const auto covers = [&](const View& old) {
    return old.read == view.read && old.standing.state == view.standing.state &&
           old.standing.term == view.standing.term && old.since <= view.since;
  };
  if (std::ranges::none_of(views, covers)) views.push_back(view);
}

}  // namespace

Utterance::Utterance(Term its_performative, std::int64_t its_time, const wire::Message& message)
    : performative(its_performative), time(its_time), syntax_(message.syntax) {
  const bool is_plain =
      message.content && message.form == wire::ContentForm::text &&
      (syntax_ == wire::Syntax::tropism || (syntax_ == wire::Syntax::unknown && message.language.empty() &&
                                            message.content->find_first_of("( \t\r\n") != 0));
  if (is_plain) {
    text_ = *message.content;
  } else if (message.content) {
    whole_ = std::make_unique<wire::Message>(message);
  } else {
    syntax_ = wire::Syntax::fipa;  // in which no text is the empty string
  }
}

Term Utterance::content(Terms& terms) {
  if (content_) return content_;
  if (whole_) return content_ = wire::content_of(terms, *whole_);
  wire::Message plain;
  plain.syntax = syntax_;
  plain.content = std::move(text_);
  return content_ = wire::content_of(terms, plain);
}

Standing Utterance::from(Bindings& bindings, Standing standing, Role sender) {
  const bool is_looked_at = std::ranges::any_of(standing.state->arcs, [&](const Arc& arc) {
    return arc.performative == performative && arc.role == sender && arc.content != Term::anonymous();
  });
  return reply(bindings, standing, sender, performative, is_looked_at ? content(bindings.terms()) : performative);
}

Party::Party(Role role, const Protocols& versions) : role_(role), likely_{versions.front()->start()} {
  for (const Protocol* version : versions) views_.push_back({version->start()});
}

/// As at run time, a message that fits only after a timeout brings that on.
bool Party::read(Bindings& bindings, View& view, Utterance& message) const {
  Standing to = message.from(bindings, view.standing, other(role_));
  if (to.state == nullptr) {
    if (const auto timeout = timeout_from(bindings, view.standing))
      to = message.from(bindings, timeout->next, other(role_));
  }
  if (to.state == nullptr) return false;
  view.standing = to;
  view.since = message.time;
  return true;
}

Party::Reach Party::reach(Bindings& bindings, std::int64_t now) {
  Reach all(views_.begin(), views_.end());
  for (std::size_t index = 0; index < all.size() && all.size() < most_views; ++index) {
    const View view = all[index];
    if (view.read < unread_.size()) {
      View next = view;
      read(bindings, next, unread_[next.read++]);
      add(all, next);
    }
    if (const auto timeout = timeout_from(bindings, view.standing)) {
      const std::int64_t due = now == no_time ? no_time : deadline(view.since, timeout->delay);
      if (due <= now) add(all, View{timeout->next, due, view.read});
    }
  }
  is_lost_ = is_lost_ || all.size() >= most_views;
  return all;
}

void Party::adopt(Bindings& bindings, const Reach& views, std::optional<View> likely) {
  likely_ = likely ? *likely : *std::ranges::max_element(views, {}, &View::read);
  if (!likely) {
    for (std::size_t index = likely_.read; index < unread_.size(); ++index) read(bindings, likely_, unread_[index]);
  }
  const std::uint32_t read_by_all = std::ranges::min_element(views, {}, &View::read)->read;
  unread_.erase(unread_.begin(), unread_.begin() + read_by_all);
  views_.assign(views.begin(), views.end());
  for (View& view : views_) view.read -= read_by_all;
}

bool Party::says(Bindings& bindings, Utterance& message) {
  Reach next;
  if (!is_lost_) {
    for (const View& view : reach(bindings, message.time)) {
      if (const Standing to = message.from(bindings, view.standing, role_); to.state != nullptr)
        add(next, View{to, message.time, view.read});
    }
  }
  age(bindings, message.time);
  const View likely{message.from(bindings, likely_.standing, role_), message.time};
  const bool is_likely = likely.standing.state != nullptr;
  if (!next.empty()) {
    adopt(bindings, next, is_likely ? std::optional(likely) : std::nullopt);
  } else if (is_likely && is_lost_) {
    likely_ = likely;
  }
  return !next.empty() || is_lost_;
}

bool Party::hears(Bindings& bindings, Utterance message) {
  age(bindings, message.time);
  const bool fits = read(bindings, likely_, message);
  if (is_lost_) return fits;
  if (unread_.size() == most_unread) drop_oldest(bindings);
  unread_.push_back(std::move(message));
  return fits;
}

/// A view that lags so far behind is kept both with the message and without it, which errs in the party's favour.
void Party::drop_oldest(Bindings& bindings) {
  Views kept;
  for (const View& view : views_) {
    add(kept, View{view.standing, view.since, std::max(view.read, 1U) - 1});
    if (View next = view; view.read == 0 && read(bindings, next, unread_.front())) add(kept, next);
  }
  if (kept.size() > most_unread * 2) kept.erase(kept.begin() + most_unread, kept.end() - most_unread);
  views_ = std::move(kept);
  unread_.erase(unread_.begin());
}

void Party::times_out(Bindings& bindings, std::int64_t now) {
  Reach next;
  for (const View& view : reach(bindings, now)) {
    if (const auto timeout = timeout_from(bindings, view.standing)) add(next, View{timeout->next, now, view.read});
  }
  const auto timeout = timeout_from(bindings, likely_.standing);
  if (!next.empty()) adopt(bindings, next, timeout ? std::optional(View{timeout->next, now}) : std::nullopt);
}

void Party::breaks(Standing broken, bool known) {
  if (!likely_.standing.state->ended) likely_ = {broken};
  if (known) views_ = {View{broken}};
}

void Party::age(Bindings& bindings, std::int64_t now) {
  for (std::size_t steps = 0; likely_.since != no_time && likely_.since < now && steps < most_views; ++steps) {
    const auto timeout = timeout_from(bindings, likely_.standing);
    if (!timeout || deadline(likely_.since, timeout->delay) >= now) return;
    likely_ = {timeout->next, deadline(likely_.since, timeout->delay)};
  }
}

boost::container::small_vector<const State*, 8> Party::possible_states(Bindings& bindings) {
  boost::container::small_vector<const State*, 8> states;
  for (const View& view : reach(bindings, no_time)) states.push_back(view.standing.state);
  return states;
}

void Party::mark(Terms& terms) const {
  terms.mark(likely_.standing.term);
  for (const View& view : views_) terms.mark(view.standing.term);
  for (const Utterance& message : unread_) message.mark(terms);
}

}  // namespace tropism::audit
