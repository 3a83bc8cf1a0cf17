// Logs of any encoding among other lines: a console's, PADE's, a DummyAgent's, and XML.
#include <algorithm>

#include "fuzz/properties.hpp"
#include "fuzz/seeds.hpp"
#include "support/folder.hpp"

namespace tropism::fuzz {
namespace {

void run(std::string_view input) { check_log(input, wire::LogForm::unknown); }

Seeds seeds() {
  Seeds all = literals("<");
  std::ranges::move(literals("["), std::back_inserter(all));
  for (const char* extension : {".log", ".txt", ".xml"}) {
    for (const auto& file : files_in("tests/tools/audit/logs", extension)) all.push_back(test::read_file(file));
  }
  return all;
}

}  // namespace

const Target console_target{"console", run, seeds, "messages", 1024};

}  // namespace tropism::fuzz
