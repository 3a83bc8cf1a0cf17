// One connection to NATS. It never reconnects: after any failure, the courier begins anew with another.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "store/node_state.hpp"

namespace tropism {

class NetworkError : public std::runtime_error {
 public:
  explicit NetworkError(const std::string& message, bool its_lasting = false)
      : std::runtime_error(message), is_lasting(its_lasting) {}

  /// Trying again will not help, as with a wrong password.
  bool is_lasting;
};

/// These stay in memory.
struct Secrets {
  std::string user;
  std::string password;
  std::string token;
};

/// Every call may throw NetworkError.
class Bus {
 public:
  /// Called on the client's threads, and never after the bus is gone. What it returns is the answer, if one is wanted.
  using Listener = std::function<std::string(std::string_view subject, std::string_view data)>;
  enum class Keeping : std::uint8_t { until_consumed, last_of_subject };

  Bus() = default;
  Bus(const Bus&) = delete;
  Bus& operator=(const Bus&) = delete;
  virtual ~Bus() = default;

  /// It does not hear what it publishes itself.
  virtual void subscribe(const std::string& subject, Listener listener) = 0;
  virtual void publish(const std::string& subject, std::string_view data) = 0;
  /// The first answer, if anybody gives one.
  virtual std::optional<std::string> ask(const std::string& subject) = 0;
  [[nodiscard]] virtual std::size_t most_bytes() const = 0;
  /// Throws what has gone wrong meanwhile.
  virtual void check() = 0;
  virtual void flush() = 0;

  /// Makes a JetStream stream, unless there is one of that name.
  virtual void provide(const std::string& stream, const std::string& subjects, Keeping keeping) = 0;
  /// Publishes to a stream. A refusal comes out at a later `check`.
  virtual void store(const std::string& subject, std::string_view data) = 0;
  virtual std::optional<std::string> last(const std::string& stream, const std::string& subject) = 0;
  /// From the oldest on. It takes the place of any earlier consumer of that name.
  virtual void consume(const std::string& stream, const std::string& consumer, const std::string& subjects,
                       Listener listener) = 0;
};

/// Throws InputError if this build has no client, or a file that the server's settings name is of no use.
std::unique_ptr<Bus> connect(const Server& server, const Secrets& secrets, const std::string& name);
/// After the last bus: waits for the client's threads, which must not outlive OpenSSL at the end of the process.
void release_client();

}  // namespace tropism
