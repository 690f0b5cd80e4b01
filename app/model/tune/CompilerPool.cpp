#include "app/model/tune/CompilerPool.h"

#include <algorithm>
#include <atomic>
#include <future>

namespace texel {

CompilerPool::CompilerPool() : compilers_(std::clamp(std::thread::hardware_concurrency(), 1U, 16U)) {}

bool CompilerPool::precompile(const Program &program, const Device &device, double driverSeconds) {
  double words = 0;
  for (const Kernel &kernel : program.kernels)
    words += static_cast<double>(kernel.runnable().spirv.size());
  std::unique_lock lock(mutex_);
  if (slowestSeconds_ * words / slowestWords_ > driverSeconds)
    return false;
  lock.unlock();
  auto start = std::chrono::steady_clock::now();
  for (const Kernel &kernel : program.kernels)
    device.precompile(kernel);
  std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  lock.lock();
  if (taken.count() > slowestSeconds_) {
    slowestSeconds_ = taken.count();
    slowestWords_ = words;
  }
  return true;
}

std::vector<std::optional<Program>> CompilerPool::compile(std::span<const CompileRequest> requests,
                                                          const Device &device,
                                                          const std::function<bool()> &stop,
                                                          double driverSeconds) {
  std::vector<std::optional<Program>> programs(requests.size());
  std::atomic<size_t> next = 0;
  auto work = [&](CompilerProcess *compiler) {
    for (size_t i = next++; i < requests.size(); i = next++) {
      try {
        Program program = compiler->compile(requests[i]);
        if (precompile(program, device, driverSeconds))
          programs[i] = std::move(program);
      } catch (const Cancelled &) {
        return;
      } catch (const DeviceLost &) {
        throw;
      } catch (const Error &) {
        programs[i].reset();
      }
    }
  };
  std::vector<std::future<void>> workers;
  workers.reserve(compilers_.size());
  for (CompilerProcess &compiler : compilers_)
    workers.push_back(std::async(std::launch::async, work, &compiler));
  for (std::future<void> &worker : workers) {
    while (worker.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout) {
      if (!stop())
        continue;
      next = requests.size();
      for (CompilerProcess &compiler : compilers_)
        compiler.cancel();
    }
    worker.get();
  }
  return programs;
}

} // namespace texel
