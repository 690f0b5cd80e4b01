#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Types of 8, 16 and 64 bits.
layout(local_size_x = 32) in;
layout(binding = 0) writeonly buffer Out { vec4 results[]; };
layout(binding = 1) readonly buffer Halves { f16vec2 halves[]; };
layout(binding = 2) readonly buffer Shorts { int16_t shorts[]; };
layout(binding = 3) writeonly buffer Bytes { uint8_t bytes[]; };
layout(binding = 4) readonly buffer Doubles { double doubles[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    f16vec2 pair = halves[id] * float16_t(2);
    int16_t small = shorts[id] * int16_t(9000);
    uint64_t wide = (uint64_t(id) << 33) * 77ul + uint64_t(packFloat2x16(pair));
    bytes[id] = uint8_t(small) + uint8_t(id);
    results[id] = vec4(pair.x - pair.x * float16_t(0.5), small >> 3, unpack32(wide).y % 1000u, doubles[id] / 3.0lf);
}
