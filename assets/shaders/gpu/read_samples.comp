#version 450
// The reverse of fill_samples.comp. An invocation writes whole words, which narrow texels share.
layout(local_size_x = 64) in;
layout(binding = 0) uniform usampler2DMS image;
layout(binding = 1) writeonly buffer Texels { uint words[]; };
layout(push_constant) uniform Fields { uint width, height, samples, texelBytes; };

uvec4 texelAt(uint i) {
  return texelFetch(image, ivec2(i % width, i / width % height), int(i / (width * height)));
}

void main() {
  uint bytes = width * height * samples * texelBytes;
  for (uint i = gl_GlobalInvocationID.x; i * 4 < bytes; i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) {
    uint word = 0;
    for (uint at = i * 4; at < min(i * 4 + 4, bytes); at += texelBytes)
      word |= texelAt(at / texelBytes)[at % texelBytes / 4] << (at % 4 * 8);
    words[i] = word;
  }
}
