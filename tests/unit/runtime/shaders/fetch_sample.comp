#version 450
layout(local_size_x = 1) in;
layout(binding = 0) uniform usampler2DMS src;
layout(binding = 1) writeonly buffer Data { uint data[]; };
layout(push_constant) uniform Fields { uvec3 base; uint unused; uvec3 grid; };

void main() {
  uvec3 at = base + gl_GlobalInvocationID;
  data[(at.z * grid.y + at.y) * grid.x + at.x] = texelFetch(src, ivec2(at), int(at.z)).x;
}
