// What each way of starting a process needs.
#pragma once

#include <sys/wait.h>

#include <string>
#include <vector>

namespace tropism::test {

/// As `exec` takes them. They live as long as the words.
inline std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// From what `waitpid` gives to what a shell reports.
inline int shell_status(int raw) {
  constexpr int killed_by_signal = 128;
  return WIFSIGNALED(raw) ? killed_by_signal + WTERMSIG(raw) : WEXITSTATUS(raw);
}

}  // namespace tropism::test
