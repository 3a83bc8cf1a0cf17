// Runs in format 3, the first that was released. Their snapshots stay as they are; see `Naming` in the runtime.
#pragma once

#include "store/sqlite.hpp"

namespace tropism {

/// The format of a run. Throws InputError unless this release reads it.
int format_of(Database& database, const std::filesystem::path& path);

/// Lets this connection read the run as if it were in today's format, but for the seal. The file is not changed.
void disguise_format_3(Database& database);

/// Brings the run to today's format, in one transaction.
void migrate_format_3(Database& database);

}  // namespace tropism
