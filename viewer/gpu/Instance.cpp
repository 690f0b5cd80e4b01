#include "viewer/gpu/Instance.h"

#include <cstdlib>
#include <mutex>

namespace texel::gpu {
namespace {

constexpr const char *kValidationLayer = "VK_LAYER_KHRONOS_validation";
constexpr Version kOldestVulkan{1, 1};
constexpr Version kNewestVulkan{1, 3};
constexpr size_t kMaxValidationMessages = 16;

struct ValidationLog {
  std::mutex mutex;
  std::vector<std::string> messages;
};

ValidationLog &validationLog() {
  static ValidationLog log;
  return log;
}

VkBool32 logMessage(const char *message) {
  ValidationLog &log = validationLog();
  std::scoped_lock lock(log.mutex);
  if (log.messages.size() < kMaxValidationMessages)
    log.messages.emplace_back(message);
  return VK_FALSE;
}

bool validationWanted() {
  const char *setting = std::getenv("TEXEL_VALIDATE");
  return setting && !std::string_view(setting).empty() && std::string_view(setting) != "0";
}

[[noreturn]] void throwNoDriver(std::string_view cause) {
  throw Error(cat("no Vulkan driver: ", cause,
                  "; install your GPU's driver, or libvulkan1 and mesa-vulkan-drivers to run on the CPU "
                  "(`texel compile` and `--device reference` need none)"));
}

bool isSet(const char *variable) {
  const char *value = std::getenv(variable);
  return value && *value != 0;
}

/// Mesa's layer reads these, and puts the device that they name first.
bool userNamesDevice() { return isSet("MESA_VK_DEVICE_SELECT"); }
bool userOrdersDevices() { return userNamesDevice() || isSet("DRI_PRIME"); }

vk::raii::Context openLoader() {
  // Mesa would write to standard error on every run: lavapipe that it is not conformant, and the
  // layer that reorders devices that it finds no desktop.
  static std::once_flag quiet;
  std::call_once(quiet, [] {
    setenv("MESA_VK_IGNORE_CONFORMANCE_WARNING", "true", 0);
    if (!userOrdersDevices())
      setenv("NODEVICE_SELECT", "1", 0);
  });
  try {
    return {};
  } catch (const std::runtime_error &) {
    throwNoDriver("the loader, libvulkan.so.1, was not found");
  }
}

Version versionOf(uint32_t packed) { return {VK_API_VERSION_MAJOR(packed), VK_API_VERSION_MINOR(packed)}; }

DeviceKind kindOf(vk::PhysicalDeviceType type) {
  switch (type) {
  case vk::PhysicalDeviceType::eDiscreteGpu:
    return DeviceKind::Discrete;
  case vk::PhysicalDeviceType::eIntegratedGpu:
    return DeviceKind::Integrated;
  case vk::PhysicalDeviceType::eVirtualGpu:
    return DeviceKind::Virtual;
  case vk::PhysicalDeviceType::eCpu:
    return DeviceKind::Cpu;
  default:
    return DeviceKind::Other;
  }
}

/// One that also draws, if there is one: a window needs that, and so do copies of depth images.
std::optional<uint32_t> computeFamily(const vk::raii::PhysicalDevice &device) {
  std::vector<vk::QueueFamilyProperties> families = device.getQueueFamilyProperties();
  using enum vk::QueueFlagBits;
  for (vk::QueueFlags wanted : {eCompute | eGraphics, vk::QueueFlags(eCompute)})
    for (uint32_t i = 0; i < families.size(); ++i)
      if ((families[i].queueFlags & wanted) == wanted)
        return i;
  return std::nullopt;
}

/// Each driver packs driverVersion in its own way, and lavapipe long gave 0.0.1, so the text comes first.
Version driverVersionOf(std::string_view text, uint32_t packed) {
  for (std::string_view word : split(text, ' '))
    if (std::vector<std::string_view> parts = split(word, '.'); parts.size() > 1)
      if (auto major = parseNumber<uint32_t>(parts[0]), minor = parseNumber<uint32_t>(parts[1]);
          major && minor)
        return {*major, *minor};
  return versionOf(packed);
}

FoundDevice describe(vk::raii::PhysicalDevice device, Version instanceVersion) {
  vk::PhysicalDeviceProperties properties = device.getProperties();
  DeviceInfo info{.name = properties.deviceName.data(),
                  .kind = kindOf(properties.deviceType),
                  .driver = cat("version ", properties.driverVersion),
                  .vulkan = std::min(versionOf(properties.apiVersion), instanceVersion)};
  Driver identity;
  if (info.vulkan >= Version{1, 2}) {
    vk::PhysicalDeviceDriverProperties driver;
    vk::PhysicalDeviceProperties2 all{.pNext = &driver};
    (*device).getProperties2(&all, *device.getDispatcher());
    info.driver = cat(driver.driverName.data(), " ", driver.driverInfo.data());
    identity = {static_cast<DriverId>(driver.driverID),
                driverVersionOf(driver.driverInfo.data(), properties.driverVersion)};
  }
  vk::PhysicalDeviceMemoryProperties memory = device.getMemoryProperties();
  for (uint32_t i = 0; i < memory.memoryHeapCount; ++i)
    if (memory.memoryHeaps[i].flags & vk::MemoryHeapFlagBits::eDeviceLocal)
      info.memoryBytes = std::max(info.memoryBytes, memory.memoryHeaps[i].size);
  return {.handle = std::move(device), .info = std::move(info), .driver = identity};
}

bool isNull(const DeviceInfo &info) { return info.name.starts_with("Null hardware"); }

/// Why no kernel can run on it; empty if one can.
std::string obstacleOf(const FoundDevice &device) {
  if (device.info.vulkan < kOldestVulkan || !computeFamily(device.handle))
    return "does not offer Vulkan 1.1 with compute";
  // RADV makes this one under RADV_FORCE_FAMILY, with or without memory. It compiles, and crashes at a
  // submit.
  if (device.info.memoryBytes == 0 || isNull(device.info))
    return "has no hardware behind it, so it runs nothing (is RADV_FORCE_FAMILY set?)";
  return "";
}

/// Lower is better.
int rankOf(DeviceKind kind) {
  if (userOrdersDevices())
    return kind == DeviceKind::Cpu && !userNamesDevice() ? 1 : 0;
  return static_cast<int>(kind);
}

std::string lowered(std::string_view text) {
  std::string result(text);
  for (char &letter : result)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

bool answersTo(const DeviceInfo &info, std::string_view selector) {
  if (auto number = parseNumber<uint64_t>(selector); number && selector.size() < 3)
    return *number == info.number;
  std::string names = lowered(info.name);
  // The Vulkan driver is known by a name that it does not report.
  if (names.starts_with("llvmpipe"))
    names += " lavapipe";
  return names.find(lowered(selector)) != std::string::npos;
}

} // namespace

Instance::Instance(const std::vector<std::string> &extensions)
    : loader_(openLoader()),
      version_(loader_.getDispatcher()->vkEnumerateInstanceVersion
                   ? std::min(versionOf(loader_.enumerateInstanceVersion()), kNewestVulkan)
                   : Version{}) {
  if (version_ < kOldestVulkan)
    throwNoDriver("the loader is older than Vulkan 1.1");
  bool validate = validationWanted();
  std::vector<const char *> names(extensions.size());
  std::ranges::transform(extensions, names.begin(), &std::string::c_str);
  if (validate)
    names.insert(names.end(), {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME});

  auto synchronization = vk::ValidationFeatureEnableEXT::eSynchronizationValidation;
  auto cacheFile = vk::ValidationFeatureDisableEXT::eShaderValidationCache;
  vk::ValidationFeaturesEXT checks{.enabledValidationFeatureCount = 1,
                                   .pEnabledValidationFeatures = &synchronization,
                                   .disabledValidationFeatureCount = 1,
                                   .pDisabledValidationFeatures = &cacheFile};
  vk::ApplicationInfo application{.pApplicationName = "texel",
                                  .apiVersion = VK_MAKE_API_VERSION(0, version_.major, version_.minor, 0)};
  try {
    instance_ = loader_.createInstance({.pNext = validate ? &checks : nullptr,
                                        .pApplicationInfo = &application,
                                        .enabledLayerCount = validate ? 1U : 0U,
                                        .ppEnabledLayerNames = &kValidationLayer,
                                        .enabledExtensionCount = static_cast<uint32_t>(names.size()),
                                        .ppEnabledExtensionNames = names.data()});
  } catch (const vk::LayerNotPresentError &) {
    throw Error("TEXEL_VALIDATE is set, but the validation layers were not found; install "
                "vulkan-validationlayers, or unset it");
  } catch (const vk::SystemError &error) {
    throwNoDriver(cat("none could start (", error.code().message(), ")"));
  }
  if (validate) {
    using Severity = vk::DebugUtilsMessageSeverityFlagBitsEXT;
    using Type = vk::DebugUtilsMessageTypeFlagBitsEXT;
    vk::DebugUtilsMessengerCreateInfoEXT info{.messageSeverity = Severity::eWarning | Severity::eError,
                                              .messageType = Type::eValidation | Type::ePerformance};
    // The parameters' types differ between versions of the headers.
    info.pfnUserCallback = [](auto, auto, const auto *data, void *) { return logMessage(data->pMessage); };
    messenger_ = instance_.createDebugUtilsMessengerEXT(info);
  }
}

std::vector<FoundDevice> Instance::allDevices() const {
  std::vector<vk::raii::PhysicalDevice> handles;
  try {
    handles = instance_.enumeratePhysicalDevices();
  } catch (const vk::SystemError &error) {
    throwNoDriver(cat("none of those installed finds a device (", error.code().message(), ")"));
  }
  std::vector<FoundDevice> all;
  all.reserve(handles.size());
  for (vk::raii::PhysicalDevice &handle : handles)
    all.push_back(describe(std::move(handle), version_));
  return all;
}

std::vector<FoundDevice> Instance::devices() const {
  std::vector<FoundDevice> found;
  std::vector<std::string> refusals;
  for (FoundDevice &device : allDevices()) {
    if (std::string obstacle = obstacleOf(device); !obstacle.empty()) {
      refusals.push_back(cat(device.info.name, " ", obstacle));
      continue;
    }
    device.info.number = static_cast<uint32_t>(found.size());
    device.queueFamily = computeFamily(device.handle).value_or(0);
    found.push_back(std::move(device));
  }
  if (found.empty())
    throwNoDriver(refusals.empty() ? "none of those installed finds a device" : join(refusals, ", and "));
  std::ranges::sort(found, {}, [](const FoundDevice &device) {
    return std::pair(rankOf(device.info.kind), device.info.number);
  });
  for (uint32_t i = 0; i < found.size(); ++i)
    found[i].info.number = i;
  return found;
}

FoundDevice Instance::select(std::string_view selector) const {
  std::vector<std::string> offered;
  for (FoundDevice &device : devices()) {
    if (answersTo(device.info, selector))
      return std::move(device);
    offered.push_back(cat(device.info.number, " (", device.info.name, ")"));
  }
  std::string cause = cat("there is no device '", selector, "'");
  for (const FoundDevice &device : allDevices())
    if (!parseNumber<uint64_t>(selector) && answersTo(device.info, selector))
      cause = cat(device.info.name, " ", obstacleOf(device));
  throw Error(cat(cause, "; --device takes reference, or the number or part of the name of one of these: ",
                  join(offered, ", ")));
}

FoundDevice Instance::nullDevice() const {
  for (FoundDevice &device : allDevices())
    if (isNull(device.info)) {
      device.queueFamily = computeFamily(device.handle).value_or(0);
      return std::move(device);
    }
  throw Error("no Vulkan driver here offers RADV's device without hardware");
}

void failOnValidationMessages() {
  if (std::vector<std::string> messages = takeValidationMessages(); !messages.empty())
    throw Error("the Vulkan validation layers report:\n" + join(messages, "\n"));
}

void throwAsError(const vk::SystemError &error) {
  switch (static_cast<vk::Result>(error.code().value())) {
  case vk::Result::eErrorDeviceLost:
    throw DeviceLost(
        "the device was lost: its driver stopped a kernel that ran too long or faulted; look for "
        "an endless loop, or an access out of range under --unchecked");
  case vk::Result::eErrorOutOfDeviceMemory:
  case vk::Result::eErrorOutOfHostMemory:
    throw Error(cat("the device is out of memory (", error.what(),
                    "); use smaller images or narrower formats, or close other programs"));
  default:
    failOnValidationMessages();
    throw Error(
        cat("the Vulkan driver failed (", error.what(), "); try another --device, or a newer driver"));
  }
}

} // namespace texel::gpu

std::vector<std::string> texel::takeValidationMessages() {
  gpu::ValidationLog &log = gpu::validationLog();
  std::scoped_lock lock(log.mutex);
  return std::exchange(log.messages, {});
}
