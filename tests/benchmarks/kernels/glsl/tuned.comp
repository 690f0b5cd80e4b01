#version 450
// The kernels tuned by hand, for an N x N image that whole workgroups cover. An invocation makes a block
// of TX x TY pixels, row by row, and shares loads and arithmetic among them. HandTuned.cpp searches the constants.
#extension GL_GOOGLE_include_directive : require
#include "maths.glsl"
layout(constant_id = 0) const int N = 64;
layout(constant_id = 1) const int WX = 1;
layout(constant_id = 2) const int WY = 1;
layout(constant_id = 3) const int TX = 1;
layout(constant_id = 4) const int TY = 1;
// The workgroup's window goes through shared memory.
layout(constant_id = 5) const int STAGE = 0;
// Workgroups away from the border run a copy that clamps nothing.
layout(constant_id = 6) const int HOIST = 0;
layout(constant_id = 7) const int MANTISSA = 0;
layout(local_size_x_id = 8, local_size_y_id = 9) in;
#include "access.glsl"

// What an invocation and a workgroup read, in the source's own axes.
#ifdef KERNEL_transpose
#define IN_SOURCE(at) (at).yx
const int COLUMNS = TY, ROWS = TX;
const int TILE_X = WY * TY, TILE_Y = WX * TX, PITCH = TILE_X + 1;
#else
#define IN_SOURCE(at) (at)
const int COLUMNS = TX + 2 * RADIUS, ROWS = TY + 2 * RADIUS;
const int TILE_X = WX * TX + 2 * RADIUS, TILE_Y = WY * TY + 2 * RADIUS, PITCH = (TILE_X + 3) / 4 * 4;
#endif
shared Pixel tile[STAGE * (PITCH * TILE_Y - 1) + 1];

ivec2 corner = ivec2(gl_WorkGroupID.xy) * ivec2(WX * TX, WY * TY);
ivec2 inGroup = ivec2(gl_LocalInvocationID.xy) * ivec2(TX, TY);
ivec2 origin = corner + inGroup;
Pixel row[COLUMNS];
Pixel block[TY][TX];

ivec2 held(ivec2 at, bool border) { return border && RADIUS > 0 ? clamp(at, 0, N - 1) : at; }

void stage(bool border) {
  const int count = TILE_X * TILE_Y;
  EACH(turn, 0, (count + WX * WY - 1) / (WX * WY)) {
    uint i = turn * WX * WY + gl_LocalInvocationIndex;
    ivec2 at = ivec2(i % uint(TILE_X), i / uint(TILE_X));
    if ((turn + 1) * WX * WY <= count || i < count)
      tile[at.y * PITCH + at.x] = load(held(IN_SOURCE(corner) - RADIUS + at, border));
  }
  barrier();
}

#ifdef WIDE_LOADS
void loadWideRow(int x, int y) {
  const int inner = COLUMNS - 2 * RADIUS;
  uint start = y * N + x;
  EACH(quad, 0, inner / 4) {
    uvec4 words = srcQuads[start / 4 + quad];
    EACH(i, 0, 4) row[RADIUS + 4 * quad + i] = decode(words[i]);
  }
#if RADIUS > 0
  bool first = x == 0, last = x + inner == N;
  uint before = first ? start : start - RADIUS, after = last ? start : start + inner;
#if RADIUS == 1
  uvec4 left = uvec4(src[before]), right = uvec4(src[after]);
#elif RADIUS == 2
  uvec2 left = srcPairs[before / 2], right = srcPairs[after / 2];
#else
  uvec4 left = srcQuads[before / 4], right = srcQuads[after / 4];
#endif
  EACH(i, 0, RADIUS) {
    row[i] = decode(first ? left.x : left[i]);
    row[RADIUS + inner + i] = last ? row[RADIUS + inner - 1] : decode(right[i]);
  }
#endif
}
#endif

// Fills `row` with row y of the invocation's window.
void loadRow(int y, bool border) {
  ivec2 start = IN_SOURCE(origin) - RADIUS;
  if (STAGE != 0) {
    EACH(x, 0, COLUMNS) row[x] = tile[(IN_SOURCE(inGroup).y + y) * PITCH + IN_SOURCE(inGroup).x + x];
    return;
  }
#ifdef WIDE_LOADS
  if ((COLUMNS - 2 * RADIUS) % 4 == 0) {
    loadWideRow(start.x + RADIUS, held(start + y, border).y);
    return;
  }
#endif
  EACH(x, 0, COLUMNS) {
#ifdef IN_gather
    // The four texels of a square ask for one gather, which the driver merges. The sampler clamps.
    vec4 square = textureGather(src, vec2(start + ivec2(x & ~1, y & ~1) + 1) / N);
    row[x] = Pixel(square.wzxy[(y & 1) * 2 + (x & 1)]);
#else
    row[x] = load(held(start + ivec2(x, y), border));
#endif
  }
}

