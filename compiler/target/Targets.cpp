#include "compiler/target/Targets.h"

#include "compiler/core/support/Embedded.h"
#include "compiler/core/support/Files.h"
#include "compiler/target/Profiles.h"

#include <algorithm>

namespace texel {
namespace embedded {
EmbeddedFiles profiles();
}

namespace {

/// Every desktop GPU can also fetch and filter every format that is not an integer one.
void addDesktopFormats(DeviceFacts &facts) {
  for (auto &[format, features] : facts.formats) {
    features.sampled = true;
    features.linearFilter = !infoOf(format).isInteger();
    features.sampleCounts = infoOf(format).compressed ? 1U : 1U | 2U | 4U | 8U;
  }
}

} // namespace

std::span<const std::string_view> builtinTargets() {
  static constexpr std::string_view names[] = {"desktop",   "vulkan1.0",    "vulkan1.1",   "vulkan1.2",
                                               "vulkan1.3", "android-2022", "roadmap-2022"};
  return names;
}

std::string profileFileOf(std::string_view name) {
  // Both the path and the profile's name may hold colons.
  for (size_t end = name.size(); end != std::string_view::npos && end > 0; end = name.rfind(':', end - 1))
    if (extensionOf(name.substr(0, end)) == "json")
      return std::string(name.substr(0, end));
  return {};
}

Target targetNamed(std::string_view name) {
  DeviceFacts facts;
  if (std::ranges::count(builtinTargets(), name) != 0) {
    facts = readProfile({"builtin.json", std::string(embedded::profiles().front().contents)}, name);
    if (name == "desktop")
      addDesktopFormats(facts);
  } else if (std::string path = profileFileOf(name); !path.empty()) {
    facts = readProfile({path, readFile(path, kMaxProfilesBytes)},
                        name.substr(std::min(name.size(), path.size() + 1)));
  } else {
    throw Error(cat("unknown target '", name, "'; use device, ", join(builtinTargets(), ", "),
                    ", or a Vulkan Profiles file as FILE.json[:PROFILE]"));
  }
  facts.name = name;
  return targetOf(facts);
}

std::vector<std::string> profilesIn(const std::string &path) {
  return profileNames({path, readFile(path, kMaxProfilesBytes)});
}

} // namespace texel
