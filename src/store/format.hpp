// The layout of a stored run, which docs/store.md describes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "record/input.hpp"

namespace tropism {

/// "TROP", in the file's header.
constexpr std::uint32_t application_id = 0x54524F50;
constexpr int format_version = 4;
/// The oldest that was released.
constexpr int oldest_format = 3;

extern const char* const schema;
extern const char* const views;
/// The tables that only a run with inputs has.
extern const char* const outside_schema;

enum class Stage : std::uint8_t { created, running, finished };

/// How far the committed run has come. It is always the end of a round.
struct Progress {
  Stage stage = Stage::created;
  std::uint64_t round = 0;
  std::int64_t time = 0;
  std::uint64_t events = 0;
  std::uint64_t messages = 0;

  [[nodiscard]] std::uint64_t checksum() const;
};

/// What `prune` has left whole: the run from this point on.
struct Horizon {
  std::uint64_t events = 0;
  std::uint64_t messages = 0;
};

/// The widths of the text transcript's columns, kept so that a replay looks as the run did.
struct Layout {
  std::uint32_t name = 0;
  std::uint32_t performative = 0;
};

struct Snapshot {
  Progress at;
  std::string state;
  int format = format_version;
};

/// The names of the conversations in a block. One may come more than once.
class ConversationNames {
 public:
  void add(std::string_view name) {
    if (std::string_view(lines_).substr(last_, lines_.size() - last_ - 1) == name) return;
    last_ = lines_.size();
    (lines_ += name) += '\n';
  }
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::string_view rest = lines_; !rest.empty();) {
      const std::string_view name = rest.substr(0, rest.find('\n'));
      visit(name);
      rest.remove_prefix(name.size() + 1);
    }
  }

 private:
  std::string lines_;
  std::size_t last_ = 0;
};

/// The inputs of one round, as a JSON array.
struct InputRow {
  std::uint64_t round = 0;
  std::int64_t time = 0;
  bool settled = false;
  std::string inputs;
  /// Those from other nodes, and how many events the run had had before it took them.
  std::vector<Parcel> parcels{};
  std::uint64_t events = 0;

  [[nodiscard]] std::uint64_t checksum() const;
};

/// The protocols and performatives of a program. Blocks refer to them by position.
using Words = std::vector<std::string>;

}  // namespace tropism
