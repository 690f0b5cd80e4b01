#include "app/server/Server.h"

#include "app/model/process/Protocol.h"
#include "compiler/core/support/Wire.h"
#include "compiler/driver/Compiler.h"
#include "compiler/language/Assist.h"
#include "compiler/language/Review.h"
#include "compiler/language/Upstream.h"
#include "compiler/reference/Trace.h"
#include "viewer/gpu/Device.h"

#include <cstdio>
#include <cstdlib>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <thread>

namespace texel {
namespace {

using protocol::Header;
using protocol::kChildSocket;
using protocol::Tag;

/// MLIR recurses over nesting and over chains of values. Linux leaves 128 MiB for the stack to grow into.
constexpr rlim_t kStackBytes = rlim_t{120} << 20U;

void setLimits() {
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = std::max(stack.rlim_cur, std::min(kStackBytes, stack.rlim_max));
  setrlimit(RLIMIT_STACK, &stack);
  // A crash becomes a diagnostic; half-typed text should not litter the folder with cores.
  rlimit core{};
  getrlimit(RLIMIT_CORE, &core);
  core.rlim_cur = 0;
  setrlimit(RLIMIT_CORE, &core);
}

/// A busy child would not notice that its parent was killed.
void exitWithParent() {
  std::thread([] {
    pollfd watched{kChildSocket, POLLRDHUP, 0};
    while (poll(&watched, 1, -1) <= 0) {
    }
    std::_Exit(0);
  }).detach();
}

template <class Move> void transfer(size_t size, Move move) {
  for (size_t done = 0; done < size;) {
    ssize_t count = move(done);
    if (count > 0)
      done += count;
    else if (count == 0 || errno != EINTR)
      std::_Exit(0);
  }
}

void receiveAll(void *data, size_t size) {
  transfer(size,
           [&](size_t done) { return recv(kChildSocket, static_cast<char *>(data) + done, size - done, 0); });
}

void sendAll(const void *data, size_t size) {
  transfer(size, [&](size_t done) {
    return send(kChildSocket, static_cast<const char *>(data) + done, size - done, MSG_NOSIGNAL);
  });
}

Device openQuietly(const DeviceOptions &options) {
  // RADV warns that its device is not conformant, and complains before it aborts; the parent says it better.
  if (!std::freopen("/dev/null", "w", stderr))
    throw Error("cannot open /dev/null");
  return Device(options);
}

std::vector<Executable> executablesOf(const Device &device, const std::vector<Kernel> &kernels) {
  std::vector<Executable> executables;
  for (const Kernel &kernel : kernels)
    if (std::optional<Executable> executable = device.executable(kernel))
      executables.push_back(std::move(*executable));
  return executables;
}

std::string answer(Tag tag, std::string_view in) {
  switch (tag) {
  case Tag::Describe: {
    auto source = wire::take<Source>(in);
    return wire::encode(describe(source, wire::take<Choices>(in)));
  }
  case Tag::Compile:
    return wire::encode(compile(wire::take<CompileRequest>(in)));
  case Tag::Reference:
    return wire::encode(runReference(wire::take<ReferenceRequest>(in)));
  case Tag::Trace:
    return wire::encode(trace(wire::take<TraceRequest>(in)));
  case Tag::Hover:
    return wire::encode(hover(wire::take<AssistRequest>(in)));
  case Tag::Complete:
    return wire::encode(complete(wire::take<AssistRequest>(in)));
  case Tag::Review: {
    auto source = wire::take<Source>(in);
    return wire::encode(language::review(source, wire::take<std::string>(in)));
  }
  case Tag::Upstream:
    return wire::encode(askUpstream(wire::take<UpstreamRequest>(in)));
  case Tag::DeviceTarget:
    return wire::encode(openQuietly(wire::take<DeviceOptions>(in)).target());
  case Tag::Executables: {
    Device device = openQuietly(wire::take<DeviceOptions>(in));
    return wire::encode(executablesOf(device, wire::take<std::vector<Kernel>>(in)));
  }
  case Tag::Expand:
    return wire::encode(expand(wire::take<AssistRequest>(in)));
  case Tag::Mentions:
    return wire::encode(mentions(wire::take<AssistRequest>(in)));
  case Tag::Rename: {
    auto request = wire::take<AssistRequest>(in);
    return wire::encode(renameAt(request, wire::take<std::string>(in)));
  }
  case Tag::Format:
    return wire::encode(formatText(wire::take<Source>(in)));
  case Tag::Result:
  case Tag::Failure:
    break;
  }
  throw Error("the compiler's process got a message that is no request");
}

} // namespace

void serveCompiler() {
  setLimits();
  exitWithParent();
  for (;;) {
    Header header;
    receiveAll(&header, sizeof header);
    std::string message(header.size, '\0');
    receiveAll(message.data(), message.size());
    Tag outcome = Tag::Failure;
    try {
      message = answer(header.tag, message);
      outcome = Tag::Result;
    } catch (const Error &error) {
      message = wire::encode(error.diagnostics());
    } catch (const std::bad_alloc &) {
      message = wire::encode(Error("out of memory; use a smaller kernel or smaller inputs").diagnostics());
    } catch (const std::exception &error) {
      message = wire::encode(Error(cat("internal error: ", error.what())).diagnostics());
    }
    header = {outcome, message.size()};
    sendAll(&header, sizeof header);
    sendAll(message.data(), message.size());
  }
}

} // namespace texel
