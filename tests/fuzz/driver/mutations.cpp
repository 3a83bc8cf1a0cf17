// A changed byte nearly always breaks the syntax, so most mutations of a text move whole phrases or lines.
#include <algorithm>
#include <cctype>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

// NOLINTNEXTLINE(readability-identifier-naming): it is libFuzzer's
extern "C" std::size_t LLVMFuzzerMutate(char* bytes, std::size_t size, std::size_t most);

namespace {

bool is_in_word(char character) { return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_'; }

/// A word, a pair of brackets with what they hold, or a word and then such a pair.
std::string_view some_phrase(std::string_view text, std::minstd_rand& random) {
  std::size_t begin = random() % (text.size() + 1);
  while (begin < text.size() && !is_in_word(text[begin]) && text[begin] != '(') ++begin;
  while (begin > 0 && is_in_word(text[begin - 1])) --begin;
  std::size_t end = begin;
  while (end < text.size() && is_in_word(text[end])) ++end;
  if (!text.substr(end).starts_with('(') || (end > begin && random() % 4 == 0)) return text.substr(begin, end - begin);
  int depth = 0;
  do {
    depth += text[end] == '(' ? 1 : (text[end] == ')' ? -1 : 0);
  } while (++end < text.size() && depth > 0);
  return text.substr(begin, end - begin);
}

std::string_view some_line(std::string_view text, std::minstd_rand& random) {
  const std::size_t begin = text.substr(0, random() % (text.size() + 1)).rfind('\n') + 1;
  return text.substr(begin, std::min(text.find('\n', begin), text.size() - 1) + 1 - begin);
}

/// Writes the text with a part of the donor in it. Gives its size, or 0 if that is too much.
std::size_t graft(std::string_view text, std::string_view donor, char* out, std::size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  const bool adds_line = random() % 4 == 0;
  const std::string_view old = adds_line ? some_line(text, random).substr(0, 0) : some_phrase(text, random);
  std::string result(text);
  result.replace(static_cast<std::size_t>(old.data() - text.data()), old.size(),
                 adds_line ? some_line(donor, random) : some_phrase(donor, random));
  return result.size() <= most ? result.copy(out, most) : 0;
}

bool is_text(std::string_view input) { return std::ranges::count(input, '\0') * 10 < std::ssize(input); }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage): libFuzzer calls these
extern "C" std::size_t LLVMFuzzerCustomMutator(char* bytes, std::size_t size, std::size_t most, unsigned seed) {
  const std::string_view input(bytes, size);
  return is_text(input) && seed % 3 == 0 ? graft(input, input, bytes, most, seed) : LLVMFuzzerMutate(bytes, size, most);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const char* first, std::size_t first_size, const char* second,
                                                 std::size_t second_size, char* out, std::size_t most, unsigned seed) {
  return is_text({first, first_size}) ? graft({first, first_size}, {second, second_size}, out, most, seed) : 0;
}
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)
