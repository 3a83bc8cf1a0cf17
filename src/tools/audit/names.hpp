// Which agents and which thread a message of any platform belongs to.
#pragma once

#include <unordered_map>

#include "outside/wire/message.hpp"
#include "tools/audit/rules.hpp"

namespace tropism::audit {

/// A table that keeps at least its newest 430,000 entries, and at most twice as many.
template <class Value>
class Recent {
 public:
  void put(std::uint64_t key, Value value) {
    if (newer_.size() == generation) {
      older_.swap(newer_);
      newer_.clear();
    }
    newer_.insert_or_assign(key, std::move(value));
  }
  Value* find(std::uint64_t key) {
    for (auto* table : {&newer_, &older_}) {
      if (const auto found = table->find(key); found != table->end()) return &found->second;
    }
    return nullptr;
  }
  [[nodiscard]] bool is_empty() const { return newer_.empty(); }
  [[nodiscard]] bool may_have_forgotten() const { return !older_.empty(); }

 private:
  static constexpr std::size_t generation = 430'000;
  boost::unordered_flat_map<std::uint64_t, Value> newer_;
  boost::unordered_flat_map<std::uint64_t, Value> older_;
};

/// Adds one, and gives the sum.
inline std::uint32_t count_in(Recent<std::uint32_t>& counts, std::uint64_t key) {
  const std::uint32_t* before = counts.find(key);
  const std::uint32_t sum = before == nullptr ? 1 : *before + 1;
  counts.put(key, sum);
  return sum;
}

/// The agents of other platforms.
class Identities {
 public:
  /// `Buyer@shop` is `buyer`, unless a `buyer` of another platform came first. It is spelt as it first was, and each
  /// agent always gets the same view.
  std::string_view of(std::string_view name);

 private:
  struct Agent {
    std::string name;
    std::string platform;
  };

  std::unordered_map<std::string, Agent> agents_;
  ByName<std::string_view> spellings_;
};

/// What ties a message to others. JADE and Lisp ignore case in these.
class Tags {
 public:
  /// The views last as long as the message does.
  void read(const wire::Message& message, bool is_kqml);

  std::string_view conversation;
  std::string_view reply_with;
  std::string_view in_reply_to;
  /// In KQML, `:reply-with` says so.
  bool wants_reply = true;

 private:
  std::array<std::string, 3> room_;
};

/// The same for both directions.
inline std::uint64_t thread_key(std::string_view conversation, std::string_view one, std::string_view another) {
  const std::uint64_t first = hash_text(one);
  const std::uint64_t second = hash_text(another);
  return mix(mix(mix(0, hash_text(conversation)), std::min(first, second)), std::max(first, second));
}

/// Of a `:reply-with`, which only its author need keep unique.
inline std::uint64_t label_key(std::string_view label, std::string_view author, std::string_view addressee) {
  return mix(thread_key(label, author, addressee), hash_text(author));
}

}  // namespace tropism::audit
