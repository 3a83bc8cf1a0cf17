#include "language/syntax/text_file.hpp"

#include <algorithm>
#include <fstream>

namespace tropism {

std::optional<std::string> read_first_bytes(const std::filesystem::path& path, std::size_t most) {
  constexpr std::size_t chunk = std::size_t{64} << 10U;
  std::ifstream in(path, std::ios::binary);
  std::string text;
  while (in && text.size() < most) {
    const std::size_t had = text.size();
    text.resize(std::min(had + chunk, most));
    in.read(text.data() + had, static_cast<std::streamsize>(text.size() - had));
    text.resize(had + static_cast<std::size_t>(in.gcount()));
  }
  if (!in && !in.eof()) return std::nullopt;
  return text;
}

}  // namespace tropism
