// libFuzzer's way in: `tropism_fuzz TARGET FOLDER [OPTIONS]` adds the target's seeds to the folder, and fuzzes from it.
// In place of the folder there may be files, which are only run. With no arguments, it lists the targets.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "fuzz/seeds.hpp"
#include "support/paths.hpp"

namespace {

using tropism::fuzz::Target;

const Target* chosen = nullptr;

void add_seeds(const std::filesystem::path& folder) {
  int number = 0;
  for (const std::string& seed : chosen->seeds()) std::ofstream(folder / fmt::format("seed-{}", ++number)) << seed;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage): libFuzzer calls these
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  static std::vector<std::string> words(*arguments, *arguments + *count);
  const auto targets = tropism::fuzz::targets();
  const auto found = std::ranges::find(targets, words.size() < 3 ? "" : words[1], &Target::name);
  if (found == targets.end()) {
    if (words.size() > 1) fmt::print(stderr, "Usage: {} TARGET FOLDER [OPTIONS], with one of these:\n", words[0]);
    for (const Target* target : targets) fmt::print("{}\n", target->name);
    std::exit(words.size() > 1 ? 2 : 0);
  }
  chosen = *found;
  if (std::filesystem::is_directory(words[2])) add_seeds(words[2]);
  words[1] = fmt::format("-max_len={}", chosen->longest_input);
  if (!chosen->dictionary.empty()) {
    const std::filesystem::path folder = tropism::test::source_root() / "tests/fuzz/words";
    words.insert(words.begin() + 1, fmt::format("-dict={}/{}.dict", folder.string(), chosen->dictionary));
  }

  static std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  *count = static_cast<int>(pointers.size());
  pointers.push_back(nullptr);
  *arguments = pointers.data();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  chosen->run({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)
