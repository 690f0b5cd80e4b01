#version 450
// Text and shapes: the font atlas holds coverage.

layout(binding = 0) uniform sampler2DArray atlas;

layout(location = 0) in vec2 coordinate;
layout(location = 1) in vec4 color;
layout(location = 0) out vec4 result;

void main() { result = vec4(color.rgb, color.a * textureLod(atlas, vec3(coordinate, 0.0), 0.0).r); }
