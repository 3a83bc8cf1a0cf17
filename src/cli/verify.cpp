#include <fmt/format.h>
#include <unistd.h>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <boost/json/value_from.hpp>

#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "language/compile/read_term.hpp"
#include "tools/check/vacuity.hpp"
#include "tools/verify/counterexample.hpp"
#include "tools/verify/verification.hpp"

namespace tropism::cli {
namespace {

struct VerifyOptions {
  Parser& parser;
  std::string& file = source_option(parser);
  Texts& settings = seed_option(parser, settings_option(parser));
  StoreOptions store{parser};
  bool& timeouts_race = parser.flag("--race-timeouts", "Let time pass at any moment, so that timeouts race messages");
  bool& unfair = parser.flag("--unfair", "Also count runs that put off an agent, a message or time for ever");
  bool& no_reduction = parser.flag("--no-reduction", "Visit every state, also where the order of steps cannot matter");
  Number& max_states = parser.number("--max-states", "Give up after so many states; by default 50000000");
  Number& max_memory = parser.number("--max-memory", "Give up when the states need more; by default 4096", {"MB"});
  Number& max_mail = parser.number("--max-mail", "Follow no run in which an agent has more unread; by default 200");
  std::string& contents =
      parser.text("--contents", "What external agents may say; by default what the rules suggest", {"LIST"});
  Number& max_open =
      parser.number("--max-open", "How many conversations an external agent may have open; by default 2");
  Number& timeout = parser.number("--timeout", "Give up after so long", {"SECONDS"});
  Format& format = format_option(parser);
  bool& quiet = parser.flag("-q,--quiet", "Show no progress and no transcript");
};

using verify::Refutation;
using verify::Verdict;
using verify::Verification;
using SteadyClock = std::chrono::steady_clock;

std::string_view word_for(Verdict verdict) {
  return std::array{"proved", "inconclusive", "vacuous", "refuted"}.at(static_cast<std::size_t>(verdict));
}

/// Shows how far the search has come, and stops it when its time is up.
class Progress {
 public:
  explicit Progress(const VerifyOptions& options) : options_(options) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  bool operator()(const verify::Search& search) {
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
  const VerifyOptions& options_;
  bool is_live_ = takes_colour(STDERR_FILENO);
  bool shown_ = false;
  SteadyClock::time_point began_ = SteadyClock::now();
  SteadyClock::time_point next_ = began_ + std::chrono::milliseconds(500);
};

/// All that there is to say, but for the counter-example's transcript.
struct Findings {
  const Program& program;
  const VerifyOptions& options;
  Verification result;
  std::vector<Vacuity> vacuities;

  [[nodiscard]] std::string assumptions() const {
    std::string text = options.timeouts_race ? "timeouts race messages" : "time passes only when no agent can move";
    if (program.has_externals()) {
      text += fmt::format(
          "; each outside party keeps to its protocols, opens only what a rule listens for, and has at most {} open",
          counted(options.max_open.value_or(verify::Liberties{}.most_open), "conversation"));
    }
    if (!result.rests_on_fairness) return text;
    text += options.unfair ? "; no fairness" : "; weak fairness for each agent, each channel and time";
    for (const Property& constraint : program.fairness) {
      if (std::ranges::count(vacuities, &constraint, &Vacuity::property) == 0) text += "; fairness " + constraint.name;
    }
    return text;
  }

  [[nodiscard]] std::string_view source_of_contents() const { return options.contents.empty() ? "suggested" : "given"; }

  [[nodiscard]] std::string why_vacuous() const {
    const Vacuity& first = vacuities.front();
    const bool is_property =
        std::ranges::any_of(program.properties, [&](const Property& each) { return &each == first.property; });
    return fmt::format("{} {} says nothing: {}", is_property ? "property" : "fairness", first.property->name,
                       first.reason);
  }

