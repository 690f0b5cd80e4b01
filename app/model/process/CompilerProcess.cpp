#include "app/model/process/CompilerProcess.h"

#include "app/model/process/ChildProcess.h"
#include "compiler/core/program/Plan.h"
#include "compiler/core/support/Wire.h"

#include <chrono>
#include <cstdlib>
#include <mutex>
#include <poll.h>
#include <sys/socket.h>

namespace texel {
namespace {

using protocol::Header;
using protocol::Tag;
using Clock = std::chrono::steady_clock;

/// How often a waiting call looks at the clock and at the child's memory.
constexpr std::chrono::milliseconds kWatchInterval{20};
/// The reference keeps a record of accesses beside each element, to find races.
constexpr uint64_t kReferenceBytesPerByte = 64;

std::string &childProgram() {
  static std::string path = [] {
    const char *named = std::getenv("TEXEL");
    return named ? named : "/proc/self/exe";
  }();
  return path;
}

/// One request and its reply, within the caps.
class Exchange {
public:
  struct Broken {
    /// Empty if the child hung up.
    std::string cap;
  };

  Exchange(const ChildProcess &child, Caps caps) : child_(child), caps_(caps) {}

  void send(const void *data, size_t size) {
    transfer(POLLOUT, size, [&](size_t done) {
      return ::send(child_.socket(), static_cast<const char *>(data) + done, size - done,
                    MSG_DONTWAIT | MSG_NOSIGNAL);
    });
  }

  void receive(void *data, size_t size) {
    transfer(POLLIN, size, [&](size_t done) {
      return recv(child_.socket(), static_cast<char *>(data) + done, size - done, MSG_DONTWAIT);
    });
  }

private:
  template <class Move> void transfer(short event, size_t size, Move move) {
    for (size_t done = 0; done < size;) {
      if (ssize_t count = move(done); count > 0) {
        done += count;
        continue;
      } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
        throw Broken{};
      }
      pollfd watched{child_.socket(), event, 0};
      if (poll(&watched, 1, kWatchInterval.count()) == 0)
        enforceCaps();
    }
  }

  void enforceCaps() const {
    if (caps_.seconds > 0 && std::chrono::duration<double>(Clock::now() - start_).count() > caps_.seconds)
      throw Broken{cat("took over ", caps_.seconds, " s")};
    if (child_.residentBytes() > caps_.bytes)
      throw Broken{cat("needed over ", caps_.bytes >> 20U, " MiB of memory")};
  }

  const ChildProcess &child_;
  Caps caps_;
  Clock::time_point start_ = Clock::now();
};

bool opensDevice(Tag tag) { return tag == Tag::DeviceTarget || tag == Tag::Executables; }

CompilerStopped stopped(Tag tag, const Source &source, const std::string &cap, const std::string &ending) {
  if (opensDevice(tag))
    return CompilerStopped(cat("the Vulkan driver ", cap.empty() ? cat("crashed (", ending, ")") : cap));
  bool reference = tag == Tag::Reference || tag == Tag::Trace;
  std::string who = reference ? "the reference" : "the compiler";
  SourceLocation start{source.name, 1, 1};
  if (cap.empty())
    return {start, cat(who, " crashed on this file (", ending, "). This is a fault in Texel: undo the last ",
                       "edit or try other choices, and please report it with the file")};
  return {start, cat(who, " ", cap, " on this file, and was stopped; ",
                     reference ? "look for an endless loop, use smaller inputs, or raise --timeout"
                               : "make the kernel smaller, or lower --coarsen")};
}

} // namespace

struct CompilerProcess::State {
  /// Guards `child` and `calling` against `cancel`.
  std::mutex mutex;
  std::optional<ChildProcess> child;
  bool calling = false;
  bool cancelled = false;
  const std::atomic<bool> *unwanted = nullptr;
  Caps caps;

  void begin() {
    std::scoped_lock lock(mutex);
    if (unwanted && *unwanted)
      throw Cancelled();
    // What a long session has left in the child must not count against this call.
    if (child && (child->hungUp() || child->residentBytes() > caps.bytes / 2))
      child.reset();
    if (!child)
      child.emplace(childProgram());
    calling = true;
    cancelled = false;
  }

  /// Returns how a child that is not `sound` ended. One that is `spent` serves no further call.
  std::string end(bool sound, bool spent = false) {
    std::scoped_lock lock(mutex);
    calling = false;
    if (sound && !cancelled && !spent)
      return {};
    std::string ending = child->finish();
    child.reset();
    if (cancelled)
      throw Cancelled();
    return ending;
  }

