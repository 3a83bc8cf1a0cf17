#include "cli/common_options.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/trim.hpp>

#include "base/errors.hpp"
#include "base/unicode.hpp"
#include "language/compile/settings.hpp"
#include "language/syntax/encoding.hpp"
#include "outside/console/names.hpp"
#include "store/run_file.hpp"

namespace tropism::cli {

Texts& parameters_option(Parser& parser, const char* option, const std::string& purpose, Usage usage) {
  auto& settings = parser.value<Texts>();
  const auto add = [&settings, option](const std::string& typed) {
    // People also type `name = term`.
    const std::size_t equals = std::min(typed.find('='), typed.size());
    std::string name = boost::trim_copy(typed.substr(0, equals));
    if (const auto why = syntax::explain_not_plain(name))
      throw InputError(fmt::format("{} {}: {}", option, name, *why));
    name = syntax::normalised(name).value_or(name);
    if (is_run_setting(name)) throw InputError(fmt::format("{0} {1}: unknown parameter `{1}`", option, name));
    settings.push_back(name + typed.substr(equals));
  };
  parser.each(option, purpose, std::move(usage), add);
  return settings;
}

Texts& settings_option(Parser& parser, Texts needs) {
  return parameters_option(parser, "--set", "Give a parameter another value",
                           {.type = "NAME=TERM", .needs = std::move(needs)});
}

Texts& seed_option(Parser& parser, Texts& settings) {
  const auto add = [&settings](const std::string& seed) {
    settings.push_back(fmt::format("{}={}", seed_setting, whole_number(seed).value_or(0)));
  };
  parser.once("--seed", "Seed the random numbers; by default 0", {.type = "N", .check = check_whole}, add);
  return settings;
}

Texts& shuffle_option(Parser& parser, Texts& settings) {
  parser.on_flag("--shuffle", "Order the agents of each round by the seed, not by creation",
                 [&settings] { settings.emplace_back(shuffle_setting); });
  return settings;
}

Duration& duration_option(Parser& parser, const char* name, const std::string& purpose) {
  auto& time = parser.value<Duration>();
  const auto check = [](auto& text) {
    return duration(text) ? "" : "give a duration with its unit, such as 500ms or 30s";
  };
  parser.once(name, purpose, {.type = "DURATION", .check = check},
              [&time](const std::string& text) { time.emplace(duration(text).value_or(0)); });
  return time;
}

Format& format_option(Parser& parser) {
  auto& format = parser.value<Format>();
  parser.once("--format", "Text for people, or JSON Lines", {.choices = {"text", "jsonl"}},
              [&format](const std::string& name) { format = name == "jsonl" ? Format::jsonl : Format::text; });
  return format;
}

Number& max_memory_option(Parser& parser) {
  return parser.number("--max-memory", "Stop at so much memory; by default 3/4 of what there is, and 0 is no limit",
                       {"MB"});
}

std::string& source_option(Parser& parser) { return parser.text("FILE", "The source file", {.is_required = true}); }

std::string& database_option(Parser& parser) {
  return parser.text("DB", "A stored run; by default the newest in runs/");
}

Texts& more_databases_option(Parser& parser) {
  return parser.texts("MORE", "The databases of a cluster's other nodes, to merge", {.words = 0});
}

std::filesystem::path database_of(const std::string& named) {
  return named.empty() ? newest_run() : std::filesystem::path(named);
}

std::vector<std::filesystem::path> databases_of(const std::string& named, const Texts& more) {
  std::vector<std::filesystem::path> paths{database_of(named)};
  paths.insert(paths.end(), more.begin(), more.end());
  return paths;
}

}  // namespace tropism::cli