  [[nodiscard]] std::string reason() const {
    if (!result.counterexample) return result.verdict == Verdict::vacuous ? why_vacuous() : result.doubt;
    const auto& [kind, reason, schedule, is_shortest] = *result.counterexample;
    if (kind == Refutation::Kind::bad_end) return "a run can end badly: " + reason;
    if (kind == Refutation::Kind::bad_loop) return "a run can go on for ever, and all that time: " + reason;
    if (kind == Refutation::Kind::fault) return reason;
    return fmt::format("property {} does not hold{}", reason,
                       schedule.ends_mid_step ? " at a moment within the last step" : "");
  }

  [[nodiscard]] std::string text() const {
    std::string text;
    if (program.has_externals()) {
      text += fmt::format("The outside parties may stay silent, or say these {} contents:\n", source_of_contents());
      for (const auto& [act, contents] : result.contents)
        text += safe(fmt::format("  {}: {}", act, fmt::join(contents, ", "))) + '\n';
    }
    const auto add = [&](Verdict verdict, std::string_view what) {
      const bool was_cut_short = verdict == Verdict::inconclusive && result.counterexample;
      text += fmt::format("{:<14}{}\n", was_cut_short ? "not checked" : word_for(verdict), safe(what));
    };
    add(result.conduct,
        "conduct: no violation, rule error or insincere act, each expect is met, and no reply stays owed");
    for (std::size_t index = 0; index < program.properties.size(); ++index)
      add(result.properties[index], "property " + program.properties[index].name);
    if (result.verdict == Verdict::proved)
      return text + (program.has_externals() ? "Proved, for those contents.\n" : "Proved.\n");
    std::string word(word_for(result.verdict));
    word.front() = static_cast<char>(std::toupper(word.front()));
    return text + fmt::format("{}: {}{}\n", word, safe(reason()), result.counterexample ? "" : ".");
  }

  [[nodiscard]] std::string json(const std::string& run) const {
    namespace json = boost::json;
    json::object properties;
    for (std::size_t index = 0; index < program.properties.size(); ++index)
      properties[program.properties[index].name] = word_for(result.properties[index]);
    json::object object{{"event", "verdict"},
                        {"verdict", word_for(result.verdict)},
                        {"conduct", word_for(result.conduct)},
                        {"properties", properties},
                        {"assumptions", assumptions()},
                        {"states", result.states},
                        {"transitions", result.transitions},
                        {"ends", result.ends},
                        {"bytes", result.bytes},
                        {"reduced", result.was_reduced}};
    if (program.has_externals()) {
      object["contents"] = json::value_from(result.contents);
      object["contents_are"] = source_of_contents();
    }
    if (result.verdict != Verdict::proved) object["reason"] = reason();
    if (result.counterexample) {
      const verify::Schedule& schedule = result.counterexample->schedule;
      object["steps"] = schedule.turns.size();
      object["loop"] = schedule.loop ? json::value(*schedule.loop + 1) : json::value();
      object["run"] = run.empty() ? json::value() : json::value(run);
    }
    return json::serialize(object) + '\n';
  }

