#version 450
// Structs, arrays and matrices in each kind of block, and in variables.
layout(local_size_x = 8) in;
layout(constant_id = 3) const int COUNT = 3;
layout(constant_id = 4) const bool FLIP = true;

struct Light { vec3 colour; float radius; vec2 spots[2]; };
struct Body { mat3 frame; vec3 at; float mass; float trail[3]; };

layout(std140, set = 1, binding = 2) uniform Scene {
    mat4 view;
    layout(row_major) mat2x3 skew;
    float weights[4];
    Light lights[2];
} scene;
layout(push_constant) uniform Push { layout(offset = 16) vec2 shift; uint turn; };
layout(std430, set = 1, binding = 0) readonly buffer Bodies { vec4 header; Body bodies[]; } pool;
layout(std140, binding = 5) writeonly buffer Out { vec4 results[]; };

Body heavier(Body a, Body b) { return a.mass > b.mass ? a : b; }

void main() {
    uint id = gl_GlobalInvocationID.x;
    Body near[2] = Body[](pool.bodies[id % 50], pool.bodies[(id + turn) % 50]);
    near[id & 1].trail[id % 3] += pool.header[id & 3];
    Body body = heavier(near[0], near[1]);
    float sums[COUNT];
    for (int i = 0; i < COUNT; i++)
        sums[i] = scene.weights[i] * body.trail[i % 3];
    Light light = scene.lights[id % 2];
    mat3 frame = FLIP ? transpose(body.frame) : body.frame;
    frame[id % 3][1] = determinant(frame);
    vec3 p = frame * body.at + scene.skew * (light.spots[(id >> 1) & 1] + shift) + (light.colour * frame).zxy;
    p.yz += (outerProduct(shift, p.xy) * inverse(mat2(2, 0, shift.x, 3)))[1];
    results[id] = scene.view * vec4(p, light.radius) + sums[id % COUNT] + pool.bodies.length();
}
