#include "host/writer.hpp"

namespace tropism {

Writer::Writer(const std::filesystem::path& path, Console& console, std::size_t most_waiting, std::uint32_t log_bytes)
    : journal_(path, log_bytes), console_(console), most_waiting_(most_waiting), thread_([this] { work(); }) {}

Writer::~Writer() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Writer::submit(Batch batch, Output output) {
  std::unique_lock lock(mutex_);
  if (!batches_.empty()) {
    // The writer is behind, so take some of its work.
    lock.unlock();
    batch.gather_mentions();
    lock.lock();
  }
  changed_.wait(lock, [&] { return failure_ || batches_.size() < most_waiting_; });
  if (failure_) std::rethrow_exception(failure_);
  batches_.push_back(std::move(batch));
  outputs_.push_back(std::move(output));
  changed_.notify_all();
}

void Writer::drain() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || (batches_.empty() && !busy_); });
  if (failure_) std::rethrow_exception(failure_);
}

void Writer::check() {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

void Writer::work() {
  std::unique_lock lock(mutex_);
  while (!failure_) {
    changed_.wait(lock, [&] { return closing_ || !batches_.empty(); });
    if (batches_.empty()) return;
    std::vector<Batch> batches = std::exchange(batches_, {});
    const std::vector<Output> outputs = std::exchange(outputs_, {});
    busy_ = true;
    changed_.notify_all();
    lock.unlock();

    std::exception_ptr failure;
    try {
      journal_.commit(batches);
      for (const Output& output : outputs) {
        if (!console_.release(output)) lost_reader_ = true;
        if (output.sequel) output.sequel();
      }
    } catch (...) {
      failure = std::current_exception();
    }

    lock.lock();
    failure_ = failure;
    if (failure && on_failure_) on_failure_();
    busy_ = false;
    changed_.notify_all();
  }
}

}  // namespace tropism
