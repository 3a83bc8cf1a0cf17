#include "outside/console/person.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/text.hpp"
#include "language/syntax/encoding.hpp"
#include "outside/console/names.hpp"
#include "outside/link/line_reader.hpp"
#include "outside/link/party_link.hpp"
#include "outside/wire/party_lines.hpp"

namespace tropism {
namespace {

/// More than one read can bring, so only a stop meets it.
constexpr std::size_t most_typed_ahead = 100'000;

constexpr std::string_view help =
    R"(  PERFORMATIVE [CONTENT]                reply, by name or number; the content is by default the one received
  CONVERSATION PERFORMATIVE [CONTENT]   reply in another conversation
  open RECEIVER PROTOCOL PERFORMATIVE CONTENT
  quit, or Ctrl-D                       leave, which breaks the open threads
)";

/// Brackets and quotes keep a name such as `pair(1, 2)` in one piece.
std::string take_word(std::string_view& line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  std::size_t end = 0;
  bool quoted = false;
  for (int depth = 0; end < line.size() && (depth > 0 || quoted || (line[end] != ' ' && line[end] != '\t')); ++end) {
    quoted = quoted != (line[end] == '\'');
    if (!quoted && (line[end] == '(' || line[end] == '[')) ++depth;
    if (!quoted && (line[end] == ')' || line[end] == ']')) --depth;
  }
  const std::string word(line.substr(0, end));
  line.remove_prefix(std::min(line.find_first_not_of(" \t", end), line.size()));
  return word;
}

bool is_pipe(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode);
}

/// A thread in which the person may speak.
struct Turn {
  std::string conversation;
  std::string peer;
  std::string content;
  std::vector<std::string> allowed;
  /// The peer has spoken since the person did.
  bool is_awaited = false;
};

class Person final : public PartyLink {
 public:
  Person(Exchange& exchange, std::uint32_t party) : PartyLink(exchange, party) {
    say(fmt::format("You are {}. Type ? for help.", name_));
    recall_turns();
    for (const Letter& letter : exchange.parties()[party].unanswered) show(letter);
    for (const KeptLine& kept : exchange.parties()[party].typed) typed_.push_back(kept);
    start();
  }
  ~Person() override { join(); }

  void close() override {
    join();
    if (is_sent_) typed_.pop_front();
    if (!has_left_) reader_.read_waiting(STDIN_FILENO, keep_);
    std::deque<std::string> lines;
    for (KeptLine& each : typed_) lines.push_back(std::move(each.line));
    exchange_.keep(party_, true, std::move(lines));
  }

 private:
  static void say(const std::string& line) { write_diagnostics(safe(line) + '\n'); }

  void cut_off(const std::string& line) override {
    say(line);
    exchange_.leave(party_);
  }

  void work() override {
    bool has_ended = false;
    while (!closing_ && !has_left_) {
      const bool is_sending = sending_;
      if (!is_sending && is_sent_.exchange(false)) typed_.pop_front();
      show_letters();
      if (!is_sending && !typed_.empty() && obey(typed_.front().line)) {
        if (!sending_ && !is_sent_) typed_.pop_front();
        continue;
      }
      if (!is_sending && has_ended && typed_.empty()) break;
      if (!is_sending && typed_.empty() && std::exchange(owes_prompt_, false)) prompt();
      pollfd keys{has_ended || !typed_.empty() ? -1 : STDIN_FILENO, POLLIN, 0};
      wait(-1, keys);
      if (keys.revents == 0 || reader_.read(STDIN_FILENO, keep_) != LineReader::Result::ended) continue;
      reader_.finish(keep_);
      has_ended = true;
    }
    if (closing_) show_letters();
    if (has_left_) typed_.clear();
    // Ctrl-C also stops what writes to our pipe, and perhaps first.
    const bool is_unsure = !has_left_ && is_pipe(STDIN_FILENO);
    leave({}, is_unsure ? signal_lag : std::chrono::milliseconds(0));
  }

  /// Also in a thread that awaits nothing, the person may have something to say, such as a cancel.
  void recall_turns() {
    constexpr std::size_t most_recalled = 1000;
    std::vector<Letter> letters;
    exchange_.read([&](Correspondence& all) {
      for (const std::string& conversation : exchange_.parties()[party_].open_conversations)
        std::ranges::move(all.of_conversation(party_, conversation, most_recalled, cursor_ + 1),
                          std::back_inserter(letters));
    });
    std::ranges::sort(letters, {}, &Letter::number);
    for (const Letter& letter : letters) note(letter);
  }

  void show_letters() {
    while (has_letters()) deliver();
  }

  bool send(LetterRow& row) override {
    const Letter letter(std::move(row));
    show(letter);
    note(letter);
    return true;
  }

  void show(const Letter& letter) {
    owes_prompt_ = true;
    if (!letter.is_move()) return say("Turned away: " + letter.reason);
    if (letter.kind == Letter::Kind::incoming)
      say(fmt::format("{} from {}: {} {}", letter.conversation, letter.peer(), letter.performative, letter.content));
    if (letter.kind == Letter::Kind::other)
      say(fmt::format("{} with {}: {}", letter.conversation, letter.peer(), name_of(letter.event)));
  }