void compute(bool border) {
  if (STAGE != 0)
    stage(border);
#if defined(KERNEL_transpose)
  EACH(y, 0, ROWS) {
    loadRow(y, border);
    EACH(x, 0, COLUMNS) block[x][y] = row[x];
  }
#elif RADIUS == 0
  EACH(y, 0, TY) {
    loadRow(y, border);
    EACH(x, 0, TX) block[y][x] = row[x];
  }
#ifdef KERNEL_grade
  EACH(y, 0, TY) EACH(x, 0, TX) block[y][x] = grade(block[y][x]);
#endif
#elif defined(KERNEL_sobel)
  // Separable: each row is differenced and smoothed once.
  Pixel slope[ROWS][TX], blur[ROWS][TX];
  EACH(y, 0, ROWS) {
    loadRow(y, border);
    EACH(x, 0, TX) {
      slope[y][x] = row[x + 2] - row[x];
      blur[y][x] = row[x] + 2 * row[x + 1] + row[x + 2];
    }
  }
  EACH(y, 0, TY) EACH(x, 0, TX)
    block[y][x] = edgeStrength(slope[y][x] + 2 * slope[y + 1][x] + slope[y + 2][x], blur[y + 2][x] - blur[y][x]);
#elif defined(KERNEL_median)
  // Each row is sorted once. Two neighbours start from the pair that they have in common (p and p + 1),
  // and so share its minimum and maximum.
  Pixel low[ROWS][TX], mid[ROWS][TX], high[ROWS][TX];
  EACH(y, 0, ROWS) {
    loadRow(y, border);
    EACH(x, 0, TX) {
      int p = x | 1, other = x + 2 * (x & 1);
      low[y][x] = lowest(row[p], row[p + 1], row[other]);
      mid[y][x] = middle(row[p], row[p + 1], row[other]);
      high[y][x] = highest(row[p], row[p + 1], row[other]);
    }
  }
  EACH(y, 0, TY) EACH(x, 0, TX) {
    int p = y | 1, other = y + 2 * (y & 1);
    block[y][x] = middle(highest(low[p][x], low[p + 1][x], low[other][x]),
                         middle(mid[p][x], mid[p + 1][x], mid[other][x]),
                         lowest(high[p][x], high[p + 1][x], high[other][x]));
  }
#elif defined(KERNEL_bilateral)
  Pixel window[ROWS][COLUMNS];
  EACH(y, 0, ROWS) {
    loadRow(y, border);
    EACH(x, 0, COLUMNS) window[y][x] = row[x];
  }
  EACH(y, 0, TY) EACH(x, 0, TX) {
    Pixel centre = window[y + RADIUS][x + RADIUS], sum = centre;
    float weights = 1;
    EACH(dy, -RADIUS, RADIUS + 1) EACH(dx, -RADIUS, RADIUS + 1) if (dx != 0 || dy != 0) {
      // Always later minus earlier, so that two pixels of the block share their weight for each other.
      Pixel pixel = window[y + RADIUS + dy][x + RADIUS + dx];
      float weight = likeness(dy * COLUMNS + dx > 0 ? pixel - centre : centre - pixel, dx, dy);
      sum += pixel * weight;
      weights += weight;
    }
    block[y][x] = sum * (1 / weights);
  }
#else
  EACH(y, 0, TY) EACH(x, 0, TX) block[y][x] = Pixel(0);
  EACH(from, 0, ROWS) {
    loadRow(from, border);
    EACH(y, 0, TY) if (abs(from - RADIUS - y) <= RADIUS)
      EACH(dx, -RADIUS, RADIUS + 1) EACH(x, 0, TX)
        block[y][x] += row[x + RADIUS + dx] * filterWeight(dx, from - RADIUS - y);
  }
#endif

  EACH(y, 0, TY) {
#ifdef WIDE_STORES
    if (TX % 4 == 0) {
      EACH(quad, 0, TX / 4) {
        uvec4 words;
        EACH(i, 0, 4) words[i] = encode(block[y][4 * quad + i]);
        dstQuads[uint((origin.y + y) * N + origin.x) / 4 + quad] = words;
      }
      continue;
    }
#endif
    EACH(x, 0, TX) store(origin + ivec2(x, y), block[y][x]);
  }
}

void main() {
  if (HOIST != 0 && all(greaterThanEqual(corner, ivec2(RADIUS))) &&
      all(lessThanEqual(corner + ivec2(WX * TX, WY * TY) + RADIUS, ivec2(N))))
    compute(false);
  else
    compute(true);
}
