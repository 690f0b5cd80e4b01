"""A store finds the format's nearest value in every mode, and a load gives it back."""
import numpy as np
import pytest

from harness import kernel, run

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

SPECIAL = [0, -0.0, 1, -1, 0.5, -0.5, 2, -2, 1e-9, 65504, 65519, 65520, 7e4, -7e4, 6e-8, 2.0 ** -25, 1e30,
           np.inf, -np.inf, np.nan]


def normalised(bits, signed=False):
    greatest = 2 ** (bits - signed) - 1
    return lambda x: np.rint(np.clip(np.where(np.isnan(x), 0, x), -signed, 1) * greatest) / greatest


def unsigned_float(fraction):
    def function(x):
        unit = 2.0 ** (np.maximum(np.frexp(x)[1], -13) - 1 - fraction)
        finite = np.clip(np.rint(x / unit) * unit, 0, (2 - 2.0 ** -fraction) * 32768)
        return np.where(x == np.inf, x, finite)
    return function


def half(x):
    return x.astype(np.float16)


FORMATS = {"rgba8": [normalised(8)] * 4, "r8": [normalised(8)], "rg16": [normalised(16)] * 2,
           "rgba8_snorm": [normalised(8, True)] * 4, "r16_snorm": [normalised(16, True)],
           "rgb10_a2": [normalised(10)] * 3 + [normalised(2)], "rgba16f": [half] * 4, "r16f": [half],
           "r11f_g11f_b10f": [unsigned_float(6)] * 2 + [unsigned_float(5)]}
MODES = [["--mode", "read"], ["--mode", "buffer"], ["--mode", "buffer", "--target", "vulkan1.0"]]


def store_and_load(folder, name, values, flags):
    """What the image holds after a store, and what the kernel loads from it."""
    element = f"vector<4x{'f32' if values.dtype.kind == 'f' else 'i32'}>"
    size = f"1x{len(values)}x{element}"
    file = kernel(folder, f"""
!Image = memref<{size}, #texel.image<format = {name}>>
func.func @copy(%from: memref<{size}>, %to: !Image) {{
  %x = gpu.global_id x
  %y = gpu.global_id y
  %v = memref.load %from[%y, %x] : memref<{size}>
  memref.store %v, %to[%y, %x] : !Image
  return
}}
func.func @back(%from: !Image, %to: memref<{size}>) {{
  %x = gpu.global_id x
  %y = gpu.global_id y
  %v = memref.load %from[%y, %x] : !Image
  memref.store %v, %to[%y, %x] : memref<{size}>
  return
}}""")
    held = run(folder, file, {"from": values[None]}, "--kernel", "copy", *flags, out="to")
    loaded = run(folder, file, {"from": held}, "--kernel", "back", *flags, out="to")
    return held[0].view(values.dtype), loaded[0].view(values.dtype)


@pytest.mark.parametrize("flags", MODES, ids=" ".join)
@pytest.mark.parametrize("name", FORMATS)
def test_floats_round_to_nearest(tmp_path, name, flags):
    rng = np.random.default_rng(2)
    ties = np.concatenate([(rng.integers(0, steps, 120) + 0.5) / steps
                           for steps in (3, 127, 255, 1023, 32767, 65535)]
                          + [(rng.integers(1 << bits, 2 << bits, 60) + 0.5) * 2.0 ** rng.integers(-30, 6, 60)
                             for bits in (5, 6, 10)]).astype(np.float32)
    values = np.concatenate([ties, -ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf),
                             np.float32(SPECIAL)])
    texels = np.stack([np.roll(values, lane) for lane in range(4)], 1)
    wanted = np.tile(np.float32([0, 0, 0, 1]), (len(values), 1))
    for lane, function in enumerate(FORMATS[name]):
        wanted[:, lane] = function(texels[:, lane].astype(float))
    held, loaded = store_and_load(tmp_path, name, texels, flags)
    np.testing.assert_array_equal(held, wanted)
    np.testing.assert_allclose(loaded, wanted, rtol=2e-7)


@pytest.mark.parametrize("flags", MODES[:2], ids=" ".join)
@pytest.mark.parametrize("name, widths", [("rgba8i", [8] * 4), ("r8ui", [8]), ("rg16i", [16] * 2),
                                          ("rgba16ui", [16] * 4), ("rgb10_a2ui", [10, 10, 10, 2])])
def test_integers_wrap(tmp_path, name, widths, flags):
    texels = np.random.default_rng(4).integers(-2 ** 31, 2 ** 31, (99, 4), dtype=np.int32)
    wanted = np.tile(np.int32([0, 0, 0, 1]), (99, 1))
    for lane, width in enumerate(widths):
        least = 0 if name.endswith("ui") else -1 << width - 1
        wanted[:, lane] = (texels[:, lane].astype(np.int64) - least) % (1 << width) + least
    np.testing.assert_array_equal(store_and_load(tmp_path, name, texels, flags), [wanted, wanted])


def test_srgb_survives_a_buffer(tmp_path):
    codes = np.arange(256) / 255
    linear = np.where(codes <= 0.04045, codes / 12.92, ((codes + 0.055) / 1.055) ** 2.4)
    texels = np.float32(np.stack([linear, linear[::-1], linear, codes], 1))
    np.testing.assert_allclose(store_and_load(tmp_path, "srgba8", texels, MODES[1]), [texels, texels],
                               atol=1e-6)
