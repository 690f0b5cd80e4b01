#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) uniform Spilled { uint amount; };
layout(push_constant) uniform Fields { uvec3 base; uint unused; uvec3 grid; };

void main() {
  uvec3 at = base + gl_GlobalInvocationID;
  data[(at.z * grid.y + at.y) * grid.x + at.x] += amount;
}
