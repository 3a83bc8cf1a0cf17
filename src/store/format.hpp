// The layout of a stored run, which docs/store.md describes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "language/compile/program.hpp"
#include "record/input.hpp"

namespace tropism {

/// "TROP", in the file's header.
constexpr std::uint32_t application_id = 0x54524F50;
constexpr int format_version = 4;

extern const char* const schema;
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

Words words_of(const Program& program);
std::uint64_t checksum_of(const ProgramText& text, const Words& words);

}  // namespace tropism
