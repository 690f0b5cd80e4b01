#include "viewer/gpu/QuickCompare.h"

#include "viewer/gpu/Transfer.h"

namespace texel {
namespace {

using namespace gpu;

/// As in compare.comp.
enum class Rule : uint32_t { Bits, Floats, Unorm8 };

Rule ruleFor(const Layout &layout) {
  if (!layout.isImage)
    return layout.element.kind == ScalarKind::Float && layout.element.bits == 32 ? Rule::Floats : Rule::Bits;
  const FormatInfo &format = infoOf(layout.format);
  if (format.numeric == Numeric::Float && format.bits[0] == 32)
    return Rule::Floats;
  return format.numeric == Numeric::Unorm && format.bits[0] == 8 ? Rule::Unorm8 : Rule::Bits;
}

} // namespace

bool surelySame(const Resource &a, const Resource &b) {
  const std::shared_ptr<Context> &context = a.storage()->context();
  const Limits &limits = context->hardware().target.limits;
  uint64_t bytes = a.layout().bytes();
  if (a.layout() != b.layout() || context != b.storage()->context() ||
      bytes > limits.storageBufferBytes / 16 * 16)
    return false;
  return guarded(context->hardware(), [&] {
    constexpr uint32_t kWorkgroup = 256;
    Watch watch;
    settle(*a.storage(), Form::Buffer, watch);
    settle(*b.storage(), Form::Buffer, watch);
    auto words = static_cast<uint32_t>((bytes + 3) / 4);
    std::array fields = {words, ~0U >> (8 * ((4 - (bytes % 4)) % 4)),
                         static_cast<uint32_t>(ruleFor(a.layout()))};
    std::shared_ptr<Buffer> flag = context->makeBuffer(4, MemoryUse::Device, "a comparison");
    std::shared_ptr<Buffer> verdict = context->makeBuffer(4, MemoryUse::Download, "a comparison");

    constexpr auto kBuffer = BindingKind::StorageBuffer;
    Commands commands(context, watch);
    fill(commands, flag, 0);
    commands.dispatch(context->pipelines().builtIn("compare", {kBuffer, kBuffer, kBuffer}, sizeof fields),
                      {{kBuffer, {.buffer = a.storage()->buffer()}},
                       {kBuffer, {.buffer = b.storage()->buffer()}},
                       {kBuffer, {.buffer = flag, .writes = true}}},
                      std::as_bytes(std::span(fields)),
                      {std::min((words / kWorkgroup) + 1, limits.workgroupCount[0]), 1, 1});
    copyBytes(commands, flag, 0, verdict, 0, 4);
    commands.flush();
    failOnValidationMessages();
    return verdict->mapped[0] == std::byte{0};
  });
}

} // namespace texel
