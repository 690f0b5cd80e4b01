"""BMP, TGA and DDS files as common tools write them."""
import struct
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import file_formats as ff

RAW = {"element": "i16", "format": "rgba16ui"}
OPAQUE = [[[10, 20, 30, 255], [40, 50, 60, 255]]]
RGB_MASKS = (0xFF0000, 0xFF00, 0xFF)


def two_pixels(first, second):
    return bytes([30, 20, 10, first, 60, 50, 40, second])


def bmp(body, width, height, depth, compression=0, size=40, rest=b"", colours=0):
    """`rest` follows the first 40 bytes of the header: masks, the rest of the header, or a palette."""
    header = struct.pack("<IiiHHI12xI4x", size, width, height, 1, depth, compression, colours) + rest
    header = header.ljust(size, b"\0")
    return struct.pack("<2sI4xI", b"BM", 0, 14 + len(header)) + header + body


def tga(body, depth, alpha_bits, kind=2, width=2, palette=b"", first=0):
    return struct.pack("<3BHHB4xHHBB", 0, bool(palette), kind, first, len(palette) // 3,
                       24 * bool(palette), width, 1, depth, 0x20 | alpha_bits) + palette + body


def magick(file, *options):
    return subprocess.run(["convert", "-", *options], input=file, capture_output=True, check=True).stdout


def test_the_shared_files(convert, data):
    for name in "header-56.bmp", "no-alpha-bits.tga", "run-lengths.bmp", "spare-byte.bmp":
        assert convert.values(data / "ordinary" / name, **RAW).tolist() == OPAQUE, name
        assert convert.messages == ""
    grey = convert.values(data / "ordinary/grey.dds", **RAW)
    assert grey.tolist() == [[[10, 10, 10, 255], [40, 40, 40, 255]]]


@pytest.mark.parametrize("options", [
    *(f"{shape} {kind}:-" for kind in ("BMP", "BMP2", "BMP3")
      for shape in ("-alpha off", "-alpha off -colors 200 -compress none",
                    "-alpha off -colors 9 -compress none", "-alpha off -monochrome")),
    "BMP:-", "-alpha off -colors 200 -compress RLE BMP3:-", "-alpha off -colorspace gray BMP:-",
    "-define bmp3:alpha=true BMP3:-",
    *(f"-define bmp:subtype={masks} BMP:-" for masks in ("RGB555", "RGB565", "ARGB4444", "ARGB1555")),
    *(f"-orient top-left {shape} -compress {runs} TGA:-" for runs in ("none", "RLE")
      for shape in ("", "-alpha off", "-alpha off -colorspace gray", "-alpha off -colors 9 -type palette")),
    "-define dds:compression=none DDS:-", "-alpha off -define dds:compression=none DDS:-"])
def test_loads_as_imagemagick_does(convert, rng, options):
    pixels = rng.integers(0, 256, (8, 13, 4), np.uint8)
    pixels[2:5, 1:9] = pixels[0, 0]
    file = magick(ff.pillow(Image.fromarray(pixels), "PNG"), *options.split())
    read = subprocess.run(["convert", options.split()[-1], "-depth", "8", "RGBA:-"], input=file,
                          capture_output=True, check=True).stdout
    want = np.frombuffer(read, np.uint8).reshape(pixels.shape)
    if "bmp3:alpha" in options:
        want = pixels
    # ImageMagick widens 4 bits by shifting, and 5 by repeating them.
    steps = 15 if "4444" in options else 1 if "subtype" in options else 0
    assert_allclose(convert.values(file) * 255, want, atol=steps + 1e-3)


@pytest.mark.parametrize("kind, modes", [("DDS", "L LA RGB RGBA"), ("BMP", "RGBA"), ("TGA", "1")])
def test_loads_what_pillow_wrote(convert, rng, kind, modes):
    for mode in modes.split():
        picture = Image.fromarray(rng.integers(0, 256, (7, 13, 4), np.uint8)).convert(mode)
        assert_array_equal(convert.values(ff.pillow(picture, kind), **RAW), picture.convert("RGBA"), mode)


def test_bmp_headers_with_masks(convert):
    colours = struct.pack("<3I", *RGB_MASKS)
    alpha = colours + struct.pack("<I", 0xFF000000)
    for size, compression, masks, want in [(40, 3, colours, 255), (52, 3, colours, 255), (40, 6, alpha, 7),
                                           (56, 3, alpha, 7), (56, 6, alpha, 7), (124, 0, alpha, 7)]:
        got = convert.values(bmp(two_pixels(7, 7), 2, 1, 32, compression, size, masks), **RAW)
        assert got.tolist() == [[[10, 20, 30, want], [40, 50, 60, want]]], (size, compression)


