#include "tools/sweep/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "tools/sweep/markup.hpp"

namespace tropism::sweep {
namespace {

// The edges of the plot within the picture.
constexpr Real picture_width = 560;
constexpr Real plot_left = 76;
constexpr Real plot_right = 548;
constexpr Real plot_top = 12;
constexpr Real plot_bottom = 272;
constexpr Real letter_width = 8;

/// The upright axis, which ends on round numbers.
class Scale {
 public:
  explicit Scale(const Spread& extent) {
    const Real range = extent.greatest - extent.least;
    const Real size = std::max(std::abs(extent.least), std::abs(extent.greatest));
    // What differs only by rounding is drawn as level.
    const bool is_level = range <= size * 1e-9L;
    const Real rough = (!is_level ? range : size > 0 ? size : 5) / 5;
    const Real unit = std::pow(10.0L, std::floor(std::log10(rough)));
    step_ = unit * (rough <= unit ? 1 : rough <= 2 * unit ? 2 : rough <= 5 * unit ? 5 : 10);
    first_ = std::floor(extent.least / step_) - (is_level ? 1 : 0);
    steps_ = static_cast<int>(std::ceil(extent.greatest / step_) + (is_level ? 1 : 0) - first_);
  }

  [[nodiscard]] Real y(Real value) const {
    return plot_bottom - ((value / step_ - first_) / steps_ * (plot_bottom - plot_top));
  }

  /// How far long labels reach past the left of the picture.
  [[nodiscard]] Real overhang() const {
    std::size_t letters = 0;
    for (int step = 0; step <= steps_; ++step) letters = std::max(letters, label(step).size());
    return std::max<Real>(0, (letter_width * static_cast<Real>(letters + 1)) - plot_left);
  }

  [[nodiscard]] std::string draw() const {
    std::string svg;
    for (int step = 0; step <= steps_; ++step) {
      svg += fmt::format(R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text class="y" x="{3}" y="{1:.1f}">{4}</text>)"
                         "\n",
                         plot_left, y(value_at(step)), plot_right, plot_left - 6, label(step));
    }
    return svg;
  }

 private:
  [[nodiscard]] Real value_at(int step) const { return (first_ + step) * step_; }
  [[nodiscard]] std::string label(int step) const { return fmt::format("{:.11g}", value_at(step)); }

  Real step_;
  Real first_;
  int steps_;
};

/// The level axis. Numbers stand to scale, and any other values side by side.
class Places {
 public:
  explicit Places(const Factor& parameter) : parameter_(parameter), order_(parameter.values.size()) {
    const bool are_numbers =
        std::ranges::all_of(parameter.values, [](auto& value) { return value.cell.number.has_value(); });
    for (const Factor::Value& value : parameter.values)
      places_.push_back(are_numbers ? value.cell.number.value_or(0) : static_cast<Real>(places_.size()));
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](std::size_t level) { return places_[level]; });
    is_logarithmic_ = are_numbers && grows_by_factors();
    if (is_logarithmic_) std::ranges::transform(places_, places_.begin(), [](Real place) { return std::log(place); });
    is_joined = are_numbers;
  }

  /// From left to right.
  [[nodiscard]] const std::vector<std::size_t>& order() const { return order_; }

  [[nodiscard]] Real x(std::size_t level) const {
    constexpr Real margin = 40;
    const Real low = places_[order_.front()];
    const Real high = places_[order_.back()];
    const Real share = low == high ? 0.5L : (places_[level] - low) / (high - low);
    return plot_left + margin + (share * (plot_right - plot_left - 2 * margin));
  }

  /// A label that would run into the one before is left out.
  [[nodiscard]] std::string draw() const {
    std::string svg;
    Real free_from = 0;
    for (const std::size_t level : order_) {
      const std::string label = clipped(parameter_.values[level].cell.text, 16);
      const Real half = letter_width * static_cast<Real>(display_width(label) + 1) / 2;
      const Real middle = std::min(x(level), picture_width - half);
      if (middle - half < free_from) continue;
      free_from = middle + half;
      svg += fmt::format(R"(<text x="{:.1f}" y="{}">{}</text>)"
                         "\n",
                         middle, plot_bottom + 16, escaped(label));
    }
    return svg + fmt::format(R"(<text class="name" x="{}" y="{}">{}{}</text>)"
                             "\n",
                             (plot_left + plot_right) / 2, plot_bottom + 38, escaped(parameter_.name),
                             is_logarithmic_ ? " (log scale)" : "");
  }

  /// A line between two values would mean nothing if there are none between them.
  bool is_joined;

 private:
  /// As 10, 100 and 1,000 do: the middle value would be crowded against the first.
  [[nodiscard]] bool grows_by_factors() const {
    const Real low = places_[order_.front()];
    const Real high = places_[order_.back()];
    return order_.size() > 2 && low > 0 && high >= 16 * low && places_[order_[(order_.size() - 1) / 2]] <= high / 4;
  }

  const Factor& parameter_;
  std::vector<Real> places_;
  std::vector<std::size_t> order_;
  bool is_logarithmic_;
};

