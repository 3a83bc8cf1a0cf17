#include "outside/wire/json_mistake.hpp"

#include <algorithm>
#include <utility>

#include "language/syntax/encoding.hpp"

namespace tropism::wire {

std::string explain_json(std::string_view text, std::size_t stopped, const std::string& said) {
  if (auto why = syntax::explain_wide(text)) return std::move(*why);
  const std::string_view rest = text.substr(std::min(stopped, text.size()));
  if (auto why = syntax::explain_stray(rest)) return std::move(*why);
  if (rest.starts_with('\'')) return "write double quotes, not single ones";
  if (rest.starts_with("NaN") || rest.starts_with("Infinity") || rest.starts_with("None"))
    return "write null where there is no value";
  if (rest.starts_with('\n') || rest.starts_with('\r')) return "a string is still open at the end of the line";
  return said;
}

}  // namespace tropism::wire
