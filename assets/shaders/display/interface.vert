#version 450
// Dear ImGui's vertices, in pixels.

layout(push_constant) uniform Screen { vec2 pixelsToClip; };

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 coordinate;
layout(location = 2) in vec4 color;
layout(location = 0) out vec2 outCoordinate;
layout(location = 1) out vec4 outColor;

void main() {
  outCoordinate = coordinate;
  outColor = color;
  gl_Position = vec4(position * pixelsToClip - 1.0, 0.0, 1.0);
}
