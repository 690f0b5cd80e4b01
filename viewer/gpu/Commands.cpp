#include "viewer/gpu/Commands.h"

namespace texel::gpu {
namespace {

constexpr uint32_t kMaxTimes = 1024;
/// Room for the times of one more step, with the copies that it needs.
constexpr uint32_t kSpareTimes = 16;
constexpr uint32_t kSetsInPool = 32;
constexpr uint64_t kPollNanoseconds = 10'000'000;

constexpr vk::AccessFlags kAnyAccess = vk::AccessFlagBits::eMemoryRead | vk::AccessFlagBits::eMemoryWrite;

vk::ImageMemoryBarrier transition(const DeviceImage &image, vk::ImageLayout from, vk::ImageLayout to) {
  return {.srcAccessMask = vk::AccessFlagBits::eMemoryWrite,
          .dstAccessMask = kAnyAccess,
          .oldLayout = from,
          .newLayout = to,
          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
          .image = image.handle(),
          .subresourceRange = image.everything()};
}

/// Keeps for ever what the device may still be using: destroying it would block or crash.
void abandon(std::shared_ptr<void> objects) {
  static std::mutex mutex;
  static auto *abandoned = new std::vector<std::shared_ptr<void>>;
  std::scoped_lock lock(mutex);
  abandoned->push_back(std::move(objects));
}

} // namespace

/// All that must live until the commands have run.
struct Commands::Batch {
  std::shared_ptr<Context> context;
  std::set<std::shared_ptr<const void>> used;
  std::vector<vk::raii::DescriptorPool> descriptorPools;
  uint32_t setsLeft = 0;
  uint32_t descriptorsPerSet = 0;
  vk::raii::QueryPool timestamps = nullptr;
  vk::raii::Fence fence = nullptr;
  vk::raii::CommandPool pool = nullptr;
  vk::raii::CommandBuffer buffer = nullptr;
  bool running = false;
};

Commands::Commands(std::shared_ptr<Context> context, const Watch &watch)
    : watch_(watch), batch_(std::make_unique<Batch>(Batch{std::move(context)})) {}

Commands::~Commands() {
  layouts_.clear();
  if (batch_->running)
    abandon(std::move(batch_));
}

Context &Commands::context() const { return *batch_->context; }

void Commands::begin() {
  if (recording_)
    return;
  const vk::raii::Device &device = context().device();
  if (*batch_->pool) {
    batch_->pool.reset();
  } else {
    batch_->fence = device.createFence({});
    batch_->pool = device.createCommandPool({.flags = vk::CommandPoolCreateFlagBits::eTransient,
                                             .queueFamilyIndex = context().hardware().device.queueFamily});
    batch_->buffer =
        std::move(device.allocateCommandBuffers({.commandPool = *batch_->pool, .commandBufferCount = 1})[0]);
  }
  batch_->buffer.begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
  recording_ = true;
  barrier({});
}

void Commands::barrier() {
  if (!pending_.empty())
    barrier({});
}

void Commands::barrier(std::span<const vk::ImageMemoryBarrier> transitions) {
  // All stages, since a window's commands share the queue and the images.
  constexpr auto kStages = vk::PipelineStageFlagBits::eAllCommands;
  batch_->buffer.pipelineBarrier(
      kStages, kStages, {},
      vk::MemoryBarrier{.srcAccessMask = vk::AccessFlagBits::eMemoryWrite, .dstAccessMask = kAnyAccess}, {},
      {static_cast<uint32_t>(transitions.size()), transitions.data()});
  pending_.clear();
}

const vk::raii::CommandBuffer &Commands::with(std::span<const Access> accesses) {
  begin();
  auto objectOf = [](const Access &access) {
    return access.image ? std::shared_ptr<const void>(access.image)
                        : std::shared_ptr<const void>(access.buffer);
  };
  bool conflict = false;
  std::vector<vk::ImageMemoryBarrier> transitions;
  for (const Access &access : accesses) {
    auto earlier = pending_.find(objectOf(access).get());
    conflict = conflict || (earlier != pending_.end() && (earlier->second || access.writes));
    if (!access.image)
      continue;
    auto resting = access.image->started ? vk::ImageLayout::eGeneral : vk::ImageLayout::eUndefined;
    ImageState &state =
        layouts_.try_emplace(access.image.get(), ImageState{access.image, resting}).first->second;
    if (state.layout != access.layout)
      transitions.push_back(
          transition(*access.image, std::exchange(state.layout, access.layout), access.layout));
  }
  if (conflict || !transitions.empty())
    barrier(transitions);
  for (const Access &access : accesses) {
    pending_[objectOf(access).get()] |= access.writes;
    batch_->used.insert(objectOf(access));
  }
  return batch_->buffer;
}

vk::DescriptorSet Commands::allocateSet(vk::DescriptorSetLayout layout, size_t descriptors) {
  const vk::raii::Device &device = context().device();
  if (batch_->setsLeft == 0 || descriptors > batch_->descriptorsPerSet) {
    batch_->descriptorsPerSet = std::max(static_cast<uint32_t>(descriptors), 8U);
    std::array<vk::DescriptorPoolSize, kBindingKinds> sizes;
    for (size_t kind = 0; kind < sizes.size(); ++kind)
      sizes[kind] = {descriptorType(static_cast<BindingKind>(kind)), kSetsInPool * batch_->descriptorsPerSet};
    batch_->descriptorPools.push_back(
        device.createDescriptorPool({.maxSets = kSetsInPool,
                                     .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                     .pPoolSizes = sizes.data()}));
    batch_->setsLeft = kSetsInPool;
  }
  --batch_->setsLeft;
  // Freed with its pool.
  return (*device).allocateDescriptorSets(
      {.descriptorPool = *batch_->descriptorPools.back(), .descriptorSetCount = 1, .pSetLayouts = &layout},
      *device.getDispatcher())[0];
}

void Commands::bindSets(const Pipeline &pipeline, std::span<const Descriptor> descriptors) {
  const vk::raii::Device &device = context().device();
  std::map<uint32_t, vk::DescriptorSet> sets;
  for (uint32_t i = 0; i < descriptors.size(); ++i) {
    std::optional<DescriptorSlot> slot = pipeline.slots[i];
    if (!slot)
      continue;
    vk::DescriptorSet &set = sets[slot->set];
    if (!set)
      set = allocateSet(*pipeline.setLayouts[slot->set], descriptors.size());
    const Access &access = descriptors[i].access;
    vk::DescriptorImageInfo image{descriptors[i].sampler, descriptors[i].view, access.layout};
    vk::DescriptorBufferInfo buffer;
    if (access.buffer)
      buffer = vk::DescriptorBufferInfo{
          *access.buffer->handle, 0, descriptors[i].bytes != 0 ? descriptors[i].bytes : access.buffer->bytes};
    vk::BufferView texels;
    if (descriptors[i].kind >= BindingKind::UniformTexelBuffer) {
      auto view = std::make_shared<vk::raii::BufferView>(
          device, vk::BufferViewCreateInfo{
                      .buffer = buffer.buffer, .format = descriptors[i].format, .range = buffer.range});
      texels = **view;
      batch_->used.insert(std::move(view));
    }
    device.updateDescriptorSets(vk::WriteDescriptorSet{.dstSet = set,
                                                       .dstBinding = slot->binding,
                                                       .dstArrayElement = pipeline.elements[i],
                                                       .descriptorCount = 1,
                                                       .descriptorType = descriptorType(descriptors[i].kind),
                                                       .pImageInfo = access.buffer ? nullptr : &image,
                                                       .pBufferInfo = access.buffer ? &buffer : nullptr,
                                                       .pTexelBufferView = &texels},
                                {});
  }
  for (auto [number, set] : sets)
    batch_->buffer.bindDescriptorSets(vk::PipelineBindPoint::eCompute, *pipeline.layout, number, set, {});
}

void Commands::dispatch(const std::shared_ptr<const Pipeline> &pipeline, std::vector<Descriptor> descriptors,
                        std::span<const std::byte> pushConstants, Dim3 workgroups, TimeSink sink,
                        const Buffer *indirect) {
  std::vector<Access> accesses;
  for (Descriptor &descriptor : descriptors) {
    bool stored = std::ranges::any_of(descriptors, [&](const Descriptor &other) {
      return other.kind == BindingKind::StorageImage && other.access.image == descriptor.access.image;
    });
    descriptor.access.layout = stored ? vk::ImageLayout::eGeneral : vk::ImageLayout::eShaderReadOnlyOptimal;
    if (descriptor.kind != BindingKind::Sampler)
      accesses.push_back(descriptor.access);
  }
  const vk::raii::CommandBuffer &buffer = with(accesses);
  batch_->used.insert(pipeline);
  constexpr auto kCompute = vk::PipelineBindPoint::eCompute;
  buffer.bindPipeline(kCompute, *pipeline->handle);
  bindSets(*pipeline, descriptors);
  if (!pushConstants.empty()) {
    std::vector<uint32_t> words((pushConstants.size() + 3) / 4);
    std::memcpy(words.data(), pushConstants.data(), pushConstants.size());
    buffer.pushConstants<uint32_t>(*pipeline->layout, vk::ShaderStageFlagBits::eCompute, 0, words);
  }
  if (sink && context().hardware().isCpu()) {
    // lavapipe compiles at a pipeline's first dispatch, even an empty one; that is no part of its time.
    buffer.dispatch(0, 0, 0);
    with(accesses);
  }
  timed(std::move(sink), [&] {
    if (indirect)
      buffer.dispatchIndirect(*indirect->handle, 0);
    else
      buffer.dispatch(workgroups[0], workgroups[1], workgroups[2]);
  });
}

void Commands::timed(TimeSink sink, const std::function<void()> &record) {
  if (!sink)
    return record();
  begin();
  auto first = static_cast<uint32_t>(2 * sinks_.size());
  sinks_.push_back(std::move(sink));
  if (context().hardware().tickMask == 0)
    return record();
  if (!*batch_->timestamps)
    batch_->timestamps = context().device().createQueryPool(
        {.queryType = vk::QueryType::eTimestamp, .queryCount = 2 * kMaxTimes});
  // Each is written when all that came before it has ended.
  constexpr auto kEnd = vk::PipelineStageFlagBits::eBottomOfPipe;
  batch_->buffer.resetQueryPool(*batch_->timestamps, first, 2);
  batch_->buffer.writeTimestamp(kEnd, *batch_->timestamps, first);
  record();
  batch_->buffer.writeTimestamp(kEnd, *batch_->timestamps, first + 1);
}

double Commands::sliceMilliseconds() const { return context().hardware().isCpu() ? 25 : 100; }

bool Commands::full() const {
  return expected_ >= 0.9 * sliceMilliseconds() || sinks_.size() + kSpareTimes >= kMaxTimes;
}

void Commands::flush() {
  if (!recording_)
    return;
  watch_.check();
  std::vector<vk::ImageMemoryBarrier> transitions;
  for (const auto &[image, state] : layouts_)
    if (state.layout != vk::ImageLayout::eGeneral)
      transitions.push_back(transition(*image, state.layout, vk::ImageLayout::eGeneral));
  barrier(transitions);
  batch_->buffer.pipelineBarrier(vk::PipelineStageFlagBits::eAllCommands, vk::PipelineStageFlagBits::eHost,
                                 {},
                                 vk::MemoryBarrier{.srcAccessMask = vk::AccessFlagBits::eMemoryWrite,
                                                   .dstAccessMask = vk::AccessFlagBits::eHostRead},
                                 {}, {});
  batch_->buffer.end();
  recording_ = false;
  double start = watch_.seconds();
  {
    std::scoped_lock lock(context().queueLock());
    context().queue().submit(vk::SubmitInfo{.commandBufferCount = 1, .pCommandBuffers = &*batch_->buffer},
                             *batch_->fence);
  }
  double submitted = watch_.seconds();
  wait();
  submitted_ += (submitted - start) * 1000;
  waited_ += (watch_.seconds() - submitted) * 1000;
  for (const auto &[image, state] : layouts_)
    if (!image->started)
      state.image->started = true;
  layouts_.clear();
  deliverTimes((watch_.seconds() - start) * 1000);
  batch_->descriptorPools.clear();
  batch_->setsLeft = 0;
  batch_->used.clear();
  expected_ = 0;
}

void Commands::wait() {
  const vk::raii::Device &device = context().device();
  batch_->running = true;
  watch_.await(context().hardware(), [&] {
    return device.waitForFences(*batch_->fence, true, kPollNanoseconds) != vk::Result::eTimeout;
  });
  batch_->running = false;
  device.resetFences(*batch_->fence);
}

void Commands::deliverTimes(double wallMilliseconds) {
  std::vector<TimeSink> sinks = std::exchange(sinks_, {});
  const Hardware &hardware = context().hardware();
  if (sinks.empty() || hardware.tickMask == 0) {
    for (const TimeSink &sink : sinks)
      sink(wallMilliseconds / static_cast<double>(sinks.size()));
    return;
  }
  auto count = static_cast<uint32_t>(2 * sinks.size());
  std::vector<uint64_t> ticks =
      batch_->timestamps
          .getResults<uint64_t>(0, count, count * sizeof(uint64_t), sizeof(uint64_t),
                                vk::QueryResultFlagBits::e64 | vk::QueryResultFlagBits::eWait)
          .second;
  for (size_t i = 0; i < sinks.size(); ++i) {
    uint64_t elapsed = (ticks[(2 * i) + 1] - ticks[2 * i]) & hardware.tickMask;
    sinks[i](static_cast<double>(elapsed) * hardware.nanosecondsPerTick / 1e6);
  }
}

} // namespace texel::gpu
