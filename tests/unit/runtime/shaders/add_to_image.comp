#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform usampler2D src;
layout(binding = 1, r32ui) writeonly uniform uimage2D dst;
layout(push_constant) uniform Fields { uvec3 base; uint amount; uvec3 grid; };

void main() {
  uvec3 at = base * gl_WorkGroupSize + gl_GlobalInvocationID;
  if (all(lessThan(at, grid)))
    imageStore(dst, ivec2(at), texelFetch(src, ivec2(at), 0) + amount);
}