def test_bmp_runs(convert):
    """Runs, literal indices, a skip, and an early end, which leave the first colour."""
    palette = b"".join(bytes([0, 0, 10 * i + 10, 0]) for i in range(4))
    want = [[0, 0, 0, 3, 0], [0] * 5, [1, 2, 1, 2, 3]]
    for depth, runs in [(8, [1, 1, 0, 3, 2, 1, 2, 0, 1, 3, 0, 0, 0, 2, 3, 1, 1, 3, 0, 1]),
                        (4, [2, 0x12, 0, 3, 0x12, 0x30, 0, 0, 0, 2, 3, 1, 1, 0x30, 0, 1])]:
        file = bmp(bytes(runs), 5, 3, depth, 1 if depth == 8 else 2, rest=palette, colours=4)
        assert_array_equal(convert.values(file, **RAW)[..., 0], 10 * np.array(want) + 10)
        assert "truncated" in convert.refusal(file[:-5])


@pytest.mark.parametrize("make", [
    lambda body: bmp(body, 2, 1, 32), lambda body: tga(body, 32, 0),
    lambda body: ff.dds(body, 2, 1, bits=32, masks=(*RGB_MASKS, 0), flags=0x40)])
def test_undeclared_alpha_counts_only_if_it_varies(convert, make):
    for filler in 0, 7, 255:
        assert convert.values(make(two_pixels(filler, filler)), **RAW).tolist() == OPAQUE
        assert convert.messages == ""
    assert convert.values(make(two_pixels(0, 9)), **RAW)[..., 3].tolist() == [[0, 9]]
    assert "taken as alpha" in convert.messages


def test_declared_alpha_is_kept(convert):
    assert convert.values(tga(two_pixels(0, 0), 32, 8), **RAW)[..., 3].tolist() == [[0, 0]]
    assert convert.messages == ""


def test_tga_of_16_bits(convert):
    body = struct.pack("<2H", 0xFC00, 0x0210)
    for depth, alpha_bits, second in (16, 1, 0), (16, 0, 255), (15, 0, 255):
        got = convert.values(tga(body, depth, alpha_bits), **RAW)
        assert got.tolist() == [[[255, 0, 0, 255], [0, 132, 132, second]]]
    assert convert.values(tga(bytes(4), 16, 1), **RAW)[..., 3].tolist() == [[255, 255]]
    assert "taken as opaque" in convert.messages


def test_tga_palette_from_any_index(convert):
    palette = bytes([60, 50, 40, 30, 20, 10])
    assert convert.values(tga(b"\6\5", 8, 0, 1, palette=palette, first=5), **RAW).tolist() == OPAQUE
    assert "not in its palette" in convert.refusal(tga(b"\4\5", 8, 0, 1, palette=palette, first=5))


def test_dds_headers_that_misstate_their_bits(convert):
    top = 0xFF000000
    for body, bits, masks, flags, want in [(b"\7", 8, (top, top, top, 0), 0x20000, [7, 7, 7, 255]),
                                           (b"\7\5", 16, (255, 255, 255, top), 0x20001, [7, 7, 7, 5]),
                                           (b"\7", 0, (0, 0, 0, 255), 2, [0, 0, 0, 7]),
                                           (b"\7", 0, (0, 0, 0, 0), 2, [0, 0, 0, 7])]:
        file = ff.dds(body, 1, 1, bits=bits, masks=masks, flags=flags)
        assert convert.values(file, **RAW).tolist() == [[want]]


@pytest.mark.parametrize("format, depth_number, colour_number", [("d16", 124, 70), ("d32f", 126, 100)])
def test_depth_in_ktx2(convert, rng, format, depth_number, colour_number):
    values = (rng.integers(0, 65536, (2, 4, 4)) / 65535).astype(np.float32)
    argument = {"shape": "?x?x?", "lanes": 1, "format": format}
    layers = convert.save(ff.npy(values), "out.ktx2", kind="array", **argument)
    assert ff.read_ktx2(layers)[0][:6] == (depth_number, 2 if format == "d16" else 4, 4, 4, 0, 2)
    descriptor = struct.unpack_from("<I", layers, 48)[0]
    # The model RGBSDA, unspecified primaries, a linear transfer; and the depth channel.
    assert tuple(layers[descriptor + 12:descriptor + 15]) == (1, 0, 1) and layers[descriptor + 31] & 15 == 14

    volume = convert.save(ff.npy(values), "out.ktx2", **argument)
    assert "no 3D depth" in convert.messages
    assert ff.read_ktx2(volume)[0][::4][:2] == (colour_number, 2)
    assert_allclose(convert.values(volume, **argument), values, atol=1e-7)
