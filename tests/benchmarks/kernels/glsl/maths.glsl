// The arithmetic of the kernels in ../kernels. The build defines KERNEL_name, FORMAT and FORMAT_name.
#extension GL_EXT_control_flow_attributes : require
#define EACH(i, first, end) [[unroll]] for (int i = (first); i < (end); ++i)

#ifdef FORMAT_r32f
#define Pixel float
float luma(float pixel) { return pixel; }
#else
#define Pixel vec4
float luma(vec4 pixel) { return dot(pixel, vec4(0.2126, 0.7152, 0.0722, 0)); }
#endif

#if defined(KERNEL_filter9)
#define RADIUS 4
#elif defined(KERNEL_filter5) || defined(KERNEL_bilateral)
#define RADIUS 2
#elif defined(KERNEL_sobel) || defined(KERNEL_median)
#define RADIUS 1
#else
#define RADIUS 0
#endif

#ifdef KERNEL_grade
layout(push_constant) uniform Parameters { float gain, lift, saturation, gamma; };

Pixel grade(Pixel pixel) {
  pixel = pixel * gain + lift;
  return pow(clamp(mix(Pixel(luma(pixel)), pixel, saturation), 0.001, 1), Pixel(gamma));
}
#endif

#ifdef KERNEL_bilateral
layout(push_constant) uniform Parameters { float sharpness; };

float likeness(Pixel difference, int dx, int dy) {
  return exp2(-0.125 * float(dx * dx + dy * dy) - dot(difference, difference) * sharpness);
}
#endif

float filterWeight(int dx, int dy) {
  vec2 offset = vec2(dx, dy) - vec2(0.3, -0.2);
  return (RADIUS == 2 ? 0.14 : 0.095) / (1 + dot(offset, offset));
}

Pixel edgeStrength(Pixel gx, Pixel gy) { return sqrt(gx * gx + gy * gy) * 0.25; }

Pixel lowest(Pixel a, Pixel b, Pixel c) { return min(min(a, b), c); }
Pixel highest(Pixel a, Pixel b, Pixel c) { return max(max(a, b), c); }
Pixel middle(Pixel a, Pixel b, Pixel c) { return max(min(a, b), min(max(a, b), c)); }