  [[nodiscard]] std::string warnings() const {
    Diagnostics all;
    std::set<std::pair<std::uint32_t, std::uint32_t>> places;
    for (const Vacuity& each : vacuities) {
      if (places.emplace(each.span.file, each.span.begin).second)
        all.warning(each.code, each.span, each.reason, each.hint);
    }
    return all.render(program.sources, takes_colour(STDERR_FILENO));
  }
};

/// Gives its transcript, and sets the path of its file.
std::string counterexample(const Program& program, const verify::Counterexample& found, const VerifyOptions& options,
                           std::string& path) {
  const Style style{options.format, layout_of(program), takes_colour(STDOUT_FILENO)};
  Destination destination{options.store.database, std::filesystem::path(options.file).stem().string()};
  constexpr std::string_view repeating = "From here on it repeats for ever:\n";
  std::string text;
  verify::run_counterexample(program.text, found, options.store.no_database ? nullptr : &destination, style.layout,
                             [&](const Event* event) {
                               if (event != nullptr) append_event(text, *event, style);
                               if (event == nullptr && options.format == Format::text) text += repeating;
                             });
  if (text.ends_with(repeating)) text += "  steps that send and print nothing\n";
  path = destination.path.string();
  return options.quiet ? std::string() : text;
}

verify::Liberties liberties_of(Program& program, const VerifyOptions& options) {
  verify::Liberties liberties;
  if (!program.has_externals() && (options.max_open || !options.contents.empty()))
    throw InputError("--contents and --max-open are about external agents, and this system has none");
  liberties.most_open =
      static_cast<verify::Id>(std::min<std::uint64_t>(options.max_open.value_or(liberties.most_open), UINT32_MAX));
  if (liberties.most_open == 0) throw InputError("--max-open must be at least 1");
  if (options.contents.empty()) return liberties;
  try {
    liberties.contents = read_term(program.terms, options.contents);
  } catch (const InputError& error) {
    throw InputError(fmt::format("--contents: {}", error.what()));
  }
  if (liberties.contents.sense() != Sense::cons || !is_whole_list(liberties.contents))
    throw InputError("--contents takes a list with at least one term, as in '[deliver(book), 5]'");
  return liberties;
}

Exit verify(const VerifyOptions& options) {
  const std::unique_ptr<Program> program = load_program(options.file, options.settings);
  if (!options.store.database.empty() && std::filesystem::exists(options.store.database))
    throw InputError(fmt::format("{} exists already, and --db never overwrites", options.store.database));
  verify::require_checkable(*program);
  Findings findings{*program, options, {}, find_vacuities(*program)};
  Progress progress(options);
  const verify::Bounds usual;
  verify::Question question{
      .bounds = {options.max_states.value_or(usual.states), options.max_memory.value_or(usual.megabytes),
                 options.max_mail.value_or(usual.mail)},
      .timeouts_race = options.timeouts_race,
      .reduces = !options.no_reduction,
      .is_weakly_fair = !options.unfair,
      .liberties = liberties_of(*program, options),
      .progress = std::ref(progress)};
  for (const Vacuity& vacuity : findings.vacuities) question.vacuous.insert(vacuity.property);
  const Verification& result = findings.result = verify::verify(*program, question);
  const double seconds = progress.seconds();
  progress.clear();
  for (const auto& [property, query] : result.unborn)
    findings.vacuities.push_back({property, "unknown-agent", query->span, "no run has the agent that this is about",
                                  "is it spawned under another name?"});

  std::string path;
  const std::string transcript =
      result.counterexample ? counterexample(*program, *result.counterexample, options, path) : "";
  write_results(transcript + (options.format == Format::jsonl ? findings.json(path) : findings.text()));
  write_diagnostics(findings.warnings());
  write_diagnostics(fmt::format("Explored {} and {}{} in {:.2f} s; {}.\n", counted(result.states, "state"),
                                counted(result.transitions, "transition"), result.was_reduced ? ", reduced," : "",
                                seconds, safe(findings.assumptions())));
  if (const auto& found = result.counterexample) {
    write_diagnostics(fmt::format("The run that shows it has {}{}.{}\n", counted(found->schedule.turns.size(), "step"),
                                  found->is_shortest ? "" : ", and may not be the shortest",
                                  path.empty() ? "" : " Stored in " + safe(path)));
  }
  return std::array{all_well, inconclusive, inconclusive, found_fault}.at(static_cast<std::size_t>(result.verdict));
}

}  // namespace

const Command verify_command{"verify", "Check every schedule of a system",
                             "  tropism verify philosophers.mas --set philosophers=3\n"
                             "  tropism verify shop.mas --race-timeouts",
                             with_options<VerifyOptions, verify>};

}  // namespace tropism::cli
