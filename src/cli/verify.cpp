#include <fmt/core.h>
#include <unistd.h>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "cli/terminal.hpp"
#include "explore/counterexample.hpp"
#include "explore/verification.hpp"
#include "report/text.hpp"
#include "verify/warnings.hpp"

namespace tropism::cli {
namespace {

using explore::Refutation;
using explore::Verdict;
using explore::Verification;
using SteadyClock = std::chrono::steady_clock;

std::string_view word_for(Verdict verdict) {
  return std::array{"proved", "refuted", "inconclusive"}.at(static_cast<std::size_t>(verdict));
}

/// Shows how far the search has come, and stops it when its time is up.
class Progress {
 public:
  explicit Progress(const Options& options) : options_(options) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  bool operator()(const explore::Search& search) {
    const auto now = SteadyClock::now();
    if (now >= next_ && !options_.quiet) {
      next_ = now + (is_live_ ? std::chrono::milliseconds(200) : std::chrono::seconds(5));
      shown_ = is_live_;
      write_diagnostics(fmt::format("{}{}, depth {}, {} MB{}", is_live_ ? "\r" : "", counted(search.size(), "state"),
                                    search.depth, search.bytes() >> 20U, is_live_ ? "\x1b[K" : "\n"));
    }
    return options_.timeout.value_or(0) == 0 || seconds() < static_cast<double>(options_.timeout.value_or(0));
  }
  void clear() {
    if (std::exchange(shown_, false)) write_diagnostics("\r\x1b[K");
  }
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(SteadyClock::now() - began_).count(); }

 private:
  const Options& options_;
  bool is_live_ = takes_colour(STDERR_FILENO);
  bool shown_ = false;
  SteadyClock::time_point began_ = SteadyClock::now();
  SteadyClock::time_point next_ = began_ + std::chrono::milliseconds(500);
};

std::string assumptions(const Program& program, const Options& options) {
  std::string text = options.timeouts_race ? "timeouts race messages" : "time passes only when no agent can move";
  if (std::ranges::all_of(program.properties, &Property::is_invariant)) return text;
  text += options.unfair ? "; no fairness" : "; weak fairness for each agent, each channel and time";
  for (const Property& constraint : program.fairness) text += "; fairness " + constraint.name;
  return text;
}

std::string why_refuted(const Refutation& refutation) {
  if (refutation.kind == Refutation::Kind::property) return fmt::format("property {} does not hold", refutation.reason);
  return refutation.kind == Refutation::Kind::bad_end ? "a run can end badly: " + refutation.reason : refutation.reason;
}

std::string verdicts_text(const Program& program, const Verification& result) {
  std::string text;
  const auto add = [&](Verdict verdict, std::string_view what) {
    const bool was_cut_short = verdict == Verdict::inconclusive && result.refutation;
    text += fmt::format("{:<14}{}\n", was_cut_short ? "not checked" : word_for(verdict), safe(what));
  };
  add(result.conduct,
      "conduct: no violation, rule error or insincere act, and at every end each expect holds and no reply is owed");
  for (std::size_t index = 0; index < program.properties.size(); ++index)
    add(result.properties[index], "property " + program.properties[index].name);
  if (result.refutation) return text + fmt::format("Refuted: {}\n", safe(why_refuted(*result.refutation)));
  if (!result.bound.empty()) return text + fmt::format("Inconclusive: {}.\n", result.bound);
  return text + (result.ends == 0 && !program.expectations.empty()
                     ? "Proved, but no run ends, so no expect was tested.\n"
                     : "Proved.\n");
}

std::string verdicts_json(const Program& program, const Verification& result, const std::string& assumed,
                          const std::string& run) {
  namespace json = boost::json;
  json::object properties;
  for (std::size_t index = 0; index < program.properties.size(); ++index)
    properties[program.properties[index].name] = word_for(result.properties[index]);
  json::object object{{"event", "verdict"},
                      {"verdict", word_for(result.verdict)},
                      {"conduct", word_for(result.conduct)},
                      {"properties", properties},
                      {"assumptions", assumed},
                      {"states", result.states},
                      {"transitions", result.transitions},
                      {"ends", result.ends},
                      {"bytes", result.bytes},
                      {"reduced", result.was_reduced}};
  if (result.verdict != Verdict::proved)
    object["reason"] = result.refutation ? why_refuted(*result.refutation) : result.bound;
  if (result.refutation) {
    object["steps"] = result.refutation->schedule.size();
    object["loop"] = result.refutation->loop ? json::value(*result.refutation->loop + 1) : json::value();
    object["run"] = run.empty() ? json::value() : json::value(run);
  }
  return json::serialize(object) + '\n';
}

/// Gives its transcript, and sets the path of its file.
std::string counterexample(const Program& program, const Refutation& refutation, const Options& options,
                           std::string& path) {
  const Style style{options.format, layout_of(program), takes_colour(STDOUT_FILENO)};
  Destination destination{options.database, std::filesystem::path(options.file).stem().string()};
  std::string text;
  explore::run_counterexample(program.text, refutation, options.no_database ? nullptr : &destination, style.layout,
                              [&](const Event* event) {
                                if (event != nullptr) append_event(text, *event, style);
                                if (event == nullptr && options.format == Format::text)
                                  text += "From here on it repeats for ever:\n";
                              });
  path = destination.path.string();
  return options.quiet ? std::string() : text;
}

}  // namespace

Exit verify(const Options& options) {
  const std::unique_ptr<Program> program = load_program(options.file, options.settings);
  if (!options.database.empty() && std::filesystem::exists(options.database))
    throw InputError(fmt::format("{} exists already, and --db never overwrites", options.database));
  Progress progress(options);
  const explore::Bounds usual;
  const Verification result = explore::verify(
      *program, {.bounds = {options.max_states.value_or(usual.states), options.max_memory.value_or(usual.megabytes),
                            options.max_mail.value_or(usual.mail)},
                 .timeouts_race = options.timeouts_race,
                 .reduces = !options.no_reduction,
                 .is_weakly_fair = !options.unfair,
                 .progress = std::ref(progress)});
  const double seconds = progress.seconds();
  progress.clear();

  std::string path;
  const std::string transcript = result.refutation ? counterexample(*program, *result.refutation, options, path) : "";
  const std::string assumed = assumptions(*program, options);
  write_results(transcript + (options.format == Format::jsonl ? verdicts_json(*program, result, assumed, path)
                                                              : verdicts_text(*program, result)));
  // A property with a misspelt name is easily proved.
  if (!program->properties.empty())
    write_diagnostics(find_slips_in_queries(*program).render(program->sources, takes_colour(STDERR_FILENO)));
  write_diagnostics(fmt::format("Explored {} and {}{} in {:.2f} s; {}.\n", counted(result.states, "state"),
                                counted(result.transitions, "transition"), result.was_reduced ? ", reduced," : "",
                                seconds, safe(assumed)));
  if (result.refutation) {
    write_diagnostics(fmt::format(
        "The run that shows it has {}{}.{}\n", counted(result.refutation->schedule.size(), "step"),
        result.is_shortest ? "" : ", and may not be the shortest", path.empty() ? "" : " Stored in " + safe(path)));
  }
  return std::array{all_well, found_fault, inconclusive}.at(static_cast<std::size_t>(result.verdict));
}

}  // namespace tropism::cli
