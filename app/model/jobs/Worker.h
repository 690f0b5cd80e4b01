// A background thread on which only the newest job counts.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace texel {

/// Carries results from workers to the thread that owns the model, so that the model needs no locks.
class Mailbox {
public:
  /// `wake` is called from any thread after each post.
  explicit Mailbox(std::function<void()> wake) : wake_(std::move(wake)) {}

  void post(std::function<void()> letter);
  /// Runs what was posted, in order; false if there was nothing.
  bool deliver();

private:
  std::function<void()> wake_;
  std::mutex mutex_;
  std::vector<std::function<void()>> letters_;
};

class Worker {
public:
  /// A job must not throw. Its flag, the same object for every job, is raised once its result is no longer
  /// wanted.
  using Job = std::function<void(const std::atomic<bool> &cancelled)>;

  Worker() : thread_([this] { loop(); }) {}
  ~Worker();

  /// Replaces the waiting job, and lets the running one finish.
  void follow(Job job) { submit(std::move(job), false); }
  void cancel() { submit(nullptr, true); }
  void waitUntilIdle();

private:
  void submit(Job job, bool cancelRunning);
  void loop();

  std::mutex mutex_;
  std::condition_variable changed_;
  Job waiting_;
  bool running_ = false;
  bool stopping_ = false;
  std::atomic<bool> cancelled_ = false;
  std::thread thread_;
};

} // namespace texel
