#include <filesystem>

#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"

namespace tropism::test {

TEST_CASE("the shipped ACLs, plans and examples give no warning", "[check]") {
  for (const char* folder : {"acl", "plans", "examples"}) {
    int checked = 0;
    for (const auto& entry : std::filesystem::directory_iterator(source_root() / folder)) {
      const auto extension = entry.path().extension();
      if (extension != ".acl" && extension != ".plan" && extension != ".mas") continue;
      const std::string name = entry.path().filename().string();
      CHECK(run_tropism({"check", name}, source_root() / folder).err == name + ": no errors\n");
      ++checked;
    }
    CHECK(checked > 0);
  }
}

}  // namespace tropism::test
