// Numbers and terms as bytes, for snapshots and parcels. A term that comes again is written as the number of its first
// coming.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "base/key_map.hpp"
#include "language/term/terms.hpp"

namespace tropism {

class SnapshotError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Packer {
 public:
  void number(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) bytes_ += static_cast<char>(value | 0x80U);
    bytes_ += static_cast<char>(value);
  }
  void flag(bool value) { number(value ? 1 : 0); }
  /// Ground, none or partial.
  void term(Term term);
  /// The atoms and strings that it has written.
  [[nodiscard]] std::vector<Term> texts() const;
  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  std::string take() { return std::move(bytes_); }

 private:
  struct Seen {
    Term term;
    std::uint64_t number;
  };

  [[nodiscard]] const Seen* find(Term term) const;
  void remember(Term term) { seen_.insert(term.hash(), {term, seen_.size()}); }
  void text(std::string_view text);
  void list(Term list);

  std::string bytes_;
  KeyMap<Seen> seen_;
};

/// Throws SnapshotError on bytes that a Packer did not write.
class Unpacker {
 public:
  Unpacker(std::string_view bytes, Terms& terms) : bytes_(bytes), terms_(terms) {}

  std::uint64_t number();
  /// A number that must be less than `limit`.
  std::uint32_t below(std::uint64_t limit);
  /// The length of something that takes at least a byte for each of its parts.
  std::uint32_t count() { return below(bytes_.size()); }
  bool flag() { return below(2) == 1; }
  Term term() { return term(0); }
  Term ground();
  [[nodiscard]] bool at_end() const { return bytes_.empty(); }

  static void require(bool sound) {
    if (!sound) throw SnapshotError("a snapshot does not fit its program");
  }

 private:
  Term term(std::uint32_t depth);
  Term part(std::uint32_t depth);
  std::string_view text();

  std::string_view bytes_;
  Terms& terms_;
  std::vector<Term> seen_;
};

}  // namespace tropism