Spread extent_of(std::span<const Line> lines) {
  Spread extent;
  for (const Line& line : lines) {
    for (const Spread& point : line.points) {
      if (point.count == 0) continue;
      for (const Real value :
           {point.least, point.greatest, point.mean - point.deviation(), point.mean + point.deviation()})
        extent.add(value);
    }
  }
  return extent;
}

std::string draw_point(const Spread& point, Real x, const Scale& scale) {
  return fmt::format(
      R"(<g><title>{1} ± {2}, from {3} to {4}, in {5}</title><path class="range" d="M{0:.1f} {6:.1f}V{7:.1f}"/>)"
      R"(<path class="deviation" d="M{0:.1f} {8:.1f}V{9:.1f}"/><circle cx="{0:.1f}" cy="{10:.1f}" r="3.5"/></g>)"
      "\n",
      x, figure(point.mean), figure(point.deviation()), figure(point.least), figure(point.greatest),
      counted(point.count, "run"), scale.y(point.least), scale.y(point.greatest),
      scale.y(point.mean - point.deviation()), scale.y(point.mean + point.deviation()), scale.y(point.mean));
}

/// `shift` keeps its spreads off those of the other lines.
std::string draw_line(const Line& line, const Places& places, const Scale& scale, Real shift) {
  std::string path;
  std::string points;
  bool follows = false;
  for (const std::size_t level : places.order()) {
    const Spread& point = line.points[level];
    const bool goes_on = std::exchange(follows, point.count > 0);
    if (point.count == 0) continue;
    const Real x = places.x(level) + shift;
    path += fmt::format("{}{:.1f} {:.1f}", goes_on ? 'L' : 'M', x, scale.y(point.mean));
    points += draw_point(point, x, scale);
  }
  return places.is_joined ? fmt::format("<path class=\"mean\" d=\"{}\"/>\n{}", path, points) : points;
}

}  // namespace

std::string chart_of(const std::string& quantity, const Factor& parameter, std::span<const Line> lines) {
  const Spread extent = extent_of(lines);
  if (extent.count == 0) return {};
  const Scale scale(extent);
  const Places places(parameter);
  const std::string title = escaped(parameter.name.empty() ? quantity : quantity + " against " + parameter.name);
  std::string drawing = scale.draw() + places.draw();
  std::string legend;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const Real shift = 7 * (static_cast<Real>(index) - static_cast<Real>(lines.size() - 1) / 2);
    drawing += fmt::format("<g class=\"hue{}\">\n{}</g>\n", index, draw_line(lines[index], places, scale, shift));
    if (!lines[index].label.empty())
      legend += fmt::format(R"( <span class="hue{}">{}</span>)", index, escaped(lines[index].label));
  }
  return fmt::format(
      "<figure><figcaption><b>{0}</b>{1}</figcaption>\n"
      "<svg viewBox=\"{3} 0 {4} 320\" role=\"img\" aria-label=\"{0}\">\n{2}</svg></figure>\n",
      title, legend, drawing, 0 - scale.overhang(), picture_width + scale.overhang());
}

}  // namespace tropism::sweep
