#include "tools/audit/log_notes.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace tropism {

std::string passed_over_note(const wire::LogReader& reader) {
  const auto [lines, first_line, echoes, times] = reader.passed_over();
  std::string note;
  if (lines > 0) {
    note = fmt::format("{}: passed over {} with no message; the first is line {}\n", reader.name(),
                       counted(lines, "line"), first_line);
  }
  if (echoes > 0)
    note += fmt::format("{}: passed over {} that it shows a second time\n", reader.name(), counted(echoes, "message"));
  if (times > 0) {
    note += fmt::format("{}: passed over {} of unknown form; give it, as in --time-format '%d/%m/%Y %H:%M:%S'\n",
                        reader.name(), counted(times, "time"));
  }
  return safe_lines(note);
}

std::string unjudged_note(const wire::LogReader& reader, const audit::Auditor& auditor) {
  std::string note;
  if (auditor.unruled > 0) {
    note = fmt::format("{}: {} named no protocol, where any act is allowed; --protocol gives one\n", reader.name(),
                       counted(auditor.unruled, "message"));
  }
  if (const auto& [count, first, cause] = auditor.unjudged; count > 0)
    note += fmt::format("{}: {} could not be judged: {}\n", reader.place(first), counted(count, "message"), cause);
  return safe_lines(note);
}

}  // namespace tropism
