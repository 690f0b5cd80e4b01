#version 450
// Each kernel as one would first write it: 16x16, one pixel to an invocation, from a texture to an image.
#extension GL_GOOGLE_include_directive : require
#include "maths.glsl"
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1, FORMAT) writeonly uniform image2D dst;

ivec2 here = ivec2(gl_GlobalInvocationID.xy);
ivec2 size = imageSize(dst);

Pixel at(int dx, int dy) { return Pixel(texelFetch(src, clamp(here + ivec2(dx, dy), ivec2(0), size - 1), 0)); }

Pixel compute() {
#if defined(KERNEL_copy)
  return Pixel(texelFetch(src, here, 0));
#elif defined(KERNEL_transpose)
  return Pixel(texelFetch(src, here.yx, 0));
#elif defined(KERNEL_grade)
  return grade(Pixel(texelFetch(src, here, 0)));
#elif defined(KERNEL_sobel)
  Pixel nw = at(-1, -1), ne = at(1, -1), sw = at(-1, 1), se = at(1, 1);
  return edgeStrength((ne + 2 * at(1, 0) + se) - (nw + 2 * at(-1, 0) + sw),
                      (sw + 2 * at(0, 1) + se) - (nw + 2 * at(0, -1) + ne));
#elif defined(KERNEL_median)
  Pixel low[3], mid[3], high[3];
  EACH(row, 0, 3) {
    Pixel a = at(-1, row - 1), b = at(0, row - 1), c = at(1, row - 1);
    low[row] = lowest(a, b, c);
    mid[row] = middle(a, b, c);
    high[row] = highest(a, b, c);
  }
  return middle(highest(low[0], low[1], low[2]), middle(mid[0], mid[1], mid[2]), lowest(high[0], high[1], high[2]));
#elif defined(KERNEL_bilateral)
  Pixel centre = at(0, 0), sum = Pixel(0);
  float weights = 0;
  EACH(dy, -RADIUS, RADIUS + 1) EACH(dx, -RADIUS, RADIUS + 1) {
    Pixel pixel = at(dx, dy);
    float weight = likeness(pixel - centre, dx, dy);
    sum += pixel * weight;
    weights += weight;
  }
  return sum / weights;
#else
  Pixel sum = Pixel(0);
  EACH(dy, -RADIUS, RADIUS + 1) EACH(dx, -RADIUS, RADIUS + 1) sum += at(dx, dy) * filterWeight(dx, dy);
  return sum;
#endif
}

void main() {
  if (all(lessThan(here, size)))
    imageStore(dst, here, vec4(compute()));
}
