#include "api/open_file.hpp"

#include <mutex>
#include <set>

#include "tropism/value.hpp"

namespace tropism {
namespace {

struct Register {
  std::mutex mutex;
  std::set<std::filesystem::path> paths;
};

/// It is never destroyed, as an engine may be a static object too.
Register& open_files() {
  static auto* const files = new Register;
  return *files;
}

}  // namespace

OpenFile::OpenFile(const std::filesystem::path& path) {
  std::error_code error;
  path_ = std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  // What is wrong with it is reported when it is opened.
  if (error) path_ = path;
  const std::scoped_lock lock(open_files().mutex);
  if (!open_files().paths.insert(path_).second)
    throw Error(path.string() + " is in use by another engine; close that first");
}

OpenFile::~OpenFile() {
  const std::scoped_lock lock(open_files().mutex);
  open_files().paths.erase(path_);
}

}  // namespace tropism
