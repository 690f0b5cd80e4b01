#include "app/cli/Terminal.h"
#include "viewer/gpu/Device.h"

namespace texel::cli {
namespace {

constexpr Option kVerbose = {"--verbose", "", "Also list each device's capabilities and limits"};

std::string versionOf(const DeviceInfo &device) { return cat(device.vulkan.major, ".", device.vulkan.minor); }

Target targetOf(const DeviceInfo &device) { return Device({cat(device.number)}).target(); }

std::vector<std::string_view> capabilitiesOf(const Target &target) {
  std::vector<std::string_view> names;
  for (Capability capability : switchableCapabilities())
    if (target.has(capability))
      names.push_back(nameOf(capability));
  return names;
}

std::vector<std::pair<std::string_view, uint32_t>> limitsOf(const Target &target) {
  const Limits &limits = target.limits;
  return {{"subgroup_size", target.subgroupSize},
          {"workgroup_invocations", limits.workgroupInvocations},
          {"shared_bytes", limits.sharedBytes},
          {"push_constant_bytes", limits.pushConstantBytes},
          {"storage_buffer_bytes", limits.storageBufferBytes},
          {"image_2d", limits.image2D},
          {"image_3d", limits.image3D}};
}

void printAsJson(const std::vector<DeviceInfo> &devices) {
  std::map<uint32_t, Target> targets;
  for (const DeviceInfo &device : devices)
    targets[device.number] = targetOf(device);
  JsonWriter json;
  json.value([&] {
    json.field("version", 1);
    json.objects("devices", devices, [&](const DeviceInfo &device) {
      json.field("number", device.number);
      json.field("name", device.name);
      json.field("kind", device.kind);
      json.field("driver", device.driver);
      json.field("vulkan", versionOf(device));
      json.field("memory_bytes", device.memoryBytes);
      json.field("capabilities", capabilitiesOf(targets[device.number]));
      json.field("limits", [&] {
        for (auto [name, value] : limitsOf(targets[device.number]))
          json.field(name, value);
      });
    });
  });
  print(json.finish());
}

int run(const Invocation &invocation) {
  std::vector<DeviceInfo> devices = listDevices();
  if (invocation.has(kJsonOption)) {
    printAsJson(devices);
    return kSuccess;
  }
  for (const DeviceInfo &device : devices) {
    print(cat(device.number, ": ", device.name, device.number == 0 ? " (default)" : "", "\n   ", device.kind,
              ", Vulkan ", versionOf(device), ", ", device.memoryBytes >> 20U, " MiB, ", device.driver,
              "\n"));
    if (!invocation.has(kVerbose))
      continue;
    Target target = targetOf(device);
    std::vector<std::vector<std::string>> rows;
    for (auto [name, value] : limitsOf(target))
      rows.push_back({std::string(name), cat(value)});
    rows.push_back({"capabilities", join(capabilitiesOf(target), ", ")});
    print(table(rows, "   "));
  }
  print("reference: the interpreter that defines the right answer\n");
  return kSuccess;
}

} // namespace

Command devicesCommand() {
  return {"devices",
          "lists the Vulkan devices",
          "Lists the devices that --device takes, best first. A real GPU comes before lavapipe, which runs "
          "Vulkan on the CPU.",
          FileUse::None,
          {kVerbose, kJsonOption},
          {},
          run};
}

} // namespace texel::cli
