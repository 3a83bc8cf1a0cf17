#include "language/syntax/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/unicode.hpp"
#include "language/syntax/encoding.hpp"

namespace tropism {
namespace {

constexpr std::size_t block_size = 256;

std::uint32_t count_characters(std::string_view text) {
  return static_cast<std::uint32_t>(std::ssize(text) - std::ranges::count_if(text, syntax::is_continuation));
}

/// A file's name may be any bytes, but it ends up in JSON.
std::string as_valid_text(std::string_view name) {
  std::string text;
  while (!name.empty()) {
    const syntax::Character character = syntax::first_character(name);
    text += character.valid ? name.substr(0, character.length) : "\uFFFD";
    name.remove_prefix(character.length);
  }
  return text;
}

}  // namespace

std::uint32_t Sources::add(SourceFile file) {
  file.text = syntax::in_plain_form(file.text);
  file.name = as_valid_text(file.name);
  const std::string_view all = file.text;

  Index index{.line_starts = {0}, .characters = {0}};
  for (auto at = all.find('\n'); at != std::string_view::npos; at = all.find('\n', at + 1)) {
    index.line_starts.push_back(static_cast<std::uint32_t>(at + 1));
  }
  for (std::size_t at = 0; at < all.size(); at += block_size) {
    index.characters.push_back(index.characters.back() + count_characters(all.substr(at, block_size)));
  }

  indexes_.push_back(std::move(index));
  files_.push_back(std::move(file));
  return static_cast<std::uint32_t>(files_.size() - 1);
}

std::string_view Sources::text(Span span) const {
  const std::string_view all = files_[span.file].text;
  return all.substr(std::min<std::size_t>(span.begin, all.size()), std::max(span.begin, span.end) - span.begin);
}

Position Sources::position(Span span) const {
  const auto& starts = indexes_[span.file].line_starts;
  const auto next = std::ranges::upper_bound(starts, span.begin);
  return {.line = static_cast<std::uint32_t>(next - starts.begin()),
          .column = 1 + characters_before(span.file, span.begin) - characters_before(span.file, next[-1])};
}

std::string_view Sources::line(Span span) const {
  const std::string_view all = files_[span.file].text;
  const auto& starts = indexes_[span.file].line_starts;
  const auto next = std::ranges::upper_bound(starts, span.begin);
  return all.substr(0, next == starts.end() ? all.size() : *next - 1).substr(next[-1]);
}

void Sources::derive(std::uint32_t file, const std::vector<DerivedLine>& lines) {
  std::string text;
  for (const DerivedLine& line : lines) (text += line.text) += '\n';
  add({files_[file].name, std::move(text)});
  files_[file] = std::move(files_.back());
  indexes_[file] = std::move(indexes_.back());
  for (const DerivedLine& line : lines) indexes_[file].origins.push_back(line.origin);
  files_.pop_back();
  indexes_.pop_back();
}

Span Sources::origin(Span span) const {
  const std::vector<Span>& origins = indexes_[span.file].origins;
  return origins.empty() ? span : origins[std::min<std::size_t>(position(span).line, origins.size()) - 1];
}

std::string Sources::place(Span span) const {
  span = origin(span);
  const auto at = position(span);
  return fmt::format("{}:{}:{}", files_[span.file].name, at.line, at.column);
}

std::uint32_t Sources::characters_before(std::uint32_t file, std::size_t offset) const {
  const auto before = std::string_view(files_[file].text).substr(0, offset);
  const auto block = before.size() / block_size;
  return indexes_[file].characters[block] + count_characters(before.substr(block * block_size));
}

}  // namespace tropism
