#include "limits/capped.hpp"

#include <fmt/core.h>

#include "support/catch.hpp"
#include "support/paths.hpp"

namespace tropism::test {

std::unique_ptr<Process> Capped::start(const Arguments& arguments) const {
  const std::string caps =
      is_sanitized ? "ulimit -t 600" : fmt::format("ulimit -t 120 && ulimit -v {}", megabytes * 1024);
  return std::make_unique<Process>("sh", joined({"-c", caps + R"( && exec "$0" "$@")", binary().string()}, arguments),
                                   folder.path());
}

Outcome Capped::run(const Arguments& options) const {
  return tropism(joined({"run", "main.mas", "--no-db", "--format", "jsonl"}, options));
}

void check_refused(const Outcome& outcome, const std::string& fragment) {
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err.substr(0, 2000), contains(fragment));
}

std::string padded(std::string start, std::size_t size, std::string_view end) {
  start.resize(size - end.size(), 'x');
  return start += end;
}

}  // namespace tropism::test
