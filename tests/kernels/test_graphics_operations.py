"""Matrices, bit fields, packing and Texel's subgroup operations, against NumPy and Python's integers."""
import numpy as np
import pytest

from harness import error, kernel, run

WAYS = {"device": [], "bare": ["--target", "vulkan1.0"], "reference": ["--device", "reference"]}
everywhere = pytest.mark.parametrize("flags", WAYS.values(), ids=WAYS)
DTYPES = {"i8": np.uint8, "i32": np.uint32, "i64": np.uint64, "f16": np.float16, "f32": np.float32}


def table(folder, inputs, result, rows, flags, attributes=""):
    """Row r holds each invocation's `%r` of `rows[r]`. `inputs` has a type and values by name."""
    count = len(next(iter(inputs.values()))[1])
    out = f"memref<{len(rows)}x{count}x{result}>"
    arguments = "".join(f"%{name}s: memref<{count}x{type}>, " for name, (type, _) in inputs.items())
    body = "".join(f"  %{name} = memref.load %{name}s[%id] : memref<{count}x{type}>\n"
                   for name, (type, _) in inputs.items())
    for number, row in enumerate(rows):
        body += (f"  {row.replace('%r', f'%r{number}').replace('%t', f'%t{number}')}\n"
                 f"  %row{number} = arith.constant {number} : index\n"
                 f"  memref.store %r{number}, %dst[%row{number}, %id] : {out}\n")
    file = kernel(folder,
                  f"func.func @k({arguments}%dst: {out}) attributes {{texel.grid = [{count}]{attributes}}}"
                  f" {{\n  %id = gpu.global_id x\n{body}  return\n}}")
    return run(folder, file, {f"{name}s": values for name, (_, values) in inputs.items()}, *flags)


@everywhere
@pytest.mark.parametrize("size", [2, 3, 4])
def test_matrices(tmp_path, size, flags):
    rng = np.random.default_rng(size)
    a, b = (rng.uniform(-1, 1, (2, 9, size, size)) + 3 * np.eye(size)).astype(np.float32)
    M, V = f"vector<{size}x{size}xf32>", f"vector<{size}xf32>"
    spread = f"\n  %r = vector.broadcast %t : {V} to {M}"
    row = f"%t0 = vector.extract %b[0] : {V} from {M}\n  "
    got = table(tmp_path, {"a": (M, a), "b": (M, b)}, M, [
        f"%r = texel.matmul %a, %b : {M}, {M}",
        f"%r = texel.inverse %a fastmath<contract> : {M}",
        f"%t = texel.determinant %a : {M}\n  %r = vector.broadcast %t : f32 to {M}",
        row + f"%t = texel.matmul %a, %t0 : {M}, {V}" + spread,
        row + f"%t = texel.matmul %t0, %a : {V}, {M}" + spread], flags)
    first = b[:, :1]
    want = [a @ b, np.linalg.inv(a), np.linalg.det(a)[:, None, None], first @ a.swapaxes(1, 2), first @ a]
    for result, expected in zip(got, want):
        np.testing.assert_allclose(result, np.broadcast_to(expected, a.shape), rtol=1e-5, atol=1e-6)


@everywhere
def test_a_product_of_any_shape(tmp_path, flags):
    a, b = np.arange(30, dtype=np.float32).reshape(2, 3, 5), np.arange(60, dtype=np.float32).reshape(2, 5, 6)
    got = table(tmp_path, {"a": ("vector<3x5xf32>", a), "b": ("vector<5x6xf32>", b)}, "vector<3x6xf32>",
                ["%r = texel.matmul %a, %b : vector<3x5xf32>, vector<5x6xf32>"], flags)
    assert (got[0] == a @ b).all()


