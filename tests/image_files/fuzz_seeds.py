"""Valid files for tests/fuzz/run.py to start from."""
import json
import struct

import numpy as np
from PIL import Image

import file_formats as ff


def seeds(root):
    pixels = np.random.default_rng(1).integers(0, 256, (8, 8, 4), np.uint8)
    body, picture = pixels.tobytes(), Image.fromarray(pixels[..., :3])
    exif = Image.Exif()
    exif[0x112] = 6
    block = {"extensions": {"VK_KHR_8bit_storage": 1}, "features": {"S": {"shaderInt8": True}}, "formats": {
        "VK_FORMAT_R8_UNORM": {"S": {"optimalTilingFeatures": ["VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT"]}}}}
    family = {"capabilities": {"x": block, "y": block}, "profiles": {
        "a": {"api-version": "1.4.0", "profiles": ["b"], "capabilities": [["x", "y"]]},
        "b": {"api-version": "1.0.0", "capabilities": ["x"]}}}
    return {
        "npy": [ff.npy(pixels[:2].astype(dtype, order), (version, 0))
                for dtype in ("u1", ">f4", "b1", "<i8") for order in "CF" for version in (1, 2, 3)],
        "ktx2": [ff.ktx2(37, [body, body[:64]], 8, 8, scheme=scheme) for scheme in (0, 2, 3)]
        + [ff.ktx2(23, [body[:72]], 2, 2, faces=6), ff.ktx2(37, [body], 4, 4, 4)]
        + [ff.ktx2(37, [body], 8, 0, 0, 8)]
        + [ff.ktx2(number, [body[:64]], 8, 8) for number in (137, 143, 144, 145)],
        "dds": [ff.dds(body, 8, 8, levels=3, dxgi=number) for number in (71, 77, 84, 95, 96, 98)]
        + [ff.dds(body, 4, 4, depth=4, dxgi=87), ff.dds(body, 4, 4, 3, cube=True, code=b"DXT1"),
           ff.dds(body, 4, 4, bits=16, masks=(0xF800, 0x7E0, 0x1F, 0), flags=0x40)],
        "radiance": [ff.radiance(pixels), ff.radiance(pixels, runs=True), ff.radiance(pixels, "+X {} +Y {}")],
        "profiles": [(root / "assets/profiles/builtin.json").read_bytes(), json.dumps(family).encode()],
        "bmp-tga": [ff.pillow(picture.convert(mode), kind, rle=rle)
                    for mode in ("L", "P", "RGB", "RGBA")
                    for kind, rle in (("BMP", 0), ("TGA", 0), ("TGA", 1))]
        + [struct.pack("<2s8xIIiiHHI20x8B", b"BM", 62, 40, 3, 2, 1, depth, compression, *range(8))
           + bytes([2, 1, 0, 0, 0, 2, 1, 0, 0, 3, 1, 0, 1, 0, 0, 1])
           for depth, compression in ((8, 1), (4, 2))],
        "exif": [exif.tobytes()],
    }
