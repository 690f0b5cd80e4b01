#version 450
// Copies a buffer of texels, sample after sample, into a multisampled image, which transfers cannot reach.
// The image is seen as unsigned integers of the texel's size, so that no bit changes.
layout(local_size_x = 64) in;
layout(binding = 0) writeonly uniform uimage2DMS image;
layout(binding = 1) readonly buffer Texels { uint words[]; };
layout(push_constant) uniform Fields { uint width, height, samples, texelBytes; };

void main() {
  uint count = width * height * samples;
  for (uint i = gl_GlobalInvocationID.x; i < count; i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) {
    uint at = i * texelBytes;
    uvec4 texel = uvec4(0);
    if (texelBytes < 4)
      texel.x = bitfieldExtract(words[at / 4], int(at % 4 * 8), int(texelBytes * 8));
    for (uint word = 0; word < texelBytes / 4; ++word)
      texel[word] = words[at / 4 + word];
    imageStore(image, ivec2(i % width, i / width % height), int(i / (width * height)), texel);
  }
}
