#include "fuzz/seeds.hpp"
#include "support/catch.hpp"
#include "support/folder.hpp"

namespace tropism::fuzz {
namespace {

TEST_CASE("what fuzzing has found stays mended", "[fuzz]") {
  for (const Target* target : targets()) {
    for (const auto& file : files_in(std::filesystem::path("tests/fuzz/found") / target->name)) {
      INFO(file);
      CHECK_NOTHROW(target->run(test::read_file(file)));
    }
  }
}

TEST_CASE("the properties of the fuzz targets hold of their seeds", "[fuzz]") {
  for (const Target* target : targets()) {
    const Seeds seeds = target->seeds();
    CHECK(seeds.size() >= 10);
    for (const std::string& seed : seeds) {
      INFO(target->name << ": " << seed);
      CHECK_NOTHROW(target->run(seed));
    }
  }
}

}  // namespace
}  // namespace tropism::fuzz
