"""Picture files of every kind: in, out, and damaged."""
import io
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps

import file_formats as ff

RAW = {"element": "i16", "format": "rgba16ui"}
VOLUME = {"shape": "?x?x?", **RAW}


def noise(rng, *shape):
    return rng.integers(0, 256, shape, np.uint8)


def by_pillow(file):
    return np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(file))).convert("RGBA"))


@pytest.mark.parametrize("kind, modes, options", [
    ("PNG", "1 L LA P RGB RGBA", {}), ("BMP", "1 L P RGB", {}), ("TGA", "L LA P RGB RGBA", {}),
    ("TGA", "L P RGB RGBA", {"rle": True, "orientation": 1}), ("JPEG", "L RGB", {"progressive": True})])
def test_loads_as_pillow_does(convert, rng, kind, modes, options):
    for mode in modes.split():
        picture = Image.fromarray(noise(rng, 7, 13, 4))
        file = ff.pillow((picture.convert("RGB") if mode == "P" else picture).convert(mode), kind, **options)
        assert_allclose(convert.values(file), by_pillow(file) / 255, atol=1e-7, err_msg=mode)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(convert, rng, orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    file = ff.pillow(Image.fromarray(noise(rng, 5, 9, 3)), "JPEG", exif=exif)
    assert_array_equal(convert.values(file, **RAW), by_pillow(file))


def test_bmp_top_down_and_with_a_gap(convert, rng):
    pixels = noise(rng, 3, 4, 3)
    head = struct.pack("<2sI4xIIiiHH24x", b"BM", 0, 54 + 10, 40, 4, -3, 1, 24)
    assert_array_equal(convert.values(head + bytes(10) + pixels.tobytes(), lanes=3, **RAW), pixels[..., ::-1])


def test_tga_from_the_right(convert, rng):
    pixels = noise(rng, 3, 4)
    head = struct.pack("<3B9xHHBB", 0, 0, 3, 4, 3, 8, 0x30)
    assert_array_equal(convert.values(head + pixels.tobytes(), lanes=1, **RAW), pixels[:, ::-1])


def test_exr_channels(convert, rng):
    a, b, c = rng.normal(size=(3, 4, 5)).astype("<f2")
    one, zero = np.ones_like(a), np.zeros_like(a)
    for channels, want in [({"R": a, "G": b.astype("<f4"), "B": c}, [a, b, c, one]),
                           ({"Y": a, "A": b}, [a, a, a, b]),
                           ({"G": a}, [zero, a, zero, one]), ({"Z": a}, [a, a, a, one]),
                           ({"beauty.R": a, "beauty.G": b, "beauty.B": c, "Z": c}, [a, b, c, one])]:
        assert_array_equal(convert.values(ff.exr(channels, origin=(-7, 1000))), np.dstack(want))


def test_radiance_runs_and_orientations(convert, rng):
    rgbe = noise(rng, 3, 9, 4)
    rgbe[..., 3] = [[0], [128], [140]]
    want = ff.rgbe_values(rgbe)
    assert_array_equal(convert.values(ff.radiance(rgbe, runs=True)), want)
    assert_array_equal(convert.values(ff.radiance(rgbe, "+Y {} -X {}")), want[::-1, ::-1])
    assert_array_equal(convert.values(ff.radiance(rgbe, "+X {} -Y {}")), want.transpose(1, 0, 2))


@pytest.mark.parametrize("scheme", [0, 2, 3])
def test_ktx2_levels_and_supercompression(convert, rng, scheme):
    levels = [noise(rng, 12, size, size, 4) for size in (4, 2, 1)]
    for vk_format, order in (37, [0, 1, 2, 3]), (44, [2, 1, 0, 3]):
        file = ff.ktx2(vk_format, [level.tobytes() for level in levels], 4, 4, 0, 2, 6, scheme)
        saved = convert.save(file, "out.ktx2", shape="?x?x?", kind="cube_array", format="rgba8")
        assert ff.read_ktx2(saved) == ((37, 1, 4, 4, 0, 2, 6, 3, 0),
                                       [v[..., order].tobytes() for v in levels])


def test_volumes(convert, rng):
    pixels = noise(rng, 2, 3, 4, 4)
    for file in ff.ktx2(37, [pixels.tobytes()], 4, 3, 2), ff.dds(pixels.tobytes(), 4, 3, depth=2, dxgi=28):
        assert_array_equal(convert.values(file, **VOLUME), pixels)
        assert "rank 3" in convert.refusal(file)


def test_dds_masks(convert):
    file = ff.dds(struct.pack("<2H", 0xF800, 0x0410), 2, 1, bits=16, masks=(0xF800, 0x7E0, 0x1F, 0),
                  flags=0x40)
    assert convert.values(file, **RAW).tolist() == [[[255, 0, 0, 255], [0, 130, 132, 255]]]
    file = ff.dds(b"\x07", 1, 1, bits=8, masks=(255, 0, 0, 0), flags=0x20000)
    assert convert.values(file, **RAW).tolist() == [[[7, 7, 7, 255]]]


@pytest.mark.parametrize("options, lanes, steps", [
    ({"code": b"DXT1"}, 4, 1), ({"code": b"DXT3"}, 4, 1), ({"code": b"DXT5"}, 4, 1),
    ({"code": b"ATI1"}, 1, 1),
    ({"code": b"ATI2"}, 2, 1), ({"dxgi": 98}, 4, 0)])
def test_random_blocks_decode_as_in_pillow(convert, rng, options, lanes, steps):
    blocks = noise(rng, 8192, 16)
    # Every BC7 mode equally often.
    blocks[:, 0] = (blocks[:, 0] | 1) << (np.arange(8192) % 8)
    file = ff.dds(blocks.tobytes(), 511, 254, **options)
    got = convert.values(file, lanes=lanes, **RAW).reshape(254, 511, lanes)
    assert np.abs(got - by_pillow(file)[..., :lanes]).max() <= steps


def test_bc1_without_alpha_is_opaque(convert):
    block = b"\0\0\xff\xff" + b"\xff" * 4
    assert convert.values(ff.ktx2(131, [block], 1, 1)).tolist() == [[[0, 0, 0, 1]]]
    assert convert.values(ff.ktx2(133, [block], 1, 1)).tolist() == [[[0, 0, 0, 0]]]


@pytest.mark.parametrize("format", "bc1 bc2 bc3 bc4 bc4_snorm bc5 bc5_snorm bc6h bc6h_signed bc7".split())
def test_compressed_patterns_resemble_the_original(convert, format):
    lanes = {"4": 1, "5": 2}.get(format[2], 4)
    want = convert.values("scene", shape="130x126", lanes=lanes)
    assert np.abs(convert.values("scene", shape="130x126", lanes=lanes, format=format) - want).mean() < 0.02


def test_srgb_is_decoded_only_for_an_srgb_format(convert):
    tagged, plain = ff.ktx2(43, [b"\x80" * 4], 1, 1), ff.png(1, 1, 8, 6, b"\0" + b"\x80" * 4)
    for file in tagged, plain:
        assert_allclose(convert.values(file)[0, 0], [128 / 255] * 4, atol=1e-7)
        assert_allclose(convert.values(file, format="srgba8")[0, 0], [0.2158605] * 3 + [128 / 255], atol=1e-7)


def test_colour_to_a_scalar_gives_red_with_a_note(convert):
    assert convert.values(ff.png(1, 1, 8, 2, b"\0\xff\1\2"), lanes=1, format="r32f").tolist() == [[1]]
    assert "only red" in convert.messages
    assert convert.values(ff.png(1, 1, 8, 0, b"\0\xff"), lanes=1, format="r32f").tolist() == [[1]]
    assert convert.messages == ""


def test_integers_get_raw_samples(convert):
    assert convert.values(ff.png(2, 1, 4, 0, b"\0\x3f"), lanes=1, **RAW).tolist() == [[3, 15]]
    deep = ff.png(1, 1, 16, 0, b"\0\x12\x34")
    assert convert.values(deep, element="i32", lanes=1, format="r32i").tolist() == [[0x1234]]
    assert "4660 is not an integer of 8 bits" in convert.refusal(deep, element="i8", lanes=1, format="r8ui")


def test_pictures_fill_buffers_and_strips(convert, rng):
    pixels = noise(rng, 12, 2, 3)
    file = ff.pillow(Image.fromarray(pixels), "PNG")
    argument = {"shape": "?x?x3", "element": "i8", "lanes": 1, "format": "buffer"}
    assert_array_equal(convert.values(file, **argument).view(np.uint8), pixels)
    assert_array_equal(by_pillow(convert.save(file, "out.png", **argument))[..., :3], pixels)
    assert_array_equal(convert.values(file, lanes=3, kind="cube", **VOLUME), pixels.reshape(6, 2, 2, 3))
    assert "it is 2x12, and must be 4x?" in convert.refusal(file, shape="?x4")


def test_mips_are_boxes(convert, rng):
    values = rng.random((2, 4, 6), np.float32)
    saved = convert.save(ff.npy(values), "out.ktx2", shape="?x?x?", kind="array", lanes=1, format="r32f",
                         mips=True)
    _, half, last = (np.frombuffer(level, "<f4") for level in ff.read_ktx2(saved)[1])
    assert_allclose(half, values.reshape(2, 2, 2, 3, 2).mean((2, 4)).ravel(), rtol=1e-6)
    assert_allclose(last, values.mean((1, 2)), rtol=1e-6)


@pytest.mark.parametrize("format, lanes, depth", [("rgba8", 4, 8), ("rgba8", 3, 8), ("r8", 1, 8),
                                                  ("rgba16", 4, 16),
                                                  ("r16", 1, 16)])
def test_png_keeps_normalised_images_whole(convert, rng, format, lanes, depth):
    values = np.float32(rng.integers(0, 2**depth, (5, 6, lanes)) / (2**depth - 1))
    got, got_depth = ff.read_png(convert.save(ff.npy(values.squeeze()), "OUT.PNG", format=format,
                                              lanes=lanes))
    assert (got_depth, convert.messages) == (depth, "")
    assert_allclose(got[..., :lanes], values, atol=1e-7)


def test_lossy_saves_warn(convert):
    file = ff.npy(np.float32([[0.123456, 2, -1, np.nan]]))
    got, depth = ff.read_png(convert.save(file, "out.png", lanes=1, format="r32f"))
    assert "clamped" in convert.messages and depth == 16
    assert_allclose(got[0, :, 0], [0.123456, 1, 0, 0], atol=0.5 / 65535)
    convert.save(ff.npy(np.float32([[0.123456]])), "out.png", lanes=1, format="r32f")
    assert "less precision" in convert.messages
    for out in "out.png", "out.exr":
        convert.save(ff.npy(np.int32([[2**24 + 1]])), out, element="i32", lanes=1, format="r32i")
        assert "warning" in convert.messages
    assert ".ktx2" in convert.refusal("scene", "out.gif", shape="4x4")


@pytest.mark.parametrize("format, dtype", [("rgba32f", "<f4"), ("rgba16f", "<f2")])
def test_exr_keeps_floats_whole(convert, rng, format, dtype):
    values = rng.normal(size=(37, 20, 4)).astype(dtype)
    values[0, 0] = [np.nan, np.inf, -np.inf, 60000]
    got = ff.read_exr(convert.save(ff.npy(values), "out.exr", format=format))
    assert got["R"].dtype == dtype and convert.messages == ""
    assert_array_equal(np.dstack([got[c] for c in "RGBA"]), values)


def test_ktx2_describes_its_format(convert):
    saved = convert.save("white", "out.ktx2", shape="1x1", format="srgba8")
    offset, size = struct.unpack_from("<2I", saved, 48)
    samples = [(8 * i | 7 << 16 | channel << 24, 0, 0, 255) for i, channel in enumerate([0, 1, 2, 0x1F])]
    assert struct.unpack(f"<{size // 4}I", saved[offset:offset + size]) == (
        92, 0, 2 | 88 << 16, 0x020101, 0, 4, 0, *sum(samples, ()))


def whole_files(rng):
    pixels = noise(rng, 16, 16, 4)
    picture = Image.fromarray(pixels[..., :3])
    return [ff.pillow(picture, kind) for kind in ("PNG", "JPEG", "BMP", "TGA")] + [
        ff.pillow(picture, "TGA", rle=True), ff.pillow(picture, "JPEG", progressive=True),
        ff.exr({"Y": np.ones((16, 16), "<f4")}), ff.radiance(pixels, runs=True), ff.radiance(pixels),
        ff.ktx2(37, [pixels.tobytes()], 16, 16), ff.dds(pixels.tobytes(), 16, 16, dxgi=28), ff.npy(pixels)]


def test_truncated_files_are_refused(convert, rng):
    for file in whole_files(rng):
        assert convert.values(file).shape == (16, 16, 4)
        for size in 0, 9, 30, len(file) // 2, len(file) - 40:
            assert "cannot load" in convert.refusal(file[:size]) and "entrée 1.PNG" in convert.messages


@pytest.mark.parametrize("side, cause", [(16000, "promises"), (30000, "over the limit of 16384")])
def test_false_headers_are_refused(convert, rng, side, cause):
    jpeg = bytearray(whole_files(rng)[1])
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, side, side)
    for file in [ff.png(side, side, 8, 6, bytes(99)), bytes(jpeg), ff.ktx2(37, [bytes(64)], side, side),
                 ff.ktx2(37, [bytes(64)], side, side, scheme=2), ff.dds(bytes(64), side, side, dxgi=28),
                 ff.exr({"Y": np.ones((1, 1), "<f4")}, size=(side, side)),
                 ff.radiance(noise(rng, 2, 2, 4), f"-Y {side} +X {side}"),
                 struct.pack("<2sI4xIIiiHH64x", b"BM", 0, 54, 40, side, side, 1, 24),
                 struct.pack("<3B9xHHBB64x", 0, 0, 10, side, side, 24, 0)]:
        assert cause in convert.refusal(file)


def test_foreign_files_are_named(convert):
    assert "a GIF file" in convert.refusal(ff.pillow(Image.new("P", (2, 2)), "GIF"))
    assert "no such file" in convert.refusal(convert.folder / "absent.png")
    assert "is a folder" in convert.refusal(convert.folder)
