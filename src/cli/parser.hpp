// How a command declares its options. Only parser.cpp sees CLI11, which is slow to compile.
//
// A command's options are a struct of references, each initialised by the call that declares it, in the order of the
// help. The values belong to the parser, which has filled them in by the time that the command runs.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace tropism::cli {

enum Exit : std::uint8_t { all_well = 0, found_fault = 1, bad_input = 2, store_failed = 3, inconclusive = 4 };

using Number = std::optional<std::uint64_t>;
using Texts = std::vector<std::string>;

/// All but an option's name and purpose.
struct Usage {
  /// What the help calls its value. By default, its choices.
  std::string type{};
  Texts choices{};
  bool is_required = false;
  /// For a list: how many words each use of the option takes. 0 is all that follow.
  int words = 1;
  /// Other options, by name.
  Texts needs{};
  Texts excludes{};
  std::string group{};
  /// Says what is wrong with a value, or nothing.
  const char* (*check)(const std::string& value) = nullptr;
};

class Parser {
 public:
  explicit Parser(CLI::App& command) : command_(command) {}

  bool& flag(const char* name, const std::string& purpose, Usage usage = {});
  std::string& text(const char* name, const std::string& purpose, Usage usage = {});
  std::optional<std::string>& optional_text(const char* name, const std::string& purpose, Usage usage = {});
  Texts& texts(const char* name, const std::string& purpose, Usage usage = {});
  Number& number(const char* name, const std::string& purpose, Usage usage = {});

  /// For a value that has to be worked out: a place for it, and an option that calls `take` with each word.
  template <class Value>
  Value& value() {
    return *static_cast<Value*>(values_.emplace_back(std::make_shared<Value>()).get());
  }
  using Take = std::function<void(const std::string&)>;
  void once(const char* name, const std::string& purpose, Usage usage, const Take& take);
  void each(const char* name, const std::string& purpose, Usage usage, const Take& take);
  void on_flag(const char* name, const std::string& purpose, std::function<void()> take);

  /// When all are declared, as one may name a later one.
  void apply_usages() const;

 private:
  CLI::App& command_;
  std::vector<std::shared_ptr<void>> values_;
  std::vector<std::pair<CLI::Option*, Usage>> usages_;
};

const char* check_whole(const std::string& value);

struct Command {
  const char* name;
  const char* purpose;
  const char* examples;
  /// Declares its options, and gives what runs it.
  std::function<Exit()> (*declare)(Parser& parser);
};

template <class Options, Exit (*work)(const Options&)>
std::function<Exit()> with_options(Parser& parser) {
  return [options = Options{parser}] { return work(options); };
}

/// Runs the command that the words name, or prints the help or a complaint. `words` lacks the program's name.
Exit run_command_line(std::span<const Command* const> commands, const char* purpose, const char* footer,
                      std::span<char*> words);

}  // namespace tropism::cli
