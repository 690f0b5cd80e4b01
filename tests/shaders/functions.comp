#version 450
// GLSL's built-in functions.
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer In { vec4 values[]; };
layout(binding = 1) writeonly buffer Real { vec4 reals[]; };
layout(binding = 2) writeonly buffer Whole { uvec4 wholes[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    vec4 a = values[id / 16], b = values[id / 16 + 300] + 0.5, s = a * 4.0 - 2.0;
    uvec4 u = floatBitsToUint(a) * 2654435761u, high, low, carry;
    ivec4 i = ivec4(u) >> 20, exponent;
    vec4 r = vec4(0), whole;
    uvec4 w = uvec4(0);
    switch (id % 16) {
    case 0: r = mod(s, b) + fract(s) + sign(s); w = uvec4(i / 7 + abs(i) % 5); break;
    case 1: r = smoothstep(0.2, 0.8, a) + step(0.5, a) + mix(a, b, s.x); w = bitfieldExtract(u, 3, 9); break;
    case 2: r = vec4(reflect(s.xyz, normalize(b.xyz)), distance(a, b)); w = uvec4(bitfieldExtract(i, 2, 5)); break;
    case 3: r = vec4(refract(normalize(s.xyz), normalize(b.xyz), 0.6), length(s)); w = bitfieldReverse(u); break;
    case 4: r = vec4(cross(a.xyz, s.wzy), dot(a, b)) + faceforward(a, s, b); w = uvec4(bitCount(u)); break;
    case 5: r = pow(b, s) + exp2(s) + log(b) + inversesqrt(b); w = uvec4(findMSB(i) * 64 + findLSB(u)); break;
    case 6: r = modf(s, whole) + 2.0 * whole + trunc(s) + roundEven(s); w = uvec4(findMSB(u)); break;
    case 7: r = frexp(s, exponent) + ldexp(a, ivec4(3)); w = uvec4(exponent); break;
    case 8: r = degrees(a) / 50.0 + radians(s); umulExtended(u, u.yzwx, high, low); w = high ^ low; break;
    case 9: r = clamp(s, -0.5, a.x) + min(a, 0.4) + max(s, a); w = uaddCarry(u, u.wzyx, carry) + carry; break;
    case 10: r = mix(a, b, lessThan(s, a)) + vec4(not(equal(a, a.xxxx))); w = usubBorrow(u, u.wzyx, carry) + carry; break;
    case 11: r = unpackUnorm4x8(u.x) + unpackSnorm4x8(u.y); w = bitfieldInsert(u, u.wzyx, 5, 11); break;
    case 12: r = vec4(unpackUnorm2x16(u.x), unpackSnorm2x16(u.y)); w = clamp(u, 1u << 30, 3u << 30); break;
    case 13: r = vec4(unpackHalf2x16(u.x & 0x3FFF3FFFu), 0, 0); w = uvec4(packUnorm4x8(a), packSnorm4x8(s), 0, 0); break;
    case 14: r = fma(a, b, s) + ceil(s) + floor(s); w = uvec4(ivec4(s * 9.0)) + uvec4(a * 99.0) + uvec4(sign(i)); break;
    default: r = vec4(i) / 1024.0 + vec4(u) / 4e9; w = uvec4(isnan(a)) + uvec4(all(lessThan(a, b)), any(isinf(a)), ~u.zw);
    }
    reals[id] = r;
    wholes[id] = w;
}
