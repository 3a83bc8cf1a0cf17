// Tells the messages in a log from the other text around them, such as a console's.
#pragma once

#include <optional>
#include <string_view>

namespace tropism::wire {

/// Whether a message begins here, even a broken one. `is_first` says that no other words stand before it on its line.
bool begins_message(std::string_view text, bool is_first);

/// Where the text shows that it is a piece of a message, if it does.
std::optional<std::size_t> find_piece_of_message(std::string_view text);

/// As `10:00:01`.
bool has_time_of_day(std::string_view text);

/// Whether the text begins as the queue that JADE's DummyAgent saves: a count, then a date, a direction and a length
/// before each message. Gives the count.
std::optional<std::size_t> length_of_queue(std::string_view text);

}  // namespace tropism::wire
