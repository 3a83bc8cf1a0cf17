#include <fmt/core.h>
#include <unistd.h>

#include <boost/json/serialize.hpp>

#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "language/syntax/excerpt.hpp"
#include "tools/check/warnings.hpp"

namespace tropism::cli {
namespace {

struct CheckOptions {
  Parser& parser;
  std::string& file = source_option(parser);
  Texts& settings = settings_option(parser);
  Format& format = format_option(parser);
};

void write_json_lines(const std::vector<LocatedDiagnostic>& all) {
  std::string lines;
  for (const auto& [diagnostic, file, begin, end] : all) {
    lines += boost::json::serialize(
        boost::json::object{{"severity", name_of(diagnostic.severity)},
                            {"code", diagnostic.code},
                            {"file", file},
                            {"line", begin.line},
                            {"column", begin.column},
                            {"end_line", end.line},
                            {"end_column", end.column},
                            {"message", syntax::printable(diagnostic.message)},
                            {"hint", syntax::printable(diagnostic.hint)},
                            {"steps", boost::json::array(diagnostic.steps.begin(), diagnostic.steps.end())}});
    lines += '\n';
  }
  write_results(lines);
}

Exit check_for_editor(const CheckOptions& options) {
  try {
    const auto program = load_program(options.file, options.settings);
    write_json_lines(find_warnings(*program).locate(program->sources));
    return all_well;
  } catch (const CompileError& error) {
    write_json_lines(error.located());
  } catch (const InputError& error) {
    write_json_lines({{{{}, error.what(), {}, Severity::error, "input"}, options.file, {}, {}}});
  }
  return bad_input;
}

Exit check(const CheckOptions& options) {
  if (options.format != Format::text) return check_for_editor(options);
  const auto program = load_program(options.file, options.settings);
  const Diagnostics warnings = find_warnings(*program);
  const std::size_t count = warnings.all().size();
  write_diagnostics(warnings.render(program->sources, takes_colour(STDERR_FILENO)));
  write_diagnostics(
      fmt::format("{}: no errors{}\n", safe(options.file), count == 0 ? "" : ", " + counted(count, "warning")));
  return all_well;
}

}  // namespace

const Command check_command{"check", "Report a file's errors and warnings, and run nothing",
                            "  tropism check shop.mas\n"
                            "  tropism check haggle.acl",
                            with_options<CheckOptions, check>};

}  // namespace tropism::cli
