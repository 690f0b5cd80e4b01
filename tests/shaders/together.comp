#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_quad : require
// Workgroup memory, atomics and subgroups. No result depends on the size of a subgroup, or on an order.
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uvec4 results[]; };
layout(binding = 1) readonly buffer In { uint values[]; };
layout(binding = 2) buffer Totals { uint sum; int least; uint bits; uint bins[8]; } totals;

struct Tally { uint sum; uint odd; };
shared Tally tally;
shared uvec2 mirror[64];

void main() {
    uint id = gl_GlobalInvocationID.x, lane = gl_LocalInvocationIndex, v = values[id];
    if (lane == 0)
        tally = Tally(0, 0);
    mirror[lane] = uvec2(v, gl_WorkGroupID.x + gl_NumWorkGroups.x);
    barrier();
    uint sum = subgroupAdd(v), odd = subgroupBallotBitCount(subgroupBallot((v & 1) != 0));
    if (subgroupElect()) {
        atomicAdd(tally.sum, sum);
        atomicAdd(tally.odd, odd);
    }
    barrier();
    uint own = subgroupInclusiveAdd(v) - subgroupExclusiveAdd(v) + uint(subgroupAll(v < 99));
    results[id] = uvec4(tally.sum, tally.odd, mirror[63 - lane].x + mirror[lane].y,
                        own + 16 * subgroupShuffleXor(v, 1) + 256 * subgroupQuadSwapDiagonal(v));
    atomicAdd(totals.sum, v);
    atomicMin(totals.least, -int(v));
    atomicOr(totals.bits, 1u << v);
    atomicMax(totals.bins[v & 7], id);
}
