#include "cli/graphviz.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "cli/child.hpp"
#include "language/compile/program.hpp"

namespace tropism::cli {

std::string svg_of(const std::string& dot) {
  // From a file, not a second pipe, so that neither side can wait for the other.
  const auto close_file = [](std::FILE* file) { static_cast<void>(std::fclose(file)); };
  const std::unique_ptr<std::FILE, decltype(close_file)> input(std::tmpfile(), close_file);
  if (!input || std::fwrite(dot.data(), 1, dot.size(), input.get()) != dot.size() || std::fflush(input.get()) != 0 ||
      lseek(fileno(input.get()), 0, SEEK_SET) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write a temporary file for Graphviz");
  }
  constexpr int not_found = 127;
  ChildResult result = run_child([&] {
    dup2(fileno(input.get()), STDIN_FILENO);
    execlp("dot", "dot", "-Tsvg", nullptr);
    return not_found;
  });
  if (result.status == not_found) {
    throw InputError(
        "SVG needs Graphviz's `dot`, which is not on the PATH; install the package graphviz, or use --format dot or "
        "--format mermaid");
  }
  if (result.status != 0) throw std::runtime_error("Graphviz's `dot` failed; --format dot prints what it was given");
  return std::move(result.output);
}

}  // namespace tropism::cli
