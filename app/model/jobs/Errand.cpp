#include "app/model/jobs/Errand.h"

namespace texel {

CompilerProcess &Errand::Tools::compiler() {
  if (cancelled_)
    throw Cancelled();
  std::lock_guard lock(errand_.compilerMutex_);
  if (!errand_.compiler_)
    errand_.compiler_ = std::make_unique<CompilerProcess>(&cancelled_);
  return *errand_.compiler_;
}

Runner &Errand::Tools::runner() {
  std::optional<Runner> &runner = errand_.runner_;
  if (!runner || &runner->device().adapter() != &device_.adapter())
    runner.emplace(device_);
  return *runner;
}

RunLimits Errand::Tools::limits() const {
  constexpr double kTimeoutSeconds = 60;
  return {[&flag = cancelled_] { return flag.load(); }, kTimeoutSeconds};
}

void Errand::Tools::report(std::function<void()> callback) {
  errand_.services_.mailbox.post([&errand = errand_, epoch = epoch_, callback = std::move(callback)] {
    if (errand.epoch_ == epoch)
      callback();
  });
}

void Errand::run(const Job &job, const Failure &failed, Tools &tools) {
  std::vector<Diagnostic> problems;
  try {
    job(tools);
  } catch (const Cancelled &) {
    return;
  } catch (const RunCancelled &) {
    return;
  } catch (const Error &error) {
    problems = error.diagnostics();
  } catch (const std::bad_alloc &) {
    problems = Error("out of memory; use smaller sizes or pictures").diagnostics();
  } catch (const std::exception &error) {
    problems = Error(cat("internal error: ", error.what())).diagnostics();
  }
  if (!problems.empty())
    tools.report([failed, problems] { failed(problems); });
}

void Errand::follow(Job job, Failure failed) {
  worker_.follow([this, job = std::move(job), failed = std::move(failed), device = services_.compute,
                  epoch = epoch_, number = ++started_](const std::atomic<bool> &cancelled) {
    Tools tools(*this, device, epoch, cancelled);
    run(job, failed, tools);
    tools.report([this, number] { finished_ = number; });
  });
}

void Errand::restart(Job job, Failure failed) {
  cancel();
  follow(std::move(job), std::move(failed));
}

void Errand::cancel() {
  ++epoch_;
  finished_ = started_;
  worker_.cancel();
  std::lock_guard lock(compilerMutex_);
  if (compiler_)
    compiler_->cancel();
}

} // namespace texel
