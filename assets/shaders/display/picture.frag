#version 450
// One level and slice of an image or a buffer. Built once for each SAMPLER and FETCH, and once with neither
// for buffers. `Look` mirrors PictureConstants in viewer/display/Pipelines.h.

layout(push_constant) uniform Look {
  layout(offset = 16) ivec2 size;
  int slice;
  int level;
  vec4 channelMask;
  uvec4 bits;
  float low;
  float gain;
  float texelsPerPixel;
  float checkerPixels;
  uint flags;
  uint numeric;
  uint firstByte;
  uint texelBytes;
};

const uint kGrey = 1, kAlpha = 2, kSrgb = 4, kErrors = 8;

layout(location = 0) in vec2 coordinate;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 result;

#ifdef SAMPLER
layout(binding = 0) uniform SAMPLER source;

vec4 load(ivec2 at) { return vec4(FETCH); }
#else
layout(binding = 0) readonly buffer Source { uint words[]; };

// In the order of texel::Numeric, then bfloat16.
const uint kFloat = 0, kUfloat = 1, kUnorm = 2, kSnorm = 3, kSrgbUnorm = 4, kSint = 5, kUint = 6, kBfloat = 7;

float narrowed(uint high, uint rest) {
  int exponent = int(bitfieldExtract(high, 20, 11)) - 1023;
  uint fraction = (high & 0xFFFFFu) << 3 | rest >> 29;
  uint magnitude = exponent == 1024 ? 0x7F800000u | fraction
                                    : uint(clamp(exponent + 127, 0, 254)) << 23 | fraction;
  return uintBitsToFloat((high & 0x80000000u) | magnitude);
}

float channel(uint byte, uint bit, uint width) {
  uint index = (byte + bit / 8) / 4;
  if (index + width / 64 >= uint(words.length()))
    return 0.0;
  uint word = words[index];
  if (width == 64)
    return numeric == kFloat ? narrowed(words[index + 1], word)
                             : float(int(words[index + 1] + (word >> 31))) * 4294967296.0 + float(int(word));
  int shift = int((byte * 8 + bit) % 32);
  uint plain = bitfieldExtract(word, shift, int(width));
  float signedValue = float(bitfieldExtract(int(word), shift, int(width)));
  switch (numeric) {
  case kFloat: return width == 16 ? unpackHalf2x16(plain).x : uintBitsToFloat(plain);
  case kUfloat: return unpackHalf2x16(plain << (15 - width)).x;
  case kBfloat: return uintBitsToFloat(plain << 16);
  case kUnorm:
  case kSrgbUnorm: return float(plain) / float((1u << width) - 1);
  case kSnorm: return max(signedValue / float((1u << (width - 1)) - 1), -1.0);
  case kSint: return signedValue;
  default: return float(plain);
  }
}

vec4 load(ivec2 at) {
  uint byte = firstByte + uint((slice * size.y + at.y) * size.x + at.x) * texelBytes;
  vec4 texel = vec4(0.0, 0.0, 0.0, 1.0);
  for (uint i = 0, bit = 0; i < 4 && bits[i] != 0; bit += bits[i], ++i)
    texel[i] = channel(byte, bit, bits[i]);
  if (numeric == kSrgbUnorm)
    texel.rgb = mix(pow((texel.rgb + 0.055) / 1.055, vec3(2.4)), texel.rgb / 12.92,
                    lessThan(texel.rgb, vec3(0.04045)));
  return texel;
}
#endif

/// The colour of an error on a logarithmic scale: blue is a millionth of the largest, yellow is the largest.
vec3 heat(float error) {
  float t = clamp(1.0 + log2(min(error, 1e30) * gain) / 20.0, 0.0, 1.0);
  return t < 0.5 ? mix(vec3(0.2, 0.3, 0.9), vec3(0.95, 0.25, 0.35), t * 2.0)
                 : mix(vec3(0.95, 0.25, 0.35), vec3(1.0, 0.95, 0.45), t * 2.0 - 1.0);
}

void main() {
  bool errors = (flags & kErrors) != 0;
  // Far out, a pixel shows the mean of some of its texels; for errors, the largest of many.
  int taps = clamp(int(ceil(texelsPerPixel - 0.01)), 1, errors ? 16 : 4);
  vec4 sum = vec4(0.0);
  uint largest = 0;
  for (int tap = 0; tap < taps * taps; ++tap) {
    vec2 within = (vec2(tap % taps, tap / taps) + 0.5) / float(taps) - 0.5;
    vec4 texel = load(clamp(ivec2(coordinate + within * texelsPerPixel), ivec2(0), size - 1));
    texel = mix(vec4(0.0), texel, notEqual(channelMask, vec4(0.0)));
    // As bits, since a driver may assume that no float is NaN.
    uvec4 magnitudes = floatBitsToUint(texel) & 0x7FFFFFFFu;
    largest = max(largest, max(max(magnitudes.x, magnitudes.y), max(magnitudes.z, magnitudes.w)));
    sum += texel;
  }
  vec4 mean = sum / float(taps * taps);

  vec3 color = (flags & kGrey) != 0 ? vec3(dot(mean, channelMask)) : mean.rgb;
  color = clamp((color - low) * gain, 0.0, 1.0);
  if ((flags & kGrey) == 0)
    color *= channelMask.rgb;
  if ((flags & kSrgb) != 0)
    color = mix(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, color * 12.92, lessThan(color, vec3(0.0031308)));
  ivec2 square = ivec2(gl_FragCoord.xy / checkerPixels);
  if ((flags & kAlpha) != 0)
    color = mix(vec3(((square.x ^ square.y) & 1) != 0 ? 0.26 : 0.18), color, clamp(mean.a, 0.0, 1.0));

  if (errors) {
    color = largest == 0 ? vec3(0.02) : heat(uintBitsToFloat(min(largest, 0x7F000000u)));
  } else if (largest >= 0x7F800000u) {
    bool stripe = (int((gl_FragCoord.x + gl_FragCoord.y) / checkerPixels) & 1) != 0;
    color = (largest > 0x7F800000u ? vec3(1.0, 0.0, 1.0) : vec3(0.0, 1.0, 1.0)) * (stripe ? 1.0 : 0.7);
  }
  result = vec4(color * tint.rgb, 1.0);
}
