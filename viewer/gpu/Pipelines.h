// Compute pipelines, cached by their code.
#pragma once

#include "viewer/gpu/Device.h"
#include "viewer/gpu/Vulkan.h"

#include <mutex>

namespace texel::gpu {

struct Pipeline {
  /// From set 0 to the last that is used.
  std::vector<vk::raii::DescriptorSetLayout> setLayouts;
  /// For each of the shader's bindings; none for one that shares the descriptor of an earlier one.
  std::vector<std::optional<DescriptorSlot>> slots;
  /// For each binding, its place in the array at its slot.
  std::vector<uint32_t> elements;
  vk::raii::PipelineLayout layout = nullptr;
  vk::raii::Pipeline handle = nullptr;
  /// Without one, the length of the code bounds the time that it takes.
  bool hasLoop = false;
};

/// The values of specialisation constants, by their ids.
using Constants = std::map<uint32_t, Bytes>;

constexpr size_t kBindingKinds = 8;
vk::DescriptorType descriptorType(BindingKind kind);

/// The shader's requirements, with subgroups of a fixed size if it is portable and this device's vary.
Requirements requirementsOn(const Target &device, const Shader &shader);

/// Keeps the most recently used. Any thread may use it, and several compile at once.
class Pipelines {
public:
  Pipelines(const vk::raii::Device &device, const Target &target, size_t capacity, bool withStatistics)
      : device_(device), target_(target), capacity_(capacity), withStatistics_(withStatistics) {}

  std::shared_ptr<const Pipeline> get(const Shader &shader, const Constants &constants = {});
  /// One of the shaders of assets/shaders/gpu.
  std::shared_ptr<const Pipeline> builtIn(std::string_view name, std::initializer_list<BindingKind> bindings,
                                          uint32_t pushConstantBytes);
  std::vector<DriverStatistic> statistics(const Shader &shader);
  /// Compiles it anew, since a driver keeps its listings only when asked.
  Executable executable(const Shader &shader) const;

private:
  struct Entry {
    std::shared_ptr<const Pipeline> pipeline;
    uint64_t lastUse = 0;
  };

  std::shared_ptr<const Pipeline> build(const Shader &shader, const Constants &constants,
                                        vk::PipelineCreateFlags flags = {}) const;
  Executable describe(const Pipeline &pipeline) const;

  const vk::raii::Device &device_;
  const Target &target_;
  size_t capacity_;
  bool withStatistics_;
  std::mutex mutex_;
  std::map<std::vector<uint32_t>, Entry> entries_;
  uint64_t uses_ = 0;
};

} // namespace texel::gpu