  std::string exchange(Tag tag, const std::string &request, const Source &source, Caps limit) {
    begin();
    Header header{tag, request.size()};
    std::string reply;
    try {
      Exchange exchange(*child, limit);
      exchange.send(&header, sizeof header);
      exchange.send(request.data(), request.size());
      exchange.receive(&header, sizeof header);
      reply.resize(header.size);
      exchange.receive(reply.data(), reply.size());
    } catch (const Exchange::Broken &broken) {
      throw stopped(tag, source, broken.cap, end(false));
    } catch (...) {
      end(false);
      throw;
    }
    end(true, opensDevice(tag));
    if (header.tag == Tag::Failure)
      throw Error(wire::decode<std::vector<Diagnostic>>(reply));
    return reply;
  }

  template <class Result, class... Arguments>
  Result call(Tag tag, const Source &source, Caps limit, const Arguments &...arguments) {
    std::string request;
    (wire::write(request, arguments), ...);
    return wire::decode<Result>(exchange(tag, request, source, limit));
  }

  Caps referenceCaps(const Inputs &inputs, double seconds) const {
    Caps limit{seconds, caps.bytes};
    for (const Contents &contents : inputs.arguments)
      limit.bytes += layoutOf(contents).bytes() * kReferenceBytesPerByte;
    return limit;
  }
};

CompilerProcess::CompilerProcess(const std::atomic<bool> *unwanted) : state_(std::make_unique<State>()) {
  state_->unwanted = unwanted;
  state_->child.emplace(childProgram());
}

CompilerProcess::~CompilerProcess() = default;

Description CompilerProcess::describe(const Source &source, const Choices &choices) {
  return state_->call<Description>(Tag::Describe, source, state_->caps, source, choices);
}

Program CompilerProcess::compile(const CompileRequest &request) {
  return state_->call<Program>(Tag::Compile, request.source, state_->caps, request);
}

ReferenceResult CompilerProcess::runReference(const ReferenceRequest &request, double seconds) {
  return state_->call<ReferenceResult>(Tag::Reference, request.source,
                                       state_->referenceCaps(request.inputs, seconds), request);
}

Trace CompilerProcess::trace(const TraceRequest &request, double seconds) {
  return state_->call<Trace>(Tag::Trace, request.run.source,
                             state_->referenceCaps(request.run.inputs, seconds), request);
}

std::optional<Hover> CompilerProcess::hover(const AssistRequest &request) {
  return state_->call<std::optional<Hover>>(Tag::Hover, request.source, state_->caps, request);
}

std::vector<Completion> CompilerProcess::complete(const AssistRequest &request) {
  return state_->call<std::vector<Completion>>(Tag::Complete, request.source, state_->caps, request);
}

std::string CompilerProcess::expand(const AssistRequest &request) {
  return state_->call<std::string>(Tag::Expand, request.source, state_->caps, request);
}

std::vector<TextChange> CompilerProcess::mentions(const AssistRequest &request) {
  return state_->call<std::vector<TextChange>>(Tag::Mentions, request.source, state_->caps, request);
}

std::vector<TextChange> CompilerProcess::rename(const AssistRequest &request, const std::string &name) {
  return state_->call<std::vector<TextChange>>(Tag::Rename, request.source, state_->caps, request, name);
}

std::string CompilerProcess::formatText(const Source &source) {
  return state_->call<std::string>(Tag::Format, source, state_->caps, source);
}

std::vector<std::vector<Diagnostic>> CompilerProcess::review(const Source &source, const std::string &flags) {
  return state_->call<std::vector<std::vector<Diagnostic>>>(Tag::Review, source, state_->caps, source, flags);
}

std::string CompilerProcess::askUpstream(const UpstreamRequest &request) {
  return state_->call<std::string>(Tag::Upstream, request.source, state_->caps, request);
}

Target CompilerProcess::targetOf(const DeviceOptions &device) {
  return state_->call<Target>(Tag::DeviceTarget, {}, state_->caps, device);
}

std::vector<Executable> CompilerProcess::executables(const DeviceOptions &device,
                                                     const std::vector<Kernel> &kernels) {
  return state_->call<std::vector<Executable>>(Tag::Executables, {}, state_->caps, device, kernels);
}

void CompilerProcess::cancel() {
  std::scoped_lock lock(state_->mutex);
  if (!state_->calling)
    return;
  state_->cancelled = true;
  state_->child->kill();
}

void CompilerProcess::setCaps(const Caps &caps) { state_->caps = caps; }

int CompilerProcess::processId() const {
  std::scoped_lock lock(state_->mutex);
  return state_->child ? state_->child->id() : 0;
}

void CompilerProcess::setProgram(std::string path) { childProgram() = std::move(path); }

} // namespace texel
