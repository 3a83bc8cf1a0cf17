#include "tools/history/explanation.hpp"

#include <fmt/format.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value_from.hpp>

#include "base/text.hpp"
#include "tools/report/summary.hpp"

namespace tropism {
namespace {

namespace json = boost::json;

std::string line_of(const json::object& object) { return json::serialize(object) + '\n'; }

std::string cause_json(const Cause& cause) {
  constexpr std::array kinds{"came", "holds", "derived", "gone", "never", "underived", "failed"};
  json::object object{{"event", std::array{"belief", "desire", "intention"}.at(static_cast<std::size_t>(cause.space))},
                      {"agent", cause.agent},
                      {"term", cause.term},
                      {"rule", cause.rule},
                      {"place", cause.place},
                      {"bindings", cause.bindings},
                      {"desires", json::value_from(cause.desires)},
                      {"occasion", cause.occasion}};
  if (!cause.reason.empty()) object["reason"] = cause.reason;
  if (cause.date) object.insert({{"round", cause.date->round}, {"time", cause.date->time}});
  if (cause.kind != Cause::Kind::came)
    object.insert(
        {{"finding", kinds.at(static_cast<std::size_t>(cause.kind))}, {"notes", json::value_from(cause.notes)}});
  return line_of(object);
}

std::string verb_of(const Cause& cause) {
  const auto space = static_cast<std::size_t>(cause.space);
  std::string present = std::array{"believes", "desires", "intends"}.at(space);
  std::string past = std::array{"believed", "desired", "intended"}.at(space);
  switch (cause.kind) {
    case Cause::Kind::holds:
    case Cause::Kind::derived:
      return present;
    case Cause::Kind::never:
      return "has never " + past;
    case Cause::Kind::underived:
      return "does not believe";
    case Cause::Kind::failed:
      return "failed at";
    default:
      return past;
  }
}

std::string cause_text(const Cause& cause, bool is_first) {
  std::string text;
  const auto add = [&](std::string_view indent, const std::string& line) { ((text += indent) += safe(line)) += '\n'; };
  add("      ", fmt::format("{}{} {} {}", is_first && cause.kind != Cause::Kind::came ? "" : "because ", cause.agent,
                            verb_of(cause), cause.term));
  const std::string_view indent = "        ";
  if (cause.date && cause.date->round > 0)
    add(indent, (cause.kind == Cause::Kind::holds ? "since " : "in ") + date_text(*cause.date));
  if (!cause.rule.empty())
    add(indent, fmt::format("{} {} ({})", cause.kind == Cause::Kind::failed ? "in" : "by", cause.rule, cause.place));
  const bool was_added =
      cause.kind == Cause::Kind::came || cause.kind == Cause::Kind::holds || cause.kind == Cause::Kind::gone;
  if (cause.rule.empty() && cause.occasion.empty() && was_added) add(indent, "by the initial state");
  if (!cause.bindings.empty()) add(indent, "with " + cause.bindings);
  for (const std::string& desire : cause.desires) add(indent, "to serve the desire " + desire);
  if (!cause.occasion.empty()) add(indent, "on " + cause.occasion);
  if (!cause.reason.empty()) add(indent, "for the reason " + cause.reason);
  for (const std::string& note : cause.notes) add(indent, note);
  return text;
}

json::value event_json(const std::optional<KeptEvent>& event) {
  if (!event) return nullptr;
  std::string line;
  append_json_line(line, event->get());
  return json::parse(line);
}

json::object tally_json(const Tally& tally) {
  json::object object;
  for (std::size_t kind = 0; kind < event_names.size(); ++kind) object[event_names.at(kind)] = tally.counts.at(kind);
  return object;
}

std::string comparison_json(const Comparison& comparison, bool is_changed) {
  json::object object{{"same", !comparison.difference}, {"agreed", comparison.agreed}};
  if (const auto& difference = comparison.difference) {
    object["difference"] = {{"stored", event_json(difference->stored)},
                            {"stored_rule", comparison.stored_rule},
                            {"rerun", event_json(difference->rerun)},
                            {"rerun_rule", comparison.rerun_rule}};
  }
  if (!is_changed) return line_of(object);
  object["edited_rules"] = json::value_from(comparison.edited_rules);
  object["stored"] = tally_json(comparison.stored);
  object["rerun"] = tally_json(comparison.rerun);
  object["conversations"] = {{"same", comparison.same.count},
                             {"changed", comparison.changed.count},
                             {"gone", comparison.gone.count},
                             {"new", comparison.added.count}};
  object["cut_off"] = comparison.cut_off_at != 0;
  return line_of(object);
}

std::string side_text(std::string_view label, const std::optional<KeptEvent>& event, const std::string& rule,
                      const Style& style) {
  std::string text = fmt::format("{}\n", label);
  if (!event) return text + "      nothing more\n";
  append_text_line(text, event->get(), style);
  return rule.empty() ? text : text + "      by " + safe(rule) + '\n';
}

std::string count_text(std::string_view label, const ConversationCount& conversations) {
  if (conversations.count == 0) return {};
  return fmt::format("  {} {}: {}{}\n", counted(conversations.count, "conversation"), label,
                     safe(fmt::to_string(fmt::join(conversations.first_few, ", "))),
                     conversations.count > conversations.first_few.size() ? ", …" : "");
}

}  // namespace

std::string chain_text(const Chain& chain, const Style& style) {
  std::string text;
  for (const Cause& cause : chain.links) {
    if (!cause.message) {
      text += style.format == Format::jsonl ? cause_json(cause) : cause_text(cause, text.empty());
      continue;
    }
    if (style.format == Format::text && !text.empty()) text += "      which was set off by\n";
    append_event(text, cause.message->get(), style);
    if (cause.held_behind.empty()) continue;
    text += style.format == Format::jsonl ? line_of({{"event", "held"}, {"behind", cause.held_behind}})
                                          : fmt::format("      after it was held behind {}\n", safe(cause.held_behind));
  }
  if (chain.end == Chain::End::elsewhere) {
    text += style.format == Format::jsonl
                ? line_of({{"event", "elsewhere"}, {"node", chain.node}, {"seq", chain.next_seq}})
                : fmt::format("      which was set off by message {} of node {}\n", chain.next_seq, safe(chain.node));
  }
  return text;
}

std::string verdicts_text(const std::vector<Verdict>& verdicts, Format format) {
  constexpr std::array kinds{"goal_failed", "already_fired", "held_back", "due", "ran", "never_matched", "stopped"};
  std::string text;
  for (const Verdict& verdict : verdicts) {
    if (format == Format::text) text += safe(fmt::format("{} ({}):", verdict.rule, verdict.place)) + '\n';
    for (const auto& [kind, sentence, place] : verdict.findings) {
      text += format == Format::text
                  ? "  " + safe(place.empty() ? sentence : fmt::format("{} ({})", sentence, place)) + '\n'
                  : line_of({{"rule", verdict.rule},
                             {"finding", kinds.at(static_cast<std::size_t>(kind))},
                             {"text", sentence},
                             {"place", place.empty() ? verdict.place : place}});
    }
  }
  return text;
}

std::string comparison_text(const Comparison& comparison, const std::string& changed_file, const Style& style) {
  if (style.format == Format::jsonl) return comparison_json(comparison, !changed_file.empty());
  const std::string other = changed_file.empty() ? "run again" : "with " + safe(changed_file);
  const std::string cut_off = comparison.cut_off_at == 0
                                  ? ""
                                  : fmt::format("  {} it had not ended after {}, and was stopped there\n", other,
                                                counted(comparison.cut_off_at, "round"));
  if (!comparison.difference)
    return fmt::format("No difference: {} the same when {}{}.\n{}", counted(comparison.agreed, "event"),
                       changed_file.empty() ? "" : "run ", other, cut_off);
  std::string text =
      fmt::format("The first difference comes after {} that agree.\n", counted(comparison.agreed, "event"));
  text += side_text("Stored:", comparison.difference->stored, comparison.stored_rule, style);
  text += side_text(fmt::format("{}{}:", changed_file.empty() ? "R" : "W", other.substr(1)),
                    comparison.difference->rerun, comparison.rerun_rule, style);
  if (changed_file.empty()) return text;
  if (!comparison.edited_rules.empty()) text += "New or edited:\n";
  for (const std::string& rule : comparison.edited_rules) text += "  " + safe(rule) + '\n';
  return text +
         fmt::format("In all:\n  stored: {}\n  {}: {}\n", tally_text(comparison.stored), other,
                     tally_text(comparison.rerun)) +
         cut_off + count_text("changed", comparison.changed) + count_text("gone", comparison.gone) +
         count_text("new", comparison.added) + count_text("unchanged", comparison.same);
}

}  // namespace tropism
