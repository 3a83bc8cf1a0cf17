#include "cli/parser.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <deque>
#include <iostream>
#include <sstream>

#include "base/descriptor.hpp"
#include "language/syntax/diagnostics.hpp"
#include "language/syntax/encoding.hpp"
#include "outside/console/names.hpp"

namespace tropism::cli {
namespace {

/// A complaint may quote a URL that was given to a misspelt option.
std::string hiding_secrets(std::string complaint) {
  const std::size_t scheme = complaint.find("://");
  const std::size_t at = complaint.rfind('@');
  if (at != std::string::npos && scheme < at) complaint.replace(scheme + 3, at - scheme - 3, "…");
  return complaint;
}

/// For a command line that was refused.
std::string advice(const CLI::App& app, std::span<char*> words) {
  for (const std::string_view word : words) {
    if (const auto why = syntax::explain_stray(word)) return fmt::format("hint: {}\n", *why);
  }
  if (words.empty() || !app.get_subcommands().empty()) return {};
  Texts commands;
  for (const CLI::App* command : app.get_subcommands({})) commands.push_back(command->get_name());
  const auto meant = nearest(words.front(), commands);
  return meant ? fmt::format("hint: did you mean `tropism {}`?\n", *meant)
               : "hint: a command comes first, as in `tropism run FILE`\n";
}

}  // namespace

bool& Parser::flag(const char* name, const std::string& purpose, Usage usage) {
  auto& flag = value<bool>();
  usages_.emplace_back(command_.add_flag(name, flag, purpose), std::move(usage));
  return flag;
}

std::string& Parser::text(const char* name, const std::string& purpose, Usage usage) {
  auto& text = value<std::string>();
  once(name, purpose, std::move(usage), [&text](const std::string& word) { text = word; });
  return text;
}

std::optional<std::string>& Parser::optional_text(const char* name, const std::string& purpose, Usage usage) {
  auto& text = value<std::optional<std::string>>();
  once(name, purpose, std::move(usage), [&text](const std::string& word) { text = word; });
  return text;
}

Texts& Parser::texts(const char* name, const std::string& purpose, Usage usage) {
  auto& texts = value<Texts>();
  each(name, purpose, std::move(usage), [&texts](const std::string& word) { texts.push_back(word); });
  return texts;
}

// CLI11 would read 010 as octal, and a number too large as the largest.
const char* check_whole(const std::string& value) {
  return whole_number(value) ? "" : "give a whole number, 0 or more";
}

Number& Parser::number(const char* name, const std::string& purpose, Usage usage) {
  auto& number = value<Number>();
  if (usage.type.empty()) usage.type = "N";
  usage.check = check_whole;
  once(name, purpose, std::move(usage), [&number](const std::string& word) { number = whole_number(word); });
  return number;
}

void Parser::once(const char* name, const std::string& purpose, Usage usage, const Take& take) {
  usages_.emplace_back(command_.add_option_function<std::string>(name, take, purpose), std::move(usage));
}

void Parser::each(const char* name, const std::string& purpose, Usage usage, const Take& take) {
  const auto take_all = [take](const Texts& words) { std::ranges::for_each(words, take); };
  CLI::Option* option = command_.add_option_function<Texts>(name, take_all, purpose);
  if (usage.words > 1) option->type_size(usage.words)->expected(1);
  if (usage.words > 0) option->allow_extra_args(false);
  usages_.emplace_back(option, std::move(usage));
}

void Parser::on_flag(const char* name, const std::string& purpose, std::function<void()> take) {
  command_.add_flag_callback(name, std::move(take), purpose);
}

void Parser::apply_usages() const {
  for (const auto& [option, usage] : usages_) {
    if (!usage.choices.empty())
      option->check(CLI::IsMember(usage.choices).description(""))
          ->type_name(fmt::to_string(fmt::join(usage.choices, "|")));
    if (!usage.type.empty()) option->type_name(usage.type);
    if (!usage.group.empty()) option->group(usage.group);
    if (usage.check != nullptr) option->check(std::function<std::string(const std::string&)>(usage.check));
    option->required(usage.is_required);
    for (const std::string& other : usage.needs) option->needs(command_.get_option(other));
    for (const std::string& other : usage.excludes) option->excludes(command_.get_option(other));
  }
}

Exit run_command_line(std::span<const Command* const> commands, const char* purpose, const char* footer,
                      std::span<char*> words) {
  CLI::App app(purpose, "tropism");
  app.set_version_flag("--version", "tropism " TROPISM_VERSION);
  app.require_subcommand(0, 1)->footer(footer);
  std::deque<Parser> parsers;
  std::function<Exit()> chosen;
  for (const Command* command : commands) {
    CLI::App& own = *app.add_subcommand(command->name, command->purpose);
    own.footer(fmt::format("Examples:\n{}", command->examples));
    own.callback([&chosen, work = command->declare(parsers.emplace_back(own))] { chosen = work; });
    parsers.back().apply_usages();
  }
  // CLI11 takes them last first.
  Texts rest(words.rbegin(), words.rend());
  if (!rest.empty() && rest.back() == "help") {
    rest.pop_back();
    rest.insert(rest.begin(), "--help");
  }
  try {
    app.parse(std::move(rest));
  } catch (const CLI::ParseError& error) {
    std::ostringstream complaint;
    const int status = app.exit(error, std::cout, complaint);
    if (status != 0) complaint << advice(app, words);
    write_diagnostics(hiding_secrets(complaint.str()));
    return status == 0 ? all_well : bad_input;
  }
  if (chosen) return chosen();
  write_diagnostics(app.help());
  return bad_input;
}

}  // namespace tropism::cli
