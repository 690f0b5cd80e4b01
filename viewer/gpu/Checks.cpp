#include "viewer/gpu/Checks.h"

#include "compiler/core/support/SizeText.h"

namespace texel::gpu {
namespace {

constexpr std::string_view kWayOut = "compile for it with --target device, or choose another --device";

bool isImage(const Binding &binding) {
  return binding.kind == BindingKind::CombinedImageSampler || binding.kind == BindingKind::StorageImage ||
         binding.kind == BindingKind::SampledImage;
}

void checkLimits(const Hardware &hardware, const Kernel &kernel) {
  const Shader &shader = kernel.runnable();
  const Limits &limits = hardware.target.limits;
  auto within = [&](uint64_t used, uint64_t limit, std::string_view what) {
    if (used > limit)
      throw Error(kernel.signature.location,
                  cat("'", kernel.signature.name, "' needs ", used, " ", what, ", but ",
                      hardware.device.info.name, " allows ", limit, "; ", kWayOut));
  };
  for (size_t axis = 0; axis < 3; ++axis)
    within(shader.localSize()[axis], limits.workgroupSize[axis],
           cat("invocations along a workgroup's ", "xyz"[axis]));
  within(uint64_t{shader.workgroup[0]} * shader.workgroup[1] * shader.workgroup[2],
         limits.workgroupInvocations, "invocations in a workgroup");
  within(shader.requirements.sharedBytes, limits.sharedBytes, "bytes of workgroup memory");
  within(shader.pushConstantBytes, limits.pushConstantBytes, "bytes of push constants");
  within(shader.spilledBytes, limits.uniformBufferBytes, "bytes of parameters");
  for (size_t i = 0; i < shader.bindings.size(); ++i) {
    within(shader.bindings[i].bytes, limits.uniformBufferBytes, "bytes of parameters");
    within(shader.slotOf(i).set + 1, limits.descriptorSets, "descriptor sets");
  }
  auto count = [&](BindingKind kind) { return std::ranges::count(shader.bindings, kind, &Binding::kind); };
  within(count(BindingKind::CombinedImageSampler) + count(BindingKind::SampledImage), limits.sampledImages,
         "sampled images");
  within(count(BindingKind::StorageImage), limits.storageImages, "storage images");
  within(count(BindingKind::StorageBuffer), limits.storageBuffers, "storage buffers");
  within(count(BindingKind::UniformBuffer), limits.uniformBuffers, "uniform buffers");
}

/// What binding an image takes, beyond what the module declares.
void addImageNeeds(const Hardware &hardware, const Binding &binding, const SourceLocation &location,
                   DeviceNeeds &needs) {
  auto lack = [&](const std::string &what) {
    needs.missing.push_back({Severity::Error, location, cat(what, " (for '", binding.name, "')")});
  };
  auto need = [&](const char *feature) {
    if (hardware.facts.features.contains(feature))
      needs.features.insert(feature);
    else
      lack(cat("the feature ", feature));
  };
  FormatFeatures features = hardware.target.featuresOf(binding.format);
  if (binding.kind == BindingKind::StorageImage && !features.storage)
    lack(cat("storage images of the format ", binding.format));
  if (binding.kind != BindingKind::StorageImage && !features.sampled)
    lack(cat("sampled images of the format ", binding.format));
  else if (binding.sampler.filter == Filter::Linear && !binding.sampler.compare && !features.linearFilter)
    lack(cat("linear filtering of the format ", binding.format));
  if (infoOf(binding.format).compressed)
    need("textureCompressionBC");
  if (binding.view == ViewType::CubeArray)
    need("imageCubeArray");
  if (binding.multisampled) {
    need("shaderStorageImageMultisample");
    need("shaderStorageImageWriteWithoutFormat");
  }
}

/// Kernels of other targets share the logical device, and a module lowered elsewhere does not say where its
/// atomics are.
void addCompanions(const Hardware &hardware, DeviceNeeds &needs) {
  for (auto [feature, companion] : {std::pair("vulkanMemoryModel", "vulkanMemoryModelDeviceScope"),
                                    std::pair("shaderBufferInt64Atomics", "shaderSharedInt64Atomics")})
    if (needs.features.contains(feature) && hardware.facts.features.contains(companion))
      needs.features.insert(companion);
}

} // namespace

DeviceNeeds checkKernel(const Hardware &hardware, const Kernel &kernel) {
  const Shader &shader = kernel.runnable();
  DeviceNeeds needs = needsOf(requirementsOn(hardware.target, shader), hardware.facts);
  addCompanions(hardware, needs);
  for (const Binding &binding : shader.bindings)
    if (isImage(binding))
      addImageNeeds(hardware, binding, kernel.signature.arguments.at(binding.argument).location, needs);
  for (Diagnostic &missing : needs.missing) {
    if (missing.location.line == 0)
      missing.location = kernel.signature.location;
    bool first = &missing == &needs.missing.front();
    missing.severity = first ? Severity::Error : Severity::Note;
    missing.message = first ? cat(hardware.device.info.name, " cannot run '", kernel.signature.name,
                                  "': it lacks ", missing.message, "; ", kWayOut)
                            : cat("it also lacks ", missing.message);
  }
  if (!needs.missing.empty())
    throw Error(std::move(needs.missing));
  checkLimits(hardware, kernel);
  return needs;
}

DeviceNeeds checkProgram(const Hardware &hardware, const Program &program) {
  DeviceNeeds needs;
  for (const Kernel &kernel : program.kernels)
    addNeeds(needs, checkKernel(hardware, kernel));
  return needs;
}

void checkLaunch(const Hardware &hardware, const Kernel &kernel, const Plan &plan, const Step &launch) {
  const Limits &limits = hardware.target.limits;
  const std::string &device = hardware.device.info.name;
  for (const Binding &binding : kernel.runnable().bindings) {
    if (binding.role == BindingRole::Probe &&
        elementCount({launch.grid[0], launch.grid[1], launch.grid[2]}) > limits.storageBufferBytes / 16)
      throw Error(launch.location,
                  cat("a probe on ", device, " holds at most ", limits.storageBufferBytes / 16,
                      " invocations; probe a smaller image"));
    if (binding.role != BindingRole::Argument)
      continue;
    const PlannedResource &resource = plan.resources[launch.resource(binding.argument)];
    Layout layout = resource.layout;
    auto fail = [&](const std::string &why) {
      throw Error(resource.location, cat("'", resource.name, "' (", toString(resource.layout), ") ", why));
    };
    if (layout.isImage && infoOf(layout.format).compressed)
      layout.format = binding.format;
    if (isImage(binding)) {
      if (!layout.isImage || layout.format != binding.format)
        fail(cat("is bound as an image of ", binding.format, "; give both one format"));
      auto [width, height, faces] = extentOf(layout.shape);
      bool cube = binding.view == ViewType::Cube || binding.view == ViewType::CubeArray;
      if (cube && (width != height || faces == 0 || faces % 6 != 0 || width > limits.imageCube))
        fail(cat("is sampled as a cube, which needs square faces of at most ", limits.imageCube,
                 ", in sixes"));
      continue;
    }
    bool uniform = binding.kind == BindingKind::UniformBuffer;
    uint64_t limit = (uniform ? limits.uniformBufferBytes : limits.storageBufferBytes) / 16 * 16;
    if (layout.bytes() > limit)
      fail(cat("takes ", bytesText(layout.bytes()), ", but a ", uniform ? "uniform" : "storage",
               " buffer on ", device, " holds at most ", bytesText(limit), "; ",
               uniform          ? "bind it as a storage buffer"
               : layout.isImage ? "make it smaller, or use the mode fetch or read"
                                : "make it smaller, or make it an image"));
  }
}

} // namespace texel::gpu
