// What the tests of clusters ask of nodes and of their databases.
#pragma once

#include "support/catch.hpp"
#include "support/nats.hpp"
#include "tools/history/stored_run.hpp"

namespace tropism::test {

/// A program that imports a file of the source tree.
std::string importing(std::string_view file);

/// A client on node a has a server on node b do 30 jobs, with these places.
inline const std::string thirty_jobs = R"(
agent client extends request_client {
  capable(server, job(_)).  D(DONE(job(1))).
  tropism next: [_, inform(self, DONE(job(J)))] J < $jobs -> D(DONE(job(J + 1))).
}
agent server extends request_server {
  capable(self, job(_)).  ok_to_do(_).  served(0).
  action job(_): served(Count) -> set served(Count + 1).
}
param jobs = 30.
expect server: served($jobs).
)";
inline const Arguments client_and_server{"client=a", "_=b"};

/// The first number that a query gives, also while the node runs. 0 if the database cannot be read just now.
std::int64_t stored_number(const Nodes& nodes, const std::string& node, const char* query);
std::int64_t stored_messages(const Nodes& nodes, const std::string& node);

/// Waits for the text on its standard error, and fails if the process ends first.
void await(Process& process, const std::string& text);
void check_ends(const Outcome& outcome, int status, const std::string& text);

/// The events of the program on one machine.
std::vector<Event> on_one_machine(const Nodes& nodes, const Arguments& options = {});
/// Those of all the nodes, each of which must pass `replay --verify`.
std::vector<Event> verified_events(const Nodes& nodes);
/// Each node verifies, and together they have the expected events, each as often, at the same time, in any order.
void check_events(const Nodes& nodes, const std::vector<Event>& expected);

}  // namespace tropism::test
