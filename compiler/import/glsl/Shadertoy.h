// A Shadertoy-style `mainImage`, as a compute shader.
#pragma once

#include "compiler/import/glsl/Glslang.h"

namespace texel::importer {

/// The text has no comments.
bool isShadertoy(std::string_view code);

Wrapper shadertoyWrapper(std::string_view code);

/// The attributes that feed its parameters, by their names.
std::map<std::string, std::string> shadertoyFeeds();

} // namespace texel::importer
