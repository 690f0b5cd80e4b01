// Reads Vulkan Profiles files. Bad input throws Error.
#pragma once

#include "compiler/core/capabilities/Features.h"

namespace texel {

constexpr size_t kMaxProfilesBytes = size_t{32} << 20U;

/// The names of the file's profiles, sorted.
std::vector<std::string> profileNames(const Source &file);

/// All that a device which meets the profile must offer. An empty `profile` takes the file's only one.
/// A parent that the file lacks is looked for in the other .json files of its folder.
DeviceFacts readProfile(const Source &file, std::string_view profile);

} // namespace texel
