// Which agents and which thread a message of any platform belongs to.
#pragma once

#include "verify/audit_rules.hpp"
#include "wire/message.hpp"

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
  [[nodiscard]] bool may_have_forgotten() const { return !older_.empty(); }

 private:
  static constexpr std::size_t generation = 430'000;
  boost::unordered_flat_map<std::uint64_t, Value> newer_;
  boost::unordered_flat_map<std::uint64_t, Value> older_;
};

class Identities {
 public:
  /// `buyer@shop` is `buyer`, unless a `buyer` of another platform came first. The result is a view into `name`.
  std::string_view of(std::string_view name, wire::Syntax syntax) {
    const std::string_view local = wire::local_name(name);
    if (syntax == wire::Syntax::tropism || local.size() == name.size() || local.empty()) return name;
    auto first = firsts_.find(local);
    if (first == firsts_.end()) first = firsts_.emplace(local, name).first;
    return wire::same_but_for_case(first->second, name) ? local : name;
  }

 private:
  ByName<std::string> firsts_;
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
