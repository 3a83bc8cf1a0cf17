// What each kind of input does to a system, at the start of its round.
#pragma once

#include "engine/runtime/interpreter.hpp"

namespace tropism {

// party_inputs.cpp
Receipt take(Interpreter& interpreter, const input::Say& input);
Receipt take(Interpreter& interpreter, const input::Leave& input);
Receipt take(Interpreter& interpreter, const input::Join& input);
Receipt take(Interpreter& interpreter, const input::Undelivered& input);

// embedder_inputs.cpp
Receipt take(Interpreter& interpreter, const input::Change& input);
Receipt take(Interpreter& interpreter, const input::Result& input);

// These are for the end of the round, for the callouts, and for the site.
inline Receipt take(Interpreter& /*interpreter*/, const input::Finish& /*input*/) { return {}; }
inline Receipt take(Interpreter& /*interpreter*/, const input::Answer& /*input*/) { return {}; }
inline Receipt take(Interpreter& /*interpreter*/, const input::Choice& /*input*/) { return {}; }
inline Receipt take(Interpreter& /*interpreter*/, const input::Unprompted& /*input*/) { return {}; }
inline Receipt take(Interpreter& /*interpreter*/, const input::Step& /*input*/) { return {}; }

}  // namespace tropism
