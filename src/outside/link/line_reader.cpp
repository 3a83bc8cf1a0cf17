#include "outside/link/line_reader.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "outside/wire/party_lines.hpp"

namespace tropism {
namespace {

constexpr int bytes_a_read = 64 << 10;

}  // namespace

LineReader::Result LineReader::read(int descriptor, const std::function<void(std::string_view)>& visit) {
  std::array<char, bytes_a_read> buffer;  // NOLINT(*-member-init): written before it is read
  const ssize_t count = ::read(descriptor, buffer.data(), buffer.size());
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return Result::nothing_yet;
  if (count <= 0) return Result::ended;
  for (std::string_view rest(buffer.data(), static_cast<std::size_t>(count));;) {
    // The LF of a CRLF then ends a blank line.
    const auto end = static_cast<std::size_t>(
        std::ranges::find_if(rest, [](char byte) { return byte == '\n' || byte == '\r'; }) - rest.begin());
    line_ += rest.substr(0, std::min(end, max_message_bytes + 1 - line_.size()));
    if (end == rest.size()) return Result::read;
    finish(visit);
    rest.remove_prefix(end + 1);
  }
}

void LineReader::read_waiting(int descriptor, const std::function<void(std::string_view)>& visit) {
  int left = 0;
  ioctl(descriptor, FIONREAD, &left);  // NOLINT(*-vararg)
  for (; left > 0; left -= bytes_a_read) read(descriptor, visit);
  pollfd end{.fd = descriptor, .events = POLLIN, .revents = 0};
  if (poll(&end, 1, 0) > 0 && read(descriptor, visit) == Result::ended) finish(visit);
}

void LineReader::finish(const std::function<void(std::string_view)>& visit) {
  if (line_.find_first_not_of(" \t") != std::string::npos) visit(line_);
  line_.clear();
}

}  // namespace tropism
