"""Every public picture loads to what an independent decoder gives, or what its source states."""
import io

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps

import file_formats as ff


def rgba(picture):
    return np.asarray(picture.convert("RGBA")) / 255


def blocks_by_pillow(code, body, size):
    return rgba(Image.open(io.BytesIO(ff.dds(body, size, size, code=code))))


def test_png(convert, data):
    paths = sorted(data.glob("png/*.png"))
    assert paths
    for path in paths:
        assert_allclose(convert.values(path), ff.read_png(path.read_bytes())[0], atol=1e-7, err_msg=path.name)


def test_jpeg(convert, data):
    paths = sorted(data.glob("jpeg/*.jpg"))
    assert paths
    for path in paths:
        # Pillow 9 turns CMYK into RGB in a cruder way than later versions.
        picture = ImageOps.exif_transpose(Image.open(path))
        want = rgba(picture)
        if picture.mode == "CMYK":
            light = 1 - np.asarray(picture) / 255
            want[..., :3] = np.rint(light[..., :3] * light[..., 3:] * 255) / 255
        assert np.abs(convert.values(path) - want).max() < 1e-7, path.name


def test_exr(convert, data):
    for name in "rgb16f", "rgb16f-tiled", "rgb16f-custom-windows":
        assert convert.values(data / f"exr/{name}.exr").tolist() == [[[6, 7, 8, 1]], [[3, 4, 5, 1]],
                                                                     [[0, 1, 2, 1]]]
    for name, order in ("rgba32f", "RGBA"), ("GrayRampsHorizontal", "YYY"):
        path = data / f"exr/{name}.exr"
        channels = ff.read_exr(path.read_bytes())
        assert_array_equal(convert.values(path, lanes=len(order)), np.dstack([channels[c] for c in order]))


def test_radiance(convert, data):
    for name in "rgb", "venice":
        path = data / f"hdr/{name}.hdr"
        assert_array_equal(convert.values(path), ff.read_radiance(path.read_bytes()))


def test_ktx2(convert, data):
    for name, channels, shape, kind in (("2d-rgba", 4, "3x4", "plain"), ("cubemap", 3, "6x2x2", "cube"),
                                        ("2d-mipmaps-and-layers", 3, "3x3x4", "array")):
        path = data / f"ktx2/{name}.ktx2"
        _, want = ff.read_ktx2(path.read_bytes())
        _, got = ff.read_ktx2(convert.save(path, "out.ktx2", shape=shape, kind=kind, format="rgba8"))
        assert "tagged sRGB" in convert.messages
        assert [np.frombuffer(v, np.uint8).reshape(-1, 4)[:, :channels].tobytes() for v in got] == want
    path = data / "ktx2/2d-compressed-bc3.ktx2"
    want = blocks_by_pillow(b"DXT5", ff.read_ktx2(path.read_bytes())[1][0], 8)
    assert_allclose(convert.values(path), want, atol=1.01 / 255)


def test_dds(convert, data):
    def levels(name, **argument):
        return ff.read_ktx2(convert.save(data / f"dds/{name}.dds", "out.ktx2", **argument))[1]

    assert_allclose(convert.values(data / "dds/dxt10-bc7.dds"), rgba(Image.open(data / "dds/dxt10-bc7.dds")),
                    atol=1e-7)
    stored = np.frombuffer((data / "dds/bgr8unorm-mips.dds").read_bytes()[128:], np.uint8).reshape(-1, 3)
    got = np.frombuffer(b"".join(levels("bgr8unorm-mips", format="rgba8")), np.uint8).reshape(-1, 4)
    assert_array_equal(got, np.column_stack([stored[:, ::-1], [255] * 7]))
    stored = (data / "dds/dxt10-rgba8unorm-array.dds").read_bytes()[148:]
    assert levels("dxt10-rgba8unorm-array", shape="3x5x5", kind="array", format="rgba8") == [stored]

    stored = (data / "dds/dxt1-cube-mips.dds").read_bytes()[128:]
    got = levels("dxt1-cube-mips", shape="?x?x?", kind="cube")
    assert len(got) == 3
    for level, size, start in zip(got, (5, 2, 1), (0, 32, 40)):
        want = [blocks_by_pillow(b"DXT1", stored[48 * face + start:], size) for face in range(6)]
        assert_allclose(np.frombuffer(level, "<f4").reshape(6, size, size, 4), want, atol=1.01 / 255)
