#include "tools/verify/zones.hpp"

namespace tropism::verify {

/// `at(i, j)` is the most by which i can run out after j. Every bound is as tight as the others allow.
class Zones::Matrix {
 public:
  /// A row of another matrix, and how much later this one runs out.
  using Source = std::pair<std::size_t, std::int64_t>;

  explicit Matrix(std::size_t its_size) : size(its_size), bounds(its_size * its_size) {}

  std::int64_t& at(std::size_t row, std::size_t column) { return bounds[(row * size) + column]; }
  [[nodiscard]] std::int64_t at(std::size_t row, std::size_t column) const { return bounds[(row * size) + column]; }

  [[nodiscard]] Matrix select(const std::vector<Source>& sources) const {
    Matrix made(sources.size());
    for (std::size_t row = 0; row < made.size; ++row) {
      for (std::size_t column = 0; column < made.size; ++column)
        made.at(row, column) =
            at(sources[row].first, sources[column].first) + sources[row].second - sources[column].second;
    }
    return made;
  }

  /// Nothing if no times are left.
  [[nodiscard]] std::optional<Matrix> with(std::size_t later, std::size_t earlier, std::int64_t most) const {
    if (at(earlier, later) + most < 0) return std::nullopt;
    Matrix made = *this;
    for (std::size_t row = 0; row < size; ++row) {
      for (std::size_t column = 0; column < size; ++column)
        made.at(row, column) = std::min(at(row, column), at(row, later) + most + at(earlier, column));
    }
    return made;
  }

  std::size_t size;
  std::vector<std::int64_t> bounds;
};

Zones::Zones() { intern(Matrix(1)); }

Zones::Matrix Zones::matrix(Id zone) const {
  const Words words = zones_[zone];
  Matrix made(words.front());
  for (std::size_t index = 0; index < made.bounds.size(); ++index)
    made.bounds[index] = wide_at<std::int64_t>(words, 1 + (2 * index));
  return made;
}

Id Zones::intern(const Matrix& matrix) {
  std::vector<Id> words{static_cast<Id>(matrix.size)};
  for (const std::int64_t bound : matrix.bounds) append_wide(words, bound);
  return zones_(words);
}

Id Zones::waited(Id zone) {
  if (zone == no_timers) return zone;
  Matrix made = matrix(zone);
  for (std::size_t timer = 1; timer < made.size; ++timer) {
    made.at(0, timer) = 0;
    for (std::size_t other = 1; other < made.size; ++other)
      made.at(0, timer) = std::min(made.at(0, timer), made.at(other, timer));
  }
  return intern(made);
}

Id Zones::changed(Id zone, Id first, Id count, const TimerChange& change) {
  if (change.set.empty() && change.kept.size() == count) return zone;
  const Matrix old = matrix(zone);
  std::vector<Matrix::Source> sources;
  for (std::size_t row = 0; row <= first; ++row) sources.emplace_back(row, 0);
  for (const Id kept : change.kept) sources.emplace_back(1 + first + kept, 0);
  for (const std::int64_t delay : change.set) sources.emplace_back(0, std::min(delay, longest_delay));
  for (std::size_t row = 1 + first + count; row < old.size; ++row) sources.emplace_back(row, 0);
  return intern(old.select(sources));
}

void Zones::split(const Matrix& zone, std::size_t timer, std::vector<Id>& expired,
                  const std::function<void(Words, Id)>& visit) {
  if (timer == zone.size) {
    std::vector<Matrix::Source> left;
    for (std::size_t row = 0; row < zone.size; ++row) {
      if (!std::ranges::binary_search(expired, row - 1)) left.emplace_back(row, 0);
    }
    if (!expired.empty()) visit(expired, intern(zone.select(left)));
    return;
  }
  if (const auto due = zone.with(timer, 0, 0)) {
    expired.push_back(static_cast<Id>(timer - 1));
    split(*due, timer + 1, expired, visit);
    expired.pop_back();
  }
  if (const auto pending = zone.with(0, timer, -1)) split(*pending, timer + 1, expired, visit);
}

void Zones::for_each_expiry(Id zone, const std::function<void(Words, Id)>& visit) {
  std::vector<Id> expired;
  split(matrix(zone), 1, expired, visit);
}

}  // namespace tropism::verify