@everywhere
@pytest.mark.parametrize("type", ["i8", "i32", "i64", "vector<2xi32>"])
def test_bit_fields(tmp_path, type, flags):
    dtype = np.dtype(DTYPES.get(type, np.uint32))
    width = 8 * dtype.itemsize
    places = [0, 1, 5, width - 1, width, width + 1, 2**32 - 1]
    offsets, counts = np.array([(offset, count) for offset in places for count in places], np.uint32).T
    shape = (2, len(offsets)) + (2,) * ("vector" in type)
    x, y = np.random.default_rng(1).integers(0, 2**64, shape, np.uint64).astype(dtype)
    got = table(tmp_path, {"x": (type, x), "y": (type, y), "o": ("i32", offsets), "c": ("i32", counts)}, type,
                [f"%r = texel.{text} : {type}" for text in (
                    "extract_bits %x, %o, %c", "extract_bits signed %x, %o, %c", "insert_bits %x, %y, %o, %c",
                    "reverse_bits %x")], [*flags, "--uniform", "cs"]).view(dtype)
    for at in np.ndindex(x.shape):
        offset = min(int(offsets[at[0]]), width)
        count = min(int(counts[at[0]]), width - offset)
        mask = (1 << count) - 1
        field = int(x[at]) >> offset & mask
        want = [field, (field - (2 * field & mask + 1)) % 2**width,
                int(x[at]) & ~(mask << offset) | (int(y[at]) & mask) << offset,
                int(f"{x[at]:0{width}b}"[::-1], 2)]
        assert [int(row[at]) for row in got] == want, (offset, count)


#: The lanes of each format, the dtype of their codes, and the code of 1.
PACKED = {"rgba8": (4, np.uint8, 255), "rgba8_snorm": (4, np.int8, 127), "rg16": (2, np.uint16, 65535),
          "rg16_snorm": (2, np.int16, 32767), "rg16f": (2, np.float16, None)}


@everywhere
@pytest.mark.parametrize("format", PACKED)
def test_packing(tmp_path, format, flags):
    lanes, dtype, one = PACKED[format]
    V = f"vector<{lanes}xf32>"
    values = np.random.default_rng(2).uniform(-1.2, 1.2, 400).astype(np.float32)
    values[:8] = [0, 1, -1, 0.5, np.inf, -np.inf, 70000, 3e-6]
    values = values.reshape(-1, lanes)
    with np.errstate(over="ignore"):
        low = -1 if "snorm" in format else 0
        codes = (np.rint(values.astype(float).clip(low, 1) * one) if one else values).astype(dtype)
    words = codes.view(np.uint32).ravel()
    packed = table(tmp_path, {"v": (V, values)}, "i32", [f"%r = texel.pack %v to {format} : {V}"], flags)
    assert (packed[0].view(np.uint32) == words).all()
    unpacked = table(tmp_path, {"w": ("i32", words)}, V, [f"%r = texel.unpack %w from {format} : {V}"], flags)
    np.testing.assert_allclose(unpacked[0], codes / (one or 1), rtol=2e-7)


def subgroups(folder, inputs, result, rows, flags):
    """The rows' results, each with a row for each subgroup."""
    size = table(folder, inputs, "i32",
                 ["%t = gpu.subgroup_size : index\n  %r = arith.index_cast %t : index to i32"],
                 flags, ", texel.workgroup = [64]")[0, 0]
    got = table(folder, inputs, result, rows, flags, ", texel.workgroup = [64]")
    return got.reshape(len(rows), -1, size, *got.shape[2:])


@everywhere
@pytest.mark.parametrize("type", DTYPES)
def test_scans_and_quads(tmp_path, type, flags):
    is_float = type[0] == "f"
    dtype = np.dtype(DTYPES[type] if is_float else np.dtype(DTYPES[type]).name[1:])
    rng = np.random.default_rng(3)
    x = (rng.integers(-9, 9, 128) if is_float else rng.integers(0, 2**64, 128, np.uint64)).astype(dtype)
    kinds = ({"add": (np.add, 0), "minnumf": (np.fmin, np.inf), "maximumf": (np.maximum, -np.inf)} if is_float
             else
             {"add": (np.add, 0), "minsi": (np.minimum, np.iinfo(dtype).max), "and": (np.bitwise_and, -1)})
    if is_float:
        x[[64, 70]] = np.nan
    rows = [f"%r = texel.subgroup_scan {kind} %x {form} : {type}" for kind in kinds
            for form in ("", "exclusive")]
    rows += [f"%r = texel.quad_swap {way} %x : {type}" for way in ("horizontal", "vertical", "diagonal")]
    got = subgroups(tmp_path, {"x": (type, x)}, type, rows, flags).view(dtype)
    x = x.reshape(got.shape[1:])
    want = []
    for function, identity in kinds.values():
        inclusive = function.accumulate(x, 1, dtype)
        want += [inclusive, np.insert(inclusive[:, :-1], 0, identity, 1)]
    want += [x[:, np.arange(x.shape[1]) ^ distance] for distance in (1, 2, 3)]
    np.testing.assert_array_equal(got, want)


