#version 450
// Raises a flag if two buffers differ by more than the rule for their contents allows.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer First { uint first[]; };
layout(binding = 1) readonly buffer Second { uint second[]; };
layout(binding = 2) writeonly buffer Verdict { uint differs; };
layout(push_constant) uniform Fields { uint words, lastWordMask, rule; };

const uint kFloats = 1, kUnorm8 = 2;

bool near(uint a, uint b) {
  if (rule == kFloats) {
    const uint infinity = 0x7F800000;
    float x = uintBitsToFloat(a), y = uintBitsToFloat(b);
    // A little under the rule's 1e-5, for the rounding of this test itself. The rule's floor depends on all
    // of the data, so it is left to the host.
    return (a & infinity) != infinity && (b & infinity) != infinity &&
           abs(x - y) <= 0.99e-5 * min(abs(x), abs(y));
  }
  const uvec4 shifts = uvec4(0, 8, 16, 24);
  ivec4 steps = ivec4(uvec4(a) >> shifts & 255) - ivec4(uvec4(b) >> shifts & 255);
  return rule == kUnorm8 && all(lessThanEqual(abs(steps), ivec4(1)));
}

void main() {
  for (uint i = gl_GlobalInvocationID.x; i < words; i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) {
    uint mask = i == words - 1 ? lastWordMask : ~0u;
    uint a = first[i] & mask, b = second[i] & mask;
    if (a != b && !near(a, b))
      differs = 1;
  }
}
