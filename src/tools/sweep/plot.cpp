#include "tools/sweep/plot.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tools/sweep/chart.hpp"
#include "tools/sweep/markup.hpp"

namespace tropism::sweep {
namespace {

constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { max-width: 1160px; margin: 24px auto; padding: 0 16px; background: #fff; color: #1c2330; font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { font-size: 22px; } h2 { margin-top: 32px; font: 600 16px ui-monospace, monospace; }
p { margin: 4px 0; }
figure { display: inline-block; width: 560px; max-width: 100%; margin: 12px 16px 4px 0; vertical-align: bottom; }
figcaption span { margin-left: 10px; color: var(--tone); } figcaption span::before { content: "●\a0"; }
.hue0 { --tone: #1d5fb4; } .hue1 { --tone: #c2410c; } .hue2 { --tone: #0b7a6b; }
.hue3 { --tone: #b0368c; } .hue4 { --tone: #5a7000; } .hue5 { --tone: #475569; }
text { fill: #5d6879; font-size: 12px; text-anchor: middle; } .y { text-anchor: end; dominant-baseline: middle; }
.name { fill: #1c2330; font-size: 13px; }
path { fill: none; stroke: var(--tone); } circle { fill: var(--tone); }
.grid { stroke: #e3e7ed; } .mean { stroke-width: 1.5; } .deviation { stroke-width: 7; opacity: .3; }
summary { color: #5d6879; cursor: pointer; } table { border-collapse: collapse; }
th, td { padding: 2px 10px; border-bottom: 1px solid #e3e7ed; text-align: right; }
</style>
)";

constexpr std::string_view how_to_read =
    "Each run counts once, with the mean of its solutions. A dot is the mean over the seeds, a bar reaches one "
    "standard "
    "deviation to each side, and a thin line goes from the least run to the greatest.";

bool has_points(const std::vector<Spread>& quantity) {
  return std::ranges::any_of(quantity, [](const Spread& point) { return point.count > 0; });
}

bool varies(const std::vector<Spread>& quantity) {
  Spread all;
  for (const Spread& point : quantity) {
    if (point.count == 0) continue;
    all.add(point.least);
    all.add(point.greatest);
  }
  return all.least != all.greatest;
}

}  // namespace

Plot::Plot(const Design& design, const std::vector<Measure>& measures) : design_(design) {
  if (design.combinations() > most_combinations)
    throw InputError(fmt::format("a page may have at most {} of values", counted(most_combinations, "combination")));
  const Quantity empty(design.combinations());
  for (const Measure& measure : measures)
    sections_.push_back({&measure, empty, std::vector(measure.variables.size(), empty)});
}

void Plot::add(std::size_t run, const std::vector<Reading>& readings) {
  const std::size_t combination = run / design_.seeds().values.size();
  for (std::size_t index = 0; index < sections_.size(); ++index) {
    Section& section = sections_[index];
    section.solutions[combination].add(static_cast<Real>(readings[index].solutions));
    for (std::size_t variable = 0; variable < section.variables.size(); ++variable) {
      if (const std::optional<double> mean = readings[index].means[variable])
        section.variables[variable][combination].add(*mean);
    }
  }
}

std::string Plot::page(const std::string& title, const std::vector<std::string>& notes) const {
  std::string html = fmt::format("{0}<title>{1}</title>\n<h1>{1}</h1>\n", page_head, escaped(title));
  for (const std::string& note : notes) html += fmt::format("<p>{}</p>\n", escaped(note));
  html += fmt::format("<p>{}</p>\n", how_to_read);
  for (const Section& section : sections_) html += section_of(section);
  return html + "</html>\n";
}

std::string Plot::section_of(const Section& section) const {
  std::string html;
  for (std::size_t index = 0; index < section.variables.size(); ++index) {
    const Measure::Variable& variable = section.measure->variables[index];
    if (!variable.names_agent) html += charts_of(variable.name, section.variables[index]);
  }
  // A mean misleads if one cannot see that it is of fewer solutions in some runs.
  if (html.empty() || varies(section.solutions)) html += charts_of("solutions in a run", section.solutions);
  return fmt::format("<h2>{}</h2>\n{}", escaped(section.measure->text), html);
}

std::string Plot::charts_of(const std::string& name, const Quantity& quantity) const {
  if (!has_points(quantity)) return {};
  std::string charts;
  for (std::size_t parameter = 0; parameter < design_.parameters().size(); ++parameter) {
    if (design_.parameters()[parameter].values.size() > 1) charts += charts_against(parameter, name, quantity);
  }
  if (charts.empty()) charts = chart_of(name, {"", {{"", {"all runs"}}}}, std::vector{Line{"", quantity}});
  return fmt::format("<section>\n{}<details><summary>The figures for {}</summary>\n{}</details>\n</section>\n", charts,
                     escaped(name), table_of(quantity));
}

/// A line for each combination of the other parameters, on as many charts as that takes.
std::string Plot::charts_against(std::size_t parameter, const std::string& name, const Quantity& quantity) const {
  const std::vector<Factor>& all = design_.parameters();
  std::vector<Line> lines;
  for (std::size_t first = 0; first < quantity.size(); ++first) {
    if (design_.level(first, parameter) != 0) continue;
    std::vector<std::string> others;
    for (std::size_t other = 0; other < all.size(); ++other) {
      if (other != parameter && all[other].values.size() > 1)
        others.push_back(all[other].name + " = " + all[other].values[design_.level(first, other)].term);
    }
    Line& line = lines.emplace_back(Line{fmt::to_string(fmt::join(others, ", ")), {}});
    for (std::size_t level = 0; level < all[parameter].values.size(); ++level)
      line.points.push_back(quantity[first + (level * design_.stride(parameter))]);
  }
  std::string charts;
  for (std::size_t first = 0; first < lines.size(); first += most_lines)
    charts +=
        chart_of(name, all[parameter], std::span(lines).subspan(first, std::min(most_lines, lines.size() - first)));
  return charts;
}

std::string Plot::table_of(const Quantity& quantity) const {
  const std::vector<Factor>& all = design_.parameters();
  std::string html = "<table><tr>";
  for (const Factor& factor : all) html += "<th>" + escaped(factor.name);
  html += "<th>runs<th>mean<th>deviation<th>least<th>greatest\n";
  for (std::size_t combination = 0; combination < quantity.size(); ++combination) {
    html += "<tr>";
    for (std::size_t parameter = 0; parameter < all.size(); ++parameter)
      html += "<td>" + escaped(all[parameter].values[design_.level(combination, parameter)].term);
    const Spread& point = quantity[combination];
    html += fmt::format("<td>{}", point.count);
    for (const Real number : {point.mean, point.deviation(), point.least, point.greatest})
      html += "<td>" + (point.count == 0 ? "" : figure(number));
    html += '\n';
  }
  return html + "</table>\n";
}

}  // namespace tropism::sweep
