// The list of commands, and the exit status of each kind of failure.
#include <unistd.h>

#include <csignal>

#include "base/text.hpp"
#include "cli/terminal.hpp"

namespace tropism::cli {
namespace {

constexpr std::array commands{&run_command,           &resume_command, &check_command,   &show_command,
                              &test_command,          &sweep_command,  &verify_command,  &prove_command,
                              &conversations_command, &replay_command, &view_command,    &mind_command,
                              &why_command,           &prune_command,  &convert_command, &audit_command};

constexpr const char* tropism_purpose =
    "Tropism runs BDI agents whose conversations are checked, durable and replayable.";
constexpr const char* tropism_footer = R"(Examples:
  tropism run examples/fipa_request.mas    run a system, print its dialogue and store it
  tropism conversations --open             what the newest run left open
  tropism replay runs/shop-1.db buyer:1    one conversation of a stored run
  tropism run --help                       the options of one command

Exit status:
  0  all is well; a stop by Ctrl-C, --max-rounds or --until is no fault
  1  a violation, an insincere act, a rule error, an unmet expect, a deadlock, a difference,
     a failed test or run of a sweep, or a refutation
  2  bad usage or input
  3  the store or the network failed, the output could not be written, or the run outgrew
     its memory or disk
  4  inconclusive: verify hit a bound, or prove left a condition unknown)";

Exit fail(Exit status, std::string_view message) {
  write_diagnostics("tropism: " + safe_lines(message));
  return status;
}

}  // namespace
}  // namespace tropism::cli

int main(int count, char** words) {
  using namespace tropism;  // NOLINT(google-build-using-namespace)
  // A closed pipe and a file size limit become errors of the write, so that the run can stop in good order.
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));
  try {
    return cli::run_command_line(cli::commands, cli::tropism_purpose, cli::tropism_footer, {words + 1, words + count});
  } catch (const cli::ReaderGone&) {
    return cli::all_well;
  } catch (const CompileError& error) {
    write_diagnostics(cli::takes_colour(STDERR_FILENO) ? error.coloured() : error.what());
    return cli::bad_input;
  } catch (const InputError& error) {
    return cli::fail(cli::bad_input, error.what());
  } catch (const std::bad_alloc&) {
    return cli::fail(cli::store_failed, "out of memory");
  } catch (const std::exception& error) {
    return cli::fail(cli::store_failed, error.what());
  }
}
