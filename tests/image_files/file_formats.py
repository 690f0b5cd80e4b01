"""Small writers and readers of picture files, made from the formats' specifications."""
import io
import struct
import subprocess
import zlib

import numpy as np

ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
EXR_TYPES = ["<u4", "<f2", "<f4"]


def npy(array, version=(1, 0)):
    out = io.BytesIO()
    np.lib.format.write_array(out, array, version)
    return out.getvalue()


def pillow(picture, kind, **options):
    out = io.BytesIO()
    picture.save(out, kind, **options)
    return out.getvalue()


def png_chunk(name, body):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def png(width, height, depth, colour, rows):
    header = struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, 0)
    return (b"\x89PNG\r\n\x1a\n" + png_chunk(b"IHDR", header) + png_chunk(b"IDAT", zlib.compress(rows))
            + png_chunk(b"IEND", b""))


def unfilter(kind, row, above, step):
    for i in range(len(row)):
        a, b, c = (row[i - step], above[i], above[i - step]) if i >= step else (0, above[i], 0)
        paeth = min((a, b, c), key=lambda near: abs(a + b - c - near))
        row[i] = (row[i] + (0, a, b, (a + b) // 2, paeth)[kind]) % 256
    return row


def read_png(data):
    """RGBA from 0 to 1, and the bit depth."""
    chunks, at = {}, 8
    while at < len(data):
        size, name = struct.unpack_from(">I4s", data, at)
        chunks[name] = chunks.get(name, b"") + data[at + 8:at + 8 + size]
        at += 12 + size
    width, height, depth, colour, _, _, interlaced = struct.unpack(">IIBBBBB", chunks[b"IHDR"])
    channels = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[colour]
    stream = io.BytesIO(zlib.decompress(chunks[b"IDAT"]))
    samples = np.zeros((height, width, channels), int)
    for x, y, dx, dy in ADAM7 if interlaced else [(0, 0, 1, 1)]:
        part = samples[y::dy, x::dx]
        above = bytearray((part.shape[1] * channels * depth + 7) // 8)
        for row in part if part.size else []:
            kind = stream.read(1)[0]
            above = unfilter(kind, bytearray(stream.read(len(above))), above, max(channels * depth // 8, 1))
            bits = np.unpackbits(np.array(above))[:row.size * depth].reshape(-1, depth)
            row[:] = (bits @ (1 << np.arange(depth)[::-1])).reshape(row.shape)
    key = chunks.get(b"tRNS", b"")
    if colour == 3:
        palette = np.frombuffer(chunks[b"PLTE"], np.uint8).reshape(-1, 3)
        alpha = np.frombuffer(key.ljust(len(palette), b"\xff"), np.uint8)
        return np.column_stack([palette, alpha])[samples[..., 0]] / 255, depth
    rgba = np.ones((height, width, 4))
    rgba[..., :3] = samples[..., :3 if channels > 2 else 1] / (2**depth - 1)
    if channels in (2, 4):
        rgba[..., 3] = samples[..., -1] / (2**depth - 1)
    if key:
        rgba[..., 3] = (samples != np.frombuffer(key, ">u2")).any(-1)
    return rgba, depth


def exr(channels, origin=(0, 0), size=None):
    """Uncompressed scan lines."""
    def attribute(name, kind, body):
        return f"{name}\0{kind}\0".encode() + struct.pack("<i", len(body)) + body

    names = sorted(channels)
    height, width = size or channels[names[0]].shape
    listed = b"".join(n.encode() + struct.pack("<xiiii", EXR_TYPES.index(channels[n].dtype.str), 0, 1, 1)
                      for n in names)
    window = struct.pack("<4i", *origin, origin[0] + width - 1, origin[1] + height - 1)
    head = (b"v/1\x01\2\0\0\0" + attribute("channels", "chlist", listed + b"\0")
            + attribute("compression", "compression", b"\0") + attribute("dataWindow", "box2i", window)
            + attribute("displayWindow", "box2i", bytes(16)) + attribute("lineOrder", "lineOrder", b"\0")
            + attribute("pixelAspectRatio", "float", struct.pack("<f", 1))
            + attribute("screenWindowCenter", "v2f", bytes(8))
            + attribute("screenWindowWidth", "float", struct.pack("<f", 1)) + b"\0")
    rows = [b"".join(channels[n][y].tobytes() for n in names) for y in range(len(channels[names[0]]))]
    offsets = [len(head) + 8 * len(rows) + y * (8 + len(row)) for y, row in enumerate(rows)]
    return (head + struct.pack(f"<{len(rows)}Q", *offsets)
            + b"".join(struct.pack("<ii", origin[1] + y, len(row)) + row for y, row in enumerate(rows)))


def read_exr(data):
    """The channels of ZIP scan lines, or of PXR24 ones with a single half channel."""
    attributes, at = {}, 8
    while data[at]:
        name, kind, _ = data[at:at + 128].split(b"\0", 2)
        at += len(name) + len(kind) + 6
        size, = struct.unpack_from("<i", data, at - 4)
        attributes[name], at = data[at:at + size], at + size
    fields, listed = [], attributes[b"channels"]
    left, top, right, bottom = struct.unpack("<4i", attributes[b"dataWindow"])
    while listed[0]:
        name, listed = listed.split(b"\0", 1)
        fields.append((name.decode(), EXR_TYPES[listed[0]], (right - left + 1,)))
        listed = listed[16:]
    line, pixels = np.dtype(fields), b""
    for y in range(0, bottom - top + 1, 16):
        offset, = struct.unpack_from("<Q", data, at + 1 + y // 2)
        block = data[offset + 8:offset + 8 + struct.unpack_from("<i", data, offset + 4)[0]]
        if len(block) < line.itemsize * min(16, bottom - top + 1 - y):
            codes = np.frombuffer(zlib.decompress(block), np.uint8).astype(int)
            if attributes[b"compression"] == b"\5":
                planes = codes.reshape(-1, 2, right - left + 1)
                block = np.cumsum(planes[:, 0] * 256 + planes[:, 1], 1).astype("<u2").tobytes()
            else:
                block = (np.cumsum(codes - 128) + 128).astype(np.uint8).reshape(2, -1).T.tobytes()
        pixels += block
    return {name: np.frombuffer(pixels, line)[name] for name in line.names}


def radiance(rgbe, axes="-Y {} +X {}", runs=False):
    head = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n{axes.format(*rgbe.shape)}\n".encode()
    if not runs:
        return head + rgbe.tobytes()
    width = rgbe.shape[1]
    return head + b"".join(
        bytes([2, 2, 0, width]) + b"".join(
            bytes([128 + width, plane[0]] if len(set(plane)) == 1 else [width, *plane]) for plane in row.T)
        for row in rgbe)


def rgbe_values(rgbe):
    rgb = np.where(rgbe[..., 3:] == 0, 0, rgbe[..., :3] * 2.0**(rgbe[..., 3:].astype(int) - 136))
    return np.dstack([rgb, np.ones(rgbe.shape[:2])])


def read_radiance(data):
    size, body = data.split(b"\n\n", 1)[1].split(b"\n", 1)
    height, width = map(int, size.split()[1::2])
    if body[:2] != b"\2\2":
        return rgbe_values(np.frombuffer(body, np.uint8).reshape(height, width, 4))
    stream, planes = io.BytesIO(body), bytearray()
    for y in range(height):
        stream.read(4)
        while len(planes) < (y + 1) * 4 * width:
            count = stream.read(1)[0]
            planes += stream.read(1) * (count - 128) if count > 128 else stream.read(count)
    return rgbe_values(np.array(planes).reshape(height, 4, width).transpose(0, 2, 1))


def zstd(data):
    """A frame of one raw block, unless the zstd program is there to make a real one."""
    try:
        return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout
    except FileNotFoundError:
        return b"\x28\xb5\x2f\xfd\0\x58" + (len(data) * 8 + 1).to_bytes(3, "little") + data


def ktx2(vk_format, levels, width, height, depth=0, layers=0, faces=1, scheme=0):
    packed = [{0: bytes, 2: zstd, 3: zlib.compress}[scheme](level) for level in levels]
    head = b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<9I32x", vk_format, 1, width, height, depth, layers,
                                                     faces, len(levels), scheme)
    for i, level in enumerate(levels):
        offset = 80 + 24 * len(levels) + sum(map(len, packed[i + 1:]))
        head += struct.pack("<3Q", offset, len(packed[i]), len(level))
    return head + b"".join(reversed(packed))


def read_ktx2(data):
    """The header's nine words, and each level's bytes."""
    header = struct.unpack_from("<9I", data, 12)
    places = [struct.unpack_from("<2Q", data, 80 + 24 * i) for i in range(header[7])]
    return header, [data[offset:offset + size] for offset, size in places]


def ktx2_levels(path, dtype):
    return [np.frombuffer(level, dtype) for level in read_ktx2(path.read_bytes())[1]]


def dds(body, width, height, levels=1, depth=0, dxgi=None, layers=1, cube=False, code=b"", bits=0,
        masks=(0, 0, 0, 0), flags=4):
    caps2 = 0xFE00 if cube else 0x200000 if depth else 0
    head = b"DDS " + struct.pack("<7I44x2I4s7I12x", 124, 0x21007, height, width, 0, depth, levels, 32, flags,
                                 b"DX10" if dxgi else code, bits, *masks, 0x1000, caps2)
    return head + (struct.pack("<5I", dxgi, 4 if depth else 3, 4 * cube, layers, 0) if dxgi else b"") + body
