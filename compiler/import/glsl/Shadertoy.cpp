#include "compiler/import/glsl/Shadertoy.h"

#include "compiler/import/glsl/Lines.h"

namespace texel::importer {
namespace {

constexpr std::string_view kBefore = R"(#version 450
layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 0, rgba32f) uniform writeonly image2D fragColor;
layout(push_constant) uniform Shadertoy { vec3 iPointer; float iTime; int iFrame; };
vec3 iResolution = vec3(imageSize(fragColor), 1);
vec4 iMouse = vec4(iPointer.x, iPointer.xy == vec2(0) ? 0.0 : iResolution.y - iPointer.y, iPointer.zz);
vec4 iDate = vec4(2000, 0, 1, iTime);
float iChannelTime[4] = float[](iTime, iTime, iTime, iTime);
const float iFrameRate = 60.0, iTimeDelta = 1.0 / iFrameRate, iSampleRate = 44100.0;
vec2 shadertoyUpright(vec2 uv) { return vec2(uv.x, 1.0 - uv.y); }
vec4 shadertoyTexture(sampler2D channel, vec2 uv, float lod) {
  return textureLod(channel, shadertoyUpright(uv), lod);
}
vec4 shadertoyTexture(sampler2D channel, vec2 uv) { return shadertoyTexture(channel, uv, 0.0); }
vec4 shadertoyTexture(sampler2D channel, vec2 uv, vec2 dx, vec2 dy) {
  return textureGrad(channel, shadertoyUpright(uv), dx, dy);
}
vec4 shadertoyFetch(sampler2D channel, ivec2 at, int lod) {
  return texelFetch(channel, ivec2(at.x, textureSize(channel, lod).y - 1 - at.y), lod);
}
#define texture shadertoyTexture
#define textureLod shadertoyTexture
#define textureGrad shadertoyTexture
#define texelFetch shadertoyFetch
)";

/// Shadertoy counts rows from the bottom, and shows no alpha.
constexpr std::string_view kAfter = R"(
void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, imageSize(fragColor))))
    return;
  vec4 color = vec4(0);
  mainImage(color, vec2(pixel.x, iResolution.y - 1.0 - float(pixel.y)) + 0.5);
  imageStore(fragColor, pixel, vec4(color.rgb, 1));
}
)";

} // namespace

bool isShadertoy(std::string_view code) {
  return findWord(code, "mainImage") != std::string_view::npos &&
         findWord(code, "main") == std::string_view::npos;
}

Wrapper shadertoyWrapper(std::string_view code) {
  std::string before(kBefore);
  std::vector<std::string> sizes;
  for (int channel = 0; channel < 4; ++channel) {
    std::string name = cat("iChannel", channel);
    bool isUsed = findWord(code, name) != std::string_view::npos;
    if (isUsed)
      before += cat("layout(binding = ", channel + 1, ") uniform sampler2D ", name, ";\n");
    sizes.push_back(isUsed ? cat("vec3(textureSize(", name, ", 0), 1)") : "vec3(0)");
  }
  return {cat(before, "vec3 iChannelResolution[4] = vec3[](", join(sizes, ", "), ");\n"),
          std::string(kAfter)};
}

std::map<std::string, std::string> shadertoyFeeds() {
  return {{"iPointer", R"(texel.feed = "mouse")"},
          {"iTime", R"(texel.feed = "time")"},
          {"iFrame", R"(texel.feed = "frame")"}};
}

} // namespace texel::importer
