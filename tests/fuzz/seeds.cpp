#include "fuzz/seeds.hpp"

#include <algorithm>

#include "support/folder.hpp"
#include "support/paths.hpp"
#include "tools/audit/log_reader.hpp"

namespace tropism::fuzz {

namespace fs = std::filesystem;

std::vector<fs::path> files_in(const fs::path& folder, std::string_view extension) {
  std::vector<fs::path> files;
  std::error_code is_missing;
  for (const auto& entry : fs::recursive_directory_iterator(test::source_root() / folder, is_missing)) {
    if (entry.is_regular_file() && (extension.empty() || entry.path().extension() == extension))
      files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

Seeds literals(std::string_view prefix) {
  Seeds seeds;
  for (const char* folder : {"tests/outside/wire", "tests/outside", "tests/tools/audit"}) {
    for (const fs::path& file : files_in(folder, ".cpp")) {
      const std::string text = test::read_file(file);
      for (std::size_t at = text.find("R\""); at != std::string::npos; at = text.find("R\"", at + 1)) {
        const std::size_t open = text.find('(', at);
        const std::size_t close = text.find(')' + text.substr(at + 2, open - at - 2) + '"', open);
        if (close != std::string::npos && text.compare(open + 1, prefix.size(), prefix) == 0)
          seeds.push_back(text.substr(open + 1, close - open - 1));
      }
    }
  }
  return seeds;
}

std::vector<wire::Message> sample_messages(wire::Syntax syntax) {
  std::vector<wire::Message> messages;
  Terms terms;
  for (const fs::path& file : files_in("tests/cases", ".jsonl")) {
    wire::LogReader reader({&file, 1}, wire::LogForm::jsonl);
    while (const wire::LogEntry* entry = reader.next()) {
      if (entry->kind == EventKind::sent) messages.push_back(wire::on_the_wire(terms, *entry, syntax));
    }
  }
  return messages;
}

}  // namespace tropism::fuzz
