#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"

int main(int argc, char** argv) try { return Catch::Session().run(argc, argv); } catch (const std::exception& error) {
  Catch::cerr() << error.what() << '\n';
  return 1;
}
