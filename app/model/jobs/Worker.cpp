#include "app/model/jobs/Worker.h"

#include <utility>

namespace texel {

void Mailbox::post(std::function<void()> letter) {
  {
    std::lock_guard lock(mutex_);
    letters_.push_back(std::move(letter));
  }
  wake_();
}

bool Mailbox::deliver() {
  std::vector<std::function<void()>> letters;
  {
    std::lock_guard lock(mutex_);
    letters.swap(letters_);
  }
  for (const auto &letter : letters)
    letter();
  return !letters.empty();
}

Worker::~Worker() {
  {
    std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  cancel();
  thread_.join();
}

void Worker::submit(Job job, bool cancelRunning) {
  std::lock_guard lock(mutex_);
  waiting_ = std::move(job);
  if (cancelRunning)
    cancelled_ = true;
  changed_.notify_all();
}

void Worker::waitUntilIdle() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !running_ && !waiting_; });
}

void Worker::loop() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || waiting_; });
    if (stopping_)
      return;
    Job job = std::exchange(waiting_, nullptr);
    cancelled_ = false;
    running_ = true;
    lock.unlock();
    job(cancelled_);
    job = nullptr;
    lock.lock();
    running_ = false;
    changed_.notify_all();
  }
}

} // namespace texel
