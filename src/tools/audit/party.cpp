#include "tools/audit/party.hpp"

#include <algorithm>

#include "outside/wire/content.hpp"

namespace tropism::audit {
namespace {

constexpr std::size_t most_unread = 16;
constexpr std::size_t most_views = 256;

std::int64_t deadline(std::int64_t since, std::int64_t delay) {
  if (since == no_time) return no_time;
  std::int64_t sum = 0;
  return __builtin_add_overflow(since, delay, &sum) ? std::numeric_limits<std::int64_t>::max() : sum;
}

/// To have come earlier to the same place rules nothing out.
template <class Views, class View>
void add(Views& views, const View& view) {
  const auto covers = [&](const View& old) {
    return old.read == view.read && old.standing.state == view.standing.state &&
           old.standing.term == view.standing.term && old.since <= view.since && old.deadline == view.deadline;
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
  if (whole_) {
    content_ = wire::content_of(terms, *whole_);
  } else {
    wire::Message plain;
    plain.syntax = syntax_;
    plain.content = std::move(text_);
    content_ = wire::content_of(terms, plain);
  }
  if (answers_cancel) content_ = wire::answer_to_cancel(terms, performative.text(), content_);
  return content_;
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

Party::View Party::after(const Utterance& message, Role sender, Standing to, std::uint32_t read) {
  const bool binds = message.deadline != no_time && to.state != nullptr && to.state->gives_turn(other(sender));
  return {to, message.time, read, binds ? message.deadline : no_time};
}

std::optional<Party::Lapse> Party::lapse_of(Bindings& bindings, const View& view) {
  if (view.standing.state->timeouts.empty()) return std::nullopt;
  if (view.deadline != no_time) {
    const Standing next = expiry(bindings, view.standing);
    return next.state == nullptr ? std::nullopt : std::optional(Lapse{view.deadline, next});
  }
  const std::optional<Timeout> timeout = first_timeout(bindings, view.standing);
  return timeout ? std::optional(Lapse{deadline(view.since, timeout->delay), timeout->next}) : std::nullopt;
}

/// As at run time, a message that fits only after a timeout brings that on.
bool Party::read(Bindings& bindings, View& view, Utterance& message) const {
  Standing to = message.from(bindings, view.standing, other(role_));
  if (to.state == nullptr) {
    if (const auto lapse = lapse_of(bindings, view)) to = message.from(bindings, lapse->next, other(role_));
  }
  if (to.state == nullptr) return false;
  view = after(message, other(role_), to, view.read);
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
    if (const auto lapse = lapse_of(bindings, view)) {
      const std::int64_t due = now == no_time || view.deadline == unknown_time ? std::min(now, view.since) : lapse->due;
      if (due <= now) add(all, View{lapse->next, due, view.read});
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
        add(next, after(message, role_, to, view.read));
    }
  }
  age(bindings, message.time);
  const View likely = after(message, role_, message.from(bindings, likely_.standing, role_), 0);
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
    add(kept, View{view.standing, view.since, std::max(view.read, 1U) - 1, view.deadline});
    if (View next = view; view.read == 0 && read(bindings, next, unread_.front())) add(kept, next);
  }
  if (kept.size() > most_unread * 2) kept.erase(kept.begin() + most_unread, kept.end() - most_unread);
  views_ = std::move(kept);
  unread_.erase(unread_.begin());
}

void Party::times_out(Bindings& bindings, std::int64_t now) {
  Reach next;
  for (const View& view : reach(bindings, now)) {
    if (const Standing to = expiry(bindings, view.standing); to.state != nullptr) add(next, View{to, now, view.read});
  }
  const Standing to = expiry(bindings, likely_.standing);
  if (!next.empty()) adopt(bindings, next, to.state != nullptr ? std::optional(View{to, now}) : std::nullopt);
}

void Party::breaks(Standing broken, bool known) {
  if (!likely_.standing.state->ended) likely_ = {broken};
  if (known) views_ = {View{broken}};
}

void Party::age(Bindings& bindings, std::int64_t now) {
  for (std::size_t steps = 0; likely_.since != no_time && likely_.since < now && steps < most_views; ++steps) {
    const auto lapse = lapse_of(bindings, likely_);
    if (!lapse || lapse->due >= now) return;
    likely_ = {lapse->next, lapse->due};
  }
}

boost::container::small_vector<const State*, 8> Party::possible_states(Bindings& bindings, std::int64_t now) {
  boost::container::small_vector<const State*, 8> states;
  for (const View& view : reach(bindings, now)) states.push_back(view.standing.state);
  return states;
}

bool Party::may_have_ended(Bindings& bindings, std::int64_t now) {
  return likely_.standing.state->ended || std::ranges::any_of(possible_states(bindings, now), &State::ended);
}

bool Party::may_say(Bindings& bindings, Utterance& message) {
  const auto fits = [&](const View& view) { return message.from(bindings, view.standing, role_).state != nullptr; };
  return is_lost_ || fits(likely_) || std::ranges::any_of(reach(bindings, message.time), fits);
}

void Party::mark(Terms& terms) const {
  terms.mark(likely_.standing.term);
  for (const View& view : views_) terms.mark(view.standing.term);
  for (const Utterance& message : unread_) message.mark(terms);
}

}  // namespace tropism::audit
