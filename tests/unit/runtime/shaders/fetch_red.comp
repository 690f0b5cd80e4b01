#version 450
layout(local_size_x = 1) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) writeonly buffer Data { uint data[]; };
layout(push_constant) uniform Fields { uvec3 base; uint unused; uvec3 grid; };

void main() {
  uvec3 at = base + gl_GlobalInvocationID;
  data[at.y * grid.x + at.x] = uint(round(texelFetch(src, ivec2(at), 0).x * 255));
}