@pytest.mark.parametrize("flags", [*WAYS.values(), ["--cap=-GroupNonUniformQuad"]], ids=[*WAYS, "no quads"])
def test_ballots_and_votes(tmp_path, flags):
    p = np.concatenate([np.random.default_rng(4).random(64) < 0.5, np.zeros(32, bool), np.ones(32, bool)])
    f = np.repeat(np.float32([0, 1, np.nan, 2]), 32)
    f[[3, 35]] = -f[[3, 35]]
    spread = "\n  %t1 = arith.extui %t : i1 to i32\n  %r = vector.broadcast %t1 : i32 to vector<4xi32>"
    got = subgroups(tmp_path, {"p": ("i1", p), "f": ("f32", f)}, "vector<4xi32>", [
        "%r = texel.subgroup_ballot %p", "%t = texel.subgroup_vote all %p : i1" + spread,
        "%t = texel.subgroup_vote any %p : i1" + spread, "%t = texel.subgroup_vote equal %f : f32" + spread,
        "%t = texel.subgroup_elect" + spread, "%t = texel.quad_swap diagonal %p : i1" + spread],
                    flags).view(np.uint32)
    size = got.shape[2]
    p, f = p.reshape(-1, size), f.reshape(-1, size)
    masks = np.packbits(np.pad(p, ((0, 0), (0, 128 - size))), 1, "little").view(np.uint32)
    assert (got[0] == masks[:, None]).all()
    want = [p.all(1)[:, None], p.any(1)[:, None], (f == f[:, :1]).all(1)[:, None], np.arange(size) == 0,
            p[:, np.arange(size) ^ 3]]
    for result, expected in zip(got[1:, ..., 0], want):
        assert (result == expected).all()


@pytest.mark.parametrize("flags", [[], ["--device", "reference"]], ids=str)
def test_only_active_lanes_count(tmp_path, flags):
    p = np.random.default_rng(6).random(64) < 0.5
    got = subgroups(tmp_path, {"p": ("i1", p)}, "i32", ["""%t1 = arith.constant 1 : i32
  %r = scf.if %p -> i32 {
    %t2 = texel.subgroup_scan add %t1 : i32
    scf.yield %t2 : i32
  } else {
    scf.yield %t1 : i32
  }"""], flags)[0]
    p = p.reshape(got.shape)
    assert (got == np.where(p, p.cumsum(1), 1)).all()


@pytest.mark.parametrize("line, said", [
    ("texel.matmul %m, %m : vector<3x4xf32>, vector<3x4xf32>", "a column for each row"),
    ("texel.inverse %m : vector<3x4xf32>", "2x2, 3x3 or 4x4"),
    ("texel.pack %f to rgba16f : f32", "a format of 32 bits"),
    ("texel.pack %f to rg16f : f32", "vector<2xf32>"),
    ("texel.subgroup_scan xor %f : f32", "use one of add, mul, minnumf"),
    ("texel.subgroup_vote all %f : f32", "needs an i1"),
    ("texel.quad_swap up %f : f32", "horizontal, vertical, diagonal")])
def test_misuse(tmp_path, line, said):
    file = kernel(tmp_path, f"func.func @k(%m: vector<3x4xf32>, %f: f32) {{\n  %r = {line}\n  return\n}}")
    message = error("compile", file)
    assert said in message and "kernel.mlir:2:" in message
