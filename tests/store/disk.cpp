#include "store/disk.hpp"

#include <utility>

namespace tropism::test {
namespace {

using Kind = Change::Kind;

TestDisk* current = nullptr;
sqlite3_vfs* real_vfs = nullptr;

/// The real file follows it in memory.
struct File {
  sqlite3_file base;
  const char* path;
  /// The real VFS syncs the folder along with a journal's or a log's first sync.
  bool syncs_folder;
};

File& file_of(sqlite3_file* file) { return *reinterpret_cast<File*>(file); }
sqlite3_file* real_file(sqlite3_file* file) { return reinterpret_cast<sqlite3_file*>(&file_of(file) + 1); }
int announce(const Change& change) { return current->before ? current->before(change) : SQLITE_OK; }

template <auto Method, class... Values>
auto pass_on(sqlite3_file* file, Values... values) {
  return (real_file(file)->pMethods->*Method)(real_file(file), values...);
}

int write_file(sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
  const int fault = announce({Kind::write,
                              file_of(file).path,
                              static_cast<std::size_t>(offset),
                              {static_cast<const char*>(data), static_cast<std::size_t>(size)}});
  const int status = pass_on<&sqlite3_io_methods::xWrite>(file, data, fault == SQLITE_OK ? size : size / 2, offset);
  return fault == SQLITE_OK ? status : fault;
}

int truncate_file(sqlite3_file* file, sqlite3_int64 size) {
  const int fault = announce({Kind::truncate, file_of(file).path, static_cast<std::size_t>(size)});
  return fault == SQLITE_OK ? pass_on<&sqlite3_io_methods::xTruncate>(file, size) : fault;
}

int sync_file(sqlite3_file* file, int /*flags*/) {
  const int fault = announce({Kind::sync, file_of(file).path});
  if (fault != SQLITE_OK || !std::exchange(file_of(file).syncs_folder, false)) return fault;
  return announce({Kind::sync_folder, file_of(file).path});
}

const sqlite3_io_methods methods{
    .iVersion = 2,
    .xClose = pass_on<&sqlite3_io_methods::xClose>,
    .xRead = pass_on<&sqlite3_io_methods::xRead>,
    .xWrite = write_file,
    .xTruncate = truncate_file,
    .xSync = sync_file,
    .xFileSize = pass_on<&sqlite3_io_methods::xFileSize>,
    .xLock = pass_on<&sqlite3_io_methods::xLock>,
    .xUnlock = pass_on<&sqlite3_io_methods::xUnlock>,
    .xCheckReservedLock = pass_on<&sqlite3_io_methods::xCheckReservedLock>,
    .xFileControl = pass_on<&sqlite3_io_methods::xFileControl>,
    .xSectorSize = pass_on<&sqlite3_io_methods::xSectorSize>,
    .xDeviceCharacteristics = pass_on<&sqlite3_io_methods::xDeviceCharacteristics>,
    .xShmMap = pass_on<&sqlite3_io_methods::xShmMap>,
    .xShmLock = pass_on<&sqlite3_io_methods::xShmLock>,
    .xShmBarrier = pass_on<&sqlite3_io_methods::xShmBarrier>,
    .xShmUnmap = pass_on<&sqlite3_io_methods::xShmUnmap>,
    .xFetch = nullptr,
    .xUnfetch = nullptr,
};

int open_file(sqlite3_vfs* /*vfs*/, const char* path, sqlite3_file* file, int flags, int* opened_flags) {
  const int status = real_vfs->xOpen(real_vfs, path, real_file(file), flags, opened_flags);
  file_of(file) = {{real_file(file)->pMethods == nullptr ? nullptr : &methods},
                   path == nullptr ? "" : path,
                   (flags & (SQLITE_OPEN_MAIN_JOURNAL | SQLITE_OPEN_WAL)) != 0};
  return status;
}

int remove_file(sqlite3_vfs* /*vfs*/, const char* path, int syncs_folder) {
  int status = announce({Kind::remove, path});
  if (status == SQLITE_OK) status = real_vfs->xDelete(real_vfs, path, 0);
  return status == SQLITE_OK && syncs_folder != 0 ? announce({Kind::sync_folder, path}) : status;
}

}  // namespace

TestDisk::TestDisk() : vfs_(*sqlite3_vfs_find(nullptr)) {
  current = this;
  real_vfs = sqlite3_vfs_find(nullptr);
  vfs_.zName = "test disk";
  vfs_.szOsFile += static_cast<int>(sizeof(File));
  vfs_.xOpen = open_file;
  vfs_.xDelete = remove_file;
  sqlite3_vfs_register(&vfs_, 1);
}

TestDisk::~TestDisk() {
  sqlite3_vfs_unregister(&vfs_);
  sqlite3_vfs_register(real_vfs, 1);
}

}  // namespace tropism::test
