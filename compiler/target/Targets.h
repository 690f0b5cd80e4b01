// Targets by name: core versions, built-in profiles and Vulkan Profiles files.
#pragma once

#include "compiler/core/capabilities/Target.h"

namespace texel {

/// `desktop`, `vulkan1.0` to `vulkan1.3`, `android-2022` and `roadmap-2022`. `device` is not among them:
/// the app resolves it.
std::span<const std::string_view> builtinTargets();

/// A built-in target, or `FILE.json[:PROFILE]`. Its `name` is `name`. Throws Error.
Target targetNamed(std::string_view name);

/// The file's part of `FILE.json[:PROFILE]`; empty for any other name.
std::string profileFileOf(std::string_view name);

/// The profiles that a Vulkan Profiles file defines. Throws Error.
std::vector<std::string> profilesIn(const std::string &path);

} // namespace texel
