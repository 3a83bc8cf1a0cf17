#include "outside/process/repeats.hpp"

#include <algorithm>

#include "language/compile/program.hpp"
#include "language/compile/read_term.hpp"

namespace tropism {
namespace {

/// How often the party is sent each content again, by its key.
using Asked = std::map<std::uint64_t, std::size_t>;

std::optional<std::uint64_t> quoted_in(Term term, const Asked& asked) {
  std::vector<Term> parts{term};
  for (std::size_t next = 0; next < parts.size(); ++next) {
    const Term part = parts[next];
    if (asked.contains(key_of(part))) return key_of(part);
    if (part.kind() == Kind::compound) std::ranges::copy(part.args(), std::back_inserter(parts));
  }
  return std::nullopt;
}

input::Say as_input(const Letter& said) {
  return {.performative = said.performative, .receiver = said.peer(), .content = said.content};
}

Receipt duplicate_of(const LetterRow& letter) {
  return {.status = Receipt::Status::duplicate, .seq = letter.seq, .conversation = letter.conversation};
}

}  // namespace

Term Repeats::term_of(std::string_view text) try {
  if (terms_->wants_sweep()) terms_->sweep();
  return read_term(*terms_, text, read_term(*terms_, exchange_.parties()[party_].name));
} catch (const InputError&) {
  return {};
}

std::uint64_t Repeats::digest_of(const input::Say& input) {
  std::uint64_t key = hash_text(input.performative);
  const auto add = [&](Term term) { key = combine(key, term ? key_of(term) : 0); };
  add(input.is_text ? terms_->string(input.content) : term_of(input.content));
  if (input.conversation.empty()) add(term_of(input.receiver));
  return key;
}

void Repeats::read_old_letters() {
  Asked asked;
  std::set<std::string> asked_in;
  // By what they quote, and their form.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::vector<decltype(openings_)::value_type>> answers;
  const auto note = [&](const LetterRow& letter) {
    if (letter.kind != Letter::Kind::own && (letter.kind != Letter::Kind::incoming || !resending_.includes(letter)))
      return;
    const Letter said(letter);
    const Term content = term_of(said.content);
    if (!content) return;
    const bool is_its_own = resending_.is_its_own(letter);
    if (letter.kind == Letter::Kind::incoming) {
      if (!said.allowed.empty()) asked_in.insert(letter.conversation);
      if (!is_its_own) ++asked[key_of(content)];
    } else if (asked_in.contains(letter.conversation)) {
      replied_in_.insert(letter.conversation);
    } else if (const auto quoted = is_its_own ? quoted_in(content, asked) : std::nullopt) {
      auto& alike = answers[{*quoted, hash_text(said.performative + ' ' + std::string(content.functor()->name()))}];
      alike.emplace_back(digest_of(as_input(said)), duplicate_of(letter));
    }
  };
  for (const Letter& letter : exchange_.parties()[party_].unanswered) {
    if (letter.number <= resending_.start()) note(letter);
  }
  resending_.for_each(last_old_, note);
  // More than one for each time that it was asked are a stream, as of readings, in which a value may well come again.
  for (const auto& [about, alike] : answers) {
    if (alike.size() <= asked[about.first]) openings_.insert(alike.begin(), alike.end());
  }
}

/// It has said this since the last message that it got there, and the protocol would refuse it now.
std::optional<Receipt> Repeats::find_in_conversation(const input::Say& input) {
  constexpr std::size_t most_looked_at = 64;
  const std::vector<Letter> letters = exchange_.read(
      [&](Correspondence& all) { return all.of_conversation(party_, input.conversation, most_looked_at); });
  const std::uint64_t key = digest_of(input);
  for (const Letter& letter : letters) {
    if (letter.kind == Letter::Kind::incoming || letter.allows(input.performative)) break;
    if (letter.kind != Letter::Kind::own || letter.number > last_old_) continue;
    input::Say earlier = as_input(letter);
    earlier.conversation = letter.conversation;
    if (digest_of(earlier) == key && (input.receiver.empty() || input.receiver == letter.peer()))
      return duplicate_of(letter);
  }
  return std::nullopt;
}

std::optional<Receipt> Repeats::find(const input::Say& input) {
  if (last_old_ == 0 || !input.id.empty() || !input.fault.empty()) return std::nullopt;
  if (!terms_) {
    terms_ = std::make_unique<Terms>();
    read_old_letters();
  }
  if (!input.conversation.empty())
    return replied_in_.contains(input.conversation) ? find_in_conversation(input) : std::nullopt;
  const auto found = openings_.empty() ? openings_.end() : openings_.find(digest_of(input));
  if (found == openings_.end()) return std::nullopt;
  return std::move(openings_.extract(found).mapped());
}

}  // namespace tropism