  void note(const Letter& letter) {
    if (!letter.is_move()) return;
    Turn turn{letter.conversation, letter.peer(), letter.content, letter.allowed,
              letter.kind == Letter::Kind::incoming};
    auto place = std::ranges::find_if(
        turns_, [&](const Turn& each) { return each.conversation == turn.conversation && each.peer == turn.peer; });
    if (place == turns_.end()) place = turns_.emplace(place);
    if (turn.content.empty()) turn.content = place->content;
    *place = std::move(turn);
    if (place->allowed.empty()) turns_.erase(place);
  }

  /// The oldest that allows the performative, or else the oldest that awaits an answer.
  [[nodiscard]] const Turn* current(const std::string& performative = {}) const {
    auto turn = std::ranges::find_if(
        turns_, [&](const Turn& each) { return std::ranges::find(each.allowed, performative) != each.allowed.end(); });
    if (turn == turns_.end()) turn = std::ranges::find_if(turns_, &Turn::is_awaited);
    if (turn == turns_.end()) turn = turns_.begin();
    return turn == turns_.end() ? nullptr : &*turn;
  }

  void prompt() const {
    const Turn* turn = current();
    if (turn == nullptr) return;
    std::string choices;
    for (std::size_t index = 0; index < turn->allowed.size(); ++index)
      choices += fmt::format("  {}) {}", index + 1, turn->allowed[index]);
    say(fmt::format("In {}, {} may send {}:{}", turn->conversation, name_, turn->peer, choices));
    if (isatty(STDIN_FILENO) != 0) write_diagnostics("> ");
  }

  /// False for a reply that was typed ahead of its question, as by a script: it waits for one.
  bool obey(std::string_view line) {
    owes_prompt_ = true;
    if (line.starts_with('{')) return submit(read_message(line));
    input::Say input;
    std::string word = take_word(line);
    if (const auto why = word.find(':') == std::string::npos ? syntax::explain_not_plain(word) : std::nullopt) {
      say("Not sent: " + *why);
    } else if (word == "?" || word == "help") {
      write_diagnostics(help);
    } else if (word == "quit") {
      has_left_ = true;
    } else if (word == "open") {
      for (std::string* field : {&input.receiver, &input.protocol, &input.performative}) *field = take_word(line);
      input.content = line;
      if (line.empty()) input.fault = "write: open RECEIVER PROTOCOL PERFORMATIVE CONTENT";
      submit(std::move(input));
    } else {
      return reply(std::move(word), line);
    }
    return true;
  }

  /// A script's next reply may answer what the peer has yet to say, in a thread that so far allows only a cancel.
  [[nodiscard]] bool is_typed_ahead(const Turn& turn, const std::string& word) const {
    const std::vector<std::string>& known = exchange_.parties()[party_].performatives;
    return isatty(STDIN_FILENO) == 0 && !turn.is_awaited && std::ranges::find(known, word) != known.end();
  }

  bool reply(std::string word, std::string_view rest) {
    input::Say input;
    // At a terminal it goes where the prompt said. A script sees no prompt, and works through the oldest first.
    const Turn* turn = current(isatty(STDIN_FILENO) != 0 ? std::string() : word);
    if (word.find(':') != std::string::npos) {
      input.conversation = conversation_name(std::exchange(word, take_word(rest)));
      const auto named = std::ranges::find(turns_, input.conversation, &Turn::conversation);
      turn = named == turns_.end() ? nullptr : &*named;
    }
    if (turn == nullptr) {
      if (isatty(STDIN_FILENO) == 0) return false;
      say("There is nothing to reply to there. Type ? for help.");
      return true;
    }
    const std::uint64_t choice = whole_number(word).value_or(0);
    input.performative = choice > 0 && choice <= turn->allowed.size() ? turn->allowed[choice - 1] : word;
    // A slip of the fingers should not go on record.
    if (std::ranges::find(turn->allowed, input.performative) == turn->allowed.end()) {
      if (is_typed_ahead(*turn, word)) return false;
      say(fmt::format("{} is not allowed in {}; it allows {}", word, turn->conversation,
                      fmt::join(turn->allowed, " | ")));
      return true;
    }
    input.conversation = turn->conversation;
    input.receiver = turn->peer;
    input.content = rest.empty() ? turn->content : rest;
    return submit(std::move(input));
  }

  bool submit(input::Say input) {
    input.agent = name_;
    sending_ = true;
    const auto done = [this](const Receipt& receipt) {
      if (receipt.reason == Exchange::stopping) return;
      if (!receipt.is_on_record())
        say("Not sent: " + (receipt.reason.empty() ? "its id was used before" : receipt.reason));
      if (receipt.status == Receipt::Status::held) say(receipt.conversation + " is held until its parties are free");
      is_sent_ = true;
      sending_ = false;
      wake();
    };
    exchange_.submit({std::move(input), done, true, typed_.front().number});
    return true;
  }

  std::vector<Turn> turns_;
  LineReader reader_;
  std::function<void(std::string_view)> keep_ = [this](std::string_view line) {
    if (typed_.size() < most_typed_ahead) typed_.push_back({party_, true, syntax::in_plain_form(line)});
  };
  /// A line stays here until the run has committed what came of it.
  std::deque<KeptLine> typed_;
  bool has_left_ = false;
  bool owes_prompt_ = true;
  std::atomic<bool> sending_ = false;
  std::atomic<bool> is_sent_ = false;
};

}  // namespace

std::unique_ptr<OutsideLink> attach_person(Exchange& exchange, std::uint32_t party) {
  return std::make_unique<Person>(exchange, party);
}

}  // namespace tropism
