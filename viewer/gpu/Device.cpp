#include "viewer/gpu/Device.h"

#include "viewer/gpu/Checks.h"
#include "viewer/gpu/Native.h"
#include "viewer/gpu/Transfer.h"

#include <cstdlib>

namespace texel {

using namespace gpu;

namespace {

/// One that can run the kernel and describe its pipeline; null if the device describes none.
std::shared_ptr<Context> inspectingContext(Adapter &adapter, const Kernel &kernel) {
  constexpr const char *kFeature = "pipelineExecutableInfo";
  if (!adapter.hardware().facts.features.contains(kFeature))
    return nullptr;
  DeviceNeeds needs = checkKernel(adapter.hardware(), kernel);
  addNeeds(needs, {{kFeature}, {VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME}});
  return adapter.contextFor(needs);
}

} // namespace

Spellings spellings(DeviceKind) {
  static constexpr std::string_view kNames[] = {"discrete", "integrated", "virtual", "other", "cpu"};
  return kNames;
}

std::vector<DeviceInfo> listDevices() try {
  Instance instance({});
  std::vector<DeviceInfo> infos;
  for (FoundDevice &device : instance.devices())
    infos.push_back(std::move(device.info));
  return infos;
} catch (const vk::SystemError &error) {
  throwAsError(error);
}

Device::Device(const DeviceOptions &options) {
  if (!options.amdFamily.empty())
    setenv("RADV_FORCE_FAMILY", options.amdFamily.c_str(), 1);
  try {
    adapter_ = std::make_shared<Adapter>(options);
  } catch (const vk::SystemError &error) {
    throwAsError(error);
  }
}

const DeviceInfo &Device::info() const { return adapter_->hardware().device.info; }
const Target &Device::target() const { return adapter_->hardware().target; }
bool Device::cutsLoops() const { return target().driver.id == DriverId::Lavapipe; }
bool Device::lost() const { return adapter_->hardware().lost; }

void Device::check(const Kernel &kernel) const { checkKernel(adapter_->hardware(), kernel); }

void Device::precompile(const Kernel &kernel) const {
  guarded(adapter_->hardware(), [&] {
    std::shared_ptr<Context> context = adapter_->contextFor(checkKernel(adapter_->hardware(), kernel));
    context->pipelines().get(kernel.runnable());
  });
}

std::vector<DriverStatistic> Device::statistics(const Kernel &kernel) const {
  return guarded(adapter_->hardware(), [&] {
    std::shared_ptr<Context> context = inspectingContext(*adapter_, kernel);
    return context ? context->pipelines().statistics(kernel.runnable()) : std::vector<DriverStatistic>{};
  });
}

std::optional<Executable> Device::executable(const Kernel &kernel) const {
  return guarded(adapter_->hardware(), [&]() -> std::optional<Executable> {
    std::shared_ptr<Context> context = inspectingContext(*adapter_, kernel);
    if (!context)
      return std::nullopt;
    Executable executable = context->pipelines().executable(kernel.runnable());
    executable.device = info().name;
    failOnValidationMessages();
    return executable;
  });
}

NativeDevice nativeOf(const Device &device) {
  const Hardware &hardware = device.adapter().hardware();
  Context &context = *device.adapter().contextFor({});
  return {
      hardware.instance.entryPoint(), hardware.instance.handle(), *hardware.device.handle, *context.device(),
      hardware.device.queueFamily,    *context.queue(),           &context.queueLock()};
}

Resource upload(const Device &device, const Contents &contents) {
  return guarded(device.adapter().hardware(), [&] {
    auto storage =
        std::make_shared<Storage>(device.adapter().contextFor({}), layoutOf(contents), "a picture");
    Form form = naturalForm(storage->layout());
    Watch watch;
    upload(*storage, storage->obstacle(form).empty() ? form : Form::Buffer, bytesOf(contents), watch);
    prepareForDisplay(*storage, watch);
    return Resource(storage);
  });
}

NativeResource nativeOf(const Resource &resource) {
  if (!resource || !resource.storage()->shown)
    return {};
  const Storage::Shown &shown = *resource.storage()->shown;
  if (shown.buffer)
    return {.format = shown.format, .buffer = *shown.buffer->handle, .bufferBytes = shown.buffer->bytes};
  return {shown.image, shown.view, static_cast<VkImageViewType>(shown.viewType), shown.format};
}

} // namespace texel
