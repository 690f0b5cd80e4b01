"""What the examples should give, worked out in numpy. Pictures are floats in [y, x, channel]."""
import numpy as np

LUMA = np.array([0.2126, 0.7152, 0.0722])


def mix(a, b, t):
    return np.asarray(a) * (1 - t) + np.asarray(b) * t


def smoothstep(low, high, x):
    t = np.clip((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def with_alpha(rgb, src):
    return np.concatenate([rgb, src[..., 3:]], axis=-1)


def luma(src):
    return src[..., :3] @ LUMA


def correlate(src, weights):
    """With the border repeated."""
    r = len(weights) // 2
    padded = np.pad(src, [(r, r), (r, r)] + [(0, 0)] * (src.ndim - 2), mode="edge")
    height, width = src.shape[:2]
    return sum(w * padded[i:i + height, j:j + width] for (i, j), w in np.ndenumerate(weights))


def bilinear(src, x, y, edge):
    """At positions in texels, where whole numbers are texel centres."""
    def fold(i, size):
        if edge == "mirror":
            i = i % (2 * size)
            return np.minimum(i, 2 * size - 1 - i)
        return i % size if edge == "wrap" else np.clip(i, 0, size - 1)

    def at(dx, dy):
        return src[fold(np.floor(y).astype(int) + dy, src.shape[0]),
                   fold(np.floor(x).astype(int) + dx, src.shape[1])]

    tx, ty = (x % 1)[..., None], (y % 1)[..., None]
    return mix(mix(at(0, 0), at(1, 0), tx), mix(at(0, 1), at(1, 1), tx), ty)


def sample(src, u, v, edge="clamp"):
    return bilinear(src, u * src.shape[1] - 0.5, v * src.shape[0] - 0.5, edge)


def noise(x, y):
    spread = (y.astype(np.uint32) * np.uint32(1664525) + x.astype(np.uint32)) * np.uint32(0x9E3779B1)
    return ((spread ^ (spread >> 15)) * np.uint32(0x9E3779B1)) >> 24


def grade(src):
    lit = src[..., :3] * 2 ** 0.1 * [1, 0.95, 0.85]
    return with_alpha(mix(0.5, mix(luma(lit)[..., None], lit, 1.2), 1.15), src)


def blur(src, radius=2, sigma=1.5):
    bell = np.exp(-np.arange(-radius, radius + 1) ** 2 / (2 * sigma ** 2))
    return correlate(src, np.outer(bell, bell) / bell.sum() ** 2)


def sobel(src):
    across = np.outer([1, 2, 1], [-1, 0, 1])
    edges = 0.8 * np.hypot(correlate(src, across), correlate(src, across.T))
    return with_alpha(edges[..., :3], np.ones_like(src))


def warp(src):
    height, width = src.shape[:2]
    y, x = np.indices((height, width))
    centre = (width + 1j * height) / 2
    arm = x + 1j * y - centre
    at = centre + arm * np.exp(2.5j * (1 - smoothstep(0, 0.6 * height, abs(arm))))
    return bilinear(src, at.real, at.imag, "mirror")


def mandelbrot(height, width):
    """In float32, since the orbits are chaotic."""
    f = np.float32
    y, x = np.indices((height, width)).astype(f)
    pitch = f(2.75) / f(height)
    c_re, c_im = (x - f(width / 2)) * pitch + f(-0.7), (y - f(height / 2)) * pitch
    re, im, steps = c_re, c_im, np.zeros_like(x)
    for _ in range(100):
        near = re * re + im * im <= 256
        re, im = np.where(near, re * re - im * im + c_re, re), np.where(near, f(2) * (re * im) + c_im, im)
        steps += near
    square = re * re + im * im
    smooth = steps - np.log2(np.log2(np.maximum(square, 256)))
    shade = 0.5 + 0.5 * np.cos(smooth[..., None] * [0.2, 0.2, 0.2, 0] + [3.3, 3.9, 4.4, 0])
    return np.where((square > 256)[..., None], shade, [0, 0, 0, 1])


def dither(src):
    two = np.array([[0, 2], [3, 1]])
    bayer = np.kron(np.ones((2, 2)), 4 * two) + np.kron(two, np.ones((2, 2)))
    y, x = np.indices(src.shape[:2])
    return np.floor(src + ((bayer[y % 4, x % 4] + 0.5) / 16)[..., None])


def histogram(src):
    return np.bincount(np.rint(luma(src) * 255).astype(int).ravel(), minlength=256)


def shared_blur(src):
    return correlate(src, np.full((7, 7), 1 / 49))


def byte_table(src):
    level = np.rint(src[..., :3] * 255).astype(int)
    return with_alpha(np.where(level <= 160, level * 255 // 160, (255 - level) * 255 // 95) / 255, src)


def tone_map(src):
    v = src[..., :3].astype(np.float16) ** 2
    a, b, c, d, e = np.float16([2.51, 0.03, 2.43, 0.59, 0.14])
    return with_alpha(np.sqrt(v * (a * v + b) / (v * (c * v + d) + e)), src)


def color_lookup(src):
    """The look is linear, so filtering its table loses nothing."""
    grey = luma(src)[..., None]
    return with_alpha(src[..., :3] + (mix([0, 0.15, 0.25], [1, 0.8, 0.35], grey) - grey) / 2, src)


def cube_directions(side):
    """Of each texel's middle, as [face, y, x, axis]."""
    t, s = (np.indices((side, side)) * 2 + 1) / side - 1
    one = np.ones_like(s)
    # Vulkan's table of cube map face selection, solved for the direction.
    faces = [(one, -t, -s), (-one, -t, s), (s, one, t), (s, -one, -t), (s, -t, one), (-s, -t, -one)]
    return np.moveaxis(np.array(faces), 1, -1) / np.sqrt(1 + s * s + t * t)[..., None]


def cube_map(src):
    x, y, z = np.moveaxis(cube_directions(min(src.shape[:2])), -1, 0)
    pole = 0.5 / src.shape[0]
    v = np.arccos(y) / np.pi
    return sample(src, np.arctan2(x, z) / (2 * np.pi) + 0.5, np.clip(v, pole, 1 - pole), "wrap")


def shadow(depth):
    window = np.zeros((7, 7))
    window[:6, :6] = 1 / 36
    light = correlate((0.45 <= depth).astype(float), window)
    return mix([0.13, 0.16, 0.3, 1], [1, 0.92, 0.75, 1], light[..., None])


def mip_blur(src):
    """For sides that are powers of two."""
    levels = [src]
    while len(levels) < 6:
        above = levels[-1]
        levels.append((above[::2, ::2] + above[1::2, ::2] + above[::2, 1::2] + above[1::2, 1::2]) / 4)
    height, width = src.shape[:2]
    y, x = np.indices((height, width)) + 0.5
    lod = abs(y / height - 0.55) * 7
    arm = (2 ** lod - 1) / 2
    return sum(np.maximum(1 - abs(lod - n), 0)[..., None] / 4
               * sample(level, (x + i * arm) / width, (y + j * arm) / height)
               for n, level in enumerate(levels) for i in (-1, 1) for j in (-1, 1))


def bloom(src):
    def soft(picture, shape):
        y, x = np.indices(shape[:2])
        return sum(sample(picture, (x + i) / shape[1], (y + j) / shape[0])
                   for i in (0, 1) for j in (0, 1)) / 4

    def pyramid(level, depth):
        if depth == 0:
            return level
        smaller = soft(level, [(n + 1) // 2 for n in level.shape])
        return level + soft(pyramid(smaller, depth - 1), level.shape)

    bright = np.maximum(src - 0.7, 0)
    return src + (pyramid(bright, 4) - bright) * [0.6, 0.6, 0.6, 0]


def auto_exposure(src):
    return with_alpha(src[..., :3] * 0.55 / luma(src).mean(), src)


def jump_flood(src):
    """By brute force."""
    y, x = np.indices(src.shape[:2])
    distance = np.min([np.hypot(x - sx, y - sy) for sy, sx in np.argwhere(luma(src) > 0.85)], axis=0)
    rings = distance / 12
    glow = (abs(rings % 1 - 0.5) + 0.5) * 2 ** (-0.35 * rings)
    return mix([0.03, 0.05, 0.16, 1], [1, 0.75, 0.35, 1], glow[..., None])


def reaction_diffusion(height, width, frames):
    y, x = np.indices((height, width))
    seeded = noise(x // 8, y // 8) < 12
    u, v = np.where(seeded, 0.5, 1), np.where(seeded, 0.5, 0)

    def laplacian(a):
        return sum(np.roll(a, step, axis) for step in (-1, 1) for axis in (0, 1)) - 4 * a

    for _ in range(16 * frames):
        reacted = u * v * v
        u, v = (u + 0.2 * laplacian(u) - reacted + 0.055 * (1 - u),
                v + 0.1 * laplacian(v) + reacted - (0.055 + 0.062) * v)
    return mix([0.02, 0.12, 0.2, 1], [1, 0.6, 0.45, 1], smoothstep(0.05, 0.35, v)[..., None])


def life(height, width, frames):
    """Only the cells."""
    y, x = np.indices((height, width))
    cells = noise(x, y) < 64
    for _ in range(frames - 1):
        neighbours = sum(np.roll(cells, (i, j), (0, 1)).astype(int)
                         for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j)
        cells = (neighbours == 3) | (cells & (neighbours == 2))
    return cells


def convolution(src):
    return 3 * src - 2 * correlate(src, np.outer([1, 2, 1], [1, 2, 1]) / 16)


def network(src, gain=6):
    """The painted classes, and their areas."""
    grey = src @ [0.3, 0.6, 0.1]
    windows = np.lib.stride_tricks.sliding_window_view(grey, (3, 3))
    sobel = np.outer([1, 2, 1], [-1, 0, 1])
    active = np.maximum(gain * np.einsum("yxij,fij->yxf", windows, [sobel, -sobel, sobel.T, -sobel.T]), 0)
    height, width = active.shape[0] // 2, active.shape[1] // 2
    pooled = active[:2 * height, :2 * width].reshape(height, 2, width, 2, 4).max(axis=(1, 3))
    opposite = pooled[..., [1, 0, 3, 2]]
    scores = np.concatenate([4 - pooled.sum(-1, keepdims=True), 2 * pooled - 0.5 * opposite], axis=-1)
    classes = np.exp(scores) / np.exp(scores).sum(-1, keepdims=True)
    palette = [[0.05, 0.06, 0.12], [1, 0.35, 0.25], [0.2, 0.8, 0.9], [1, 0.85, 0.3], [0.55, 0.4, 1]]
    return classes @ palette, classes.sum(axis=(0, 1))


def depth_pyramid(depth):
    """Each texel is the largest of those that it overlaps in the level before."""
    levels = [depth]
    while max(levels[-1].shape) > 1:
        level = levels[-1]
        for axis, side in enumerate(level.shape):
            half = max(side // 2, 1)
            level = np.stack([level.take(range(i * side // half, -(-(i + 1) * side // half)), axis).max(axis)
                              for i in range(half)], axis)
        levels.append(level)
    return levels


def ggx_mean_cosine(roughness):
    """The cosine between normal and light, averaged over GGX's lobe with that cosine as the weight."""
    if roughness == 0:
        return 1
    half = np.linspace(0, np.pi / 4, 100001)
    density = np.cos(half) * np.sin(half) / (np.cos(half) ** 2 * (roughness ** 4 - 1) + 1) ** 2
    return np.average(np.cos(2 * half), weights=density * np.cos(2 * half))


def light_culling(src, depth, count=96, radius=0.14):
    """Every light shades every pixel, with no tiles."""
    numbers = np.arange(count, dtype=np.float32)[:, None]
    view = np.array([[1, 0.25, 0, -0.125], [-0.25, 1, 0, 0.125], [0, 0, 1, 0]])
    centres = (numbers * np.float32([0.8191725, 0.6710436, 0.5497005]) % 1) @ view[:, :3].T + view[:, 3]
    y, x = np.indices(depth.shape) / depth.shape[0]
    distances = np.linalg.norm(np.stack([x, y, depth], -1)[..., None, :] - centres, axis=-1)
    tints = 2 * (numbers * [0.375, 0.59375, 0.828125, 0] % 1)
    return src * ([0.25, 0.25, 0.3, 1] + smoothstep(0, radius, radius - distances) @ tints)
