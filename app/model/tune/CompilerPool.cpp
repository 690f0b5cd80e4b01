#include "app/model/tune/CompilerPool.h"

#include <algorithm>
#include <atomic>
#include <future>

namespace texel {

CompilerPool::CompilerPool() : compilers_(std::clamp(std::thread::hardware_concurrency(), 1U, 16U)) {}

std::vector<std::optional<Program>> CompilerPool::compile(std::span<const CompileRequest> requests,
                                                          const Device &device,
                                                          const std::function<bool()> &stop) {
  std::vector<std::optional<Program>> programs(requests.size());
  std::atomic<size_t> next = 0;
  auto work = [&](CompilerProcess *compiler) {
    for (size_t i = next++; i < requests.size(); i = next++) {
      try {
        Program program = compiler->compile(requests[i]);
        for (const Kernel &kernel : program.kernels)
          device.precompile(kernel);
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
