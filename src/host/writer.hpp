// The promise of the store, in one place: output is released only after its rounds have been committed.
//
// A thread of its own commits, so that the run goes on meanwhile. All the batches that wait go into one transaction.
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "host/console.hpp"
#include "store/journal.hpp"

namespace tropism {

class Writer {
 public:
  /// `most_waiting` bounds the queue, and so the memory that a slow disk or reader can cost.
  Writer(const std::filesystem::path& path, Console& console, std::size_t most_waiting, std::uint32_t log_bytes);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer();

  /// Waits while the queue is full. Throws the error of an earlier commit.
  void submit(Batch batch, Output output);
  /// Returns when all that was submitted is on disk and released.
  void drain();
  /// For a run that may be asleep when a commit fails. Set it before the first `submit`.
  void on_failure(std::function<void()> wake) { on_failure_ = std::move(wake); }
  /// Throws the error of an earlier commit.
  void check();
  [[nodiscard]] bool has_lost_reader() const { return lost_reader_; }

 private:
  void work();

  Journal journal_;
  Console& console_;
  std::size_t most_waiting_;
  std::function<void()> on_failure_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Batch> batches_;
  std::vector<Output> outputs_;
  bool busy_ = false;
  bool closing_ = false;
  std::exception_ptr failure_;
  std::atomic<bool> lost_reader_ = false;
  std::thread thread_;
};

}  // namespace tropism
