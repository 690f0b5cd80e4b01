// How tuned.comp reaches its images. The build defines IN_mode and OUT_mode.

// With these, four 4-byte pixels of a row move as one.
#if defined(IN_buffer) && !defined(FORMAT_rgba32f)
#define WIDE_LOADS
#endif
#if defined(OUT_buffer) && !defined(FORMAT_rgba32f)
#define WIDE_STORES
#endif

#if defined(FORMAT_rgba8)
#define Stored uint
// A byte put into the mantissa of 2^23 needs no conversion instruction, which a GPU has few units for.
vec4 decode(uint word) {
  if (MANTISSA == 0)
    return unpackUnorm4x8(word);
  vec4 biased = uintBitsToFloat(uvec4(word, word >> 8, word >> 16, word >> 24) & 255u | 0x4B000000u);
  return fma(biased, vec4(1.0 / 255), vec4(-8388608.0 / 255));
}
uint encode(vec4 pixel) {
  if (MANTISSA == 0)
    return packUnorm4x8(pixel);
  uvec4 bits = floatBitsToUint(fma(clamp(pixel, 0, 1), vec4(255), vec4(8388608)));
  return (bits.x + (bits.y << 8)) & 0xFFFFu | (bits.z + (bits.w << 8)) << 16;
}
#elif defined(FORMAT_r32f)
#define Stored uint
#define decode uintBitsToFloat
#define encode floatBitsToUint
#else
#define Stored vec4
#define decode(pixel) (pixel)
#define encode(pixel) (pixel)
#endif

#if defined(IN_buffer)
layout(binding = 0) restrict readonly buffer Source { Stored src[]; };
layout(binding = 0) restrict readonly buffer SourcePairs { uvec2 srcPairs[]; };
layout(binding = 0) restrict readonly buffer SourceQuads { uvec4 srcQuads[]; };
Pixel load(ivec2 at) { return decode(src[at.y * N + at.x]); }
#elif defined(IN_read)
layout(binding = 0, FORMAT) restrict readonly uniform image2D src;
Pixel load(ivec2 at) { return Pixel(imageLoad(src, at)); }
#else
layout(binding = 0) uniform sampler2D src;
Pixel load(ivec2 at) { return Pixel(texelFetch(src, at, 0)); }
#endif

#ifdef OUT_buffer
layout(binding = 1) restrict writeonly buffer Target { Stored dst[]; };
layout(binding = 1) restrict writeonly buffer TargetQuads { uvec4 dstQuads[]; };
void store(ivec2 at, Pixel pixel) { dst[at.y * N + at.x] = encode(pixel); }
#else
layout(binding = 1, FORMAT) restrict writeonly uniform image2D dst;
void store(ivec2 at, Pixel pixel) { imageStore(dst, at, vec4(pixel)); }
#endif
