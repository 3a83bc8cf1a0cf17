// What outside parties have been told, and which of their ids have been used.
#pragma once

#include <optional>
#include <vector>

#include "record/letter.hpp"
#include "store/format.hpp"
#include "store/sqlite.hpp"

namespace tropism {

struct UsedId {
  std::uint32_t party = 0;
  std::string id;
  std::uint64_t seq = 0;
  std::string conversation;
};

/// The party has dealt with its letters up to this one.
struct Acknowledgement {
  std::uint32_t party = 0;
  std::uint64_t number = 0;
};

/// A line that a party wrote, but that the run had not taken when it stopped.
struct KeptLine {
  std::uint32_t party = 0;
  /// By a person. Otherwise it is a message in JSON.
  bool is_typed = false;
  std::string line{};
  /// The store gives it one, and they rise.
  std::uint64_t number = 0;
};

/// What one commit changes in these tables.
struct PartyRows {
  std::vector<LetterRow> letters;
  std::vector<UsedId> ids;
  std::vector<Acknowledgement> acknowledgements;
  /// These go, each with the earlier ones of its party and kind, and then `kept` are added.
  std::vector<KeptLine> spent;
  std::vector<KeptLine> kept;

  [[nodiscard]] bool empty() const {
    return letters.empty() && ids.empty() && acknowledgements.empty() && spent.empty() && kept.empty();
  }
};

/// Each call leaves no statement open, so it holds no snapshot of the file.
class Correspondence {
 public:
  explicit Correspondence(Database& database);

  void add(const PartyRows& rows);
  /// For a run that is not stored: forgets the party's letters up to this one, and the ids used by then.
  void drop_up_to(std::uint32_t party, std::uint64_t number);

  /// Oldest first, at most `most` and a few megabytes.
  std::vector<LetterRow> after(std::uint32_t party, std::uint64_t number, std::size_t most);
  /// The last `most` of one conversation that come before letter `before`, newest first.
  std::vector<Letter> of_conversation(std::uint32_t party, std::string_view conversation, std::size_t most,
                                      std::uint64_t before = INT64_MAX);
  /// The same without those of messages that were turned away.
  std::vector<Letter> moves(std::uint32_t party, std::string_view conversation, std::size_t most, std::uint64_t before);
  /// Newest first.
  std::vector<Letter> last(std::uint32_t party, std::size_t most, bool only_own = false);
  /// The first letter that came in between this one of its own and the one before, among the last `most`, or 0.
  std::uint64_t answered_by(const LetterRow& own, std::size_t most);
  /// The number of the last message with no higher seq, or 0.
  std::uint64_t number_at(std::uint32_t party, std::uint64_t seq);
  std::optional<UsedId> find_id(std::uint32_t party, std::string_view id);
  std::uint64_t acknowledged(std::uint32_t party);
  /// Those after letter `number` that tell of a break or a timeout which ended a thread.
  std::vector<Letter> interruptions(std::uint32_t party, std::uint64_t number);
  /// Up to format 3, a party was not told of the threads that it broke itself. For such a run, this gives the last
  /// letter of each thread that seems to be open.
  std::vector<Letter> seemingly_open(std::uint32_t party);
  /// Oldest first.
  std::vector<KeptLine> kept();

 private:
  std::vector<Letter> letters_of(Statement& rows) const;

  Database& database_;
  Statement add_letter_;
  Statement add_id_;
  Statement acknowledge_;
  Statement after_;
  Statement of_conversation_;
  Statement number_at_;
  Statement find_id_;
};

}  // namespace tropism
