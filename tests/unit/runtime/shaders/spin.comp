#version 450
// Loops `turns` times. Invocation 3 prints, and a loop past the budget fails.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) buffer Report { uint report[]; };
layout(binding = 2) buffer Probe { vec4 probe[]; };
layout(push_constant) uniform Fields { uvec3 base; uint turns; uvec3 grid; uint budget; };

void main() {
  uint x = base.x * 64 + gl_GlobalInvocationID.x, state = x;
  if (x >= grid.x)
    return;
  for (uint i = 0; i < min(turns, budget); ++i)
    state = state * state + 1;
  data[x] = state;
  if (turns > budget)
    report[1] = 2;
  if (x == 3) {
    uint record = 4 + 32 * atomicAdd(report[0], 1);
    report[record + 1] = x;
    report[record + 4] = state;
    probe[x] = vec4(1, 2, 3, 4);
  }
}
