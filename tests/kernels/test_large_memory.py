"""Constant tables and allocations, up to their limits."""
import re

import numpy as np
import pytest

from harness import error, input_flags, kernel, run, texel

MOST_ELEMENTS = 65_000
DTYPES = {"i1": np.bool_, "i8": np.int8, "i16": np.int16, "i32": np.int32, "i64": np.int64, "index": np.int32,
          "f16": np.float16, "f32": np.float32, "f64": np.float64}
CONSTANTS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(2))


def values_of(element, *shape, seed=0):
    rng, dtype = np.random.default_rng(seed), DTYPES[element]
    if element.startswith("f"):
        return rng.normal(size=shape).astype(dtype)
    if element == "i1":
        return rng.random(shape) < 0.5
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)


def literal(element, values):
    if element in ("i1", "index"):
        return f"dense<{str(values.tolist()).lower()}>"
    return f'dense<"0x{values.tobytes().hex()}">'


def lookups(tables, tensors=False, unused=0):
    """`dst<N>` is table N at the indices `at`. The kernel also reads `unused` more buffers."""
    arguments = [f"%dst{n}: memref<?x{element}>" for n, (element, _) in enumerate(tables)]
    arguments += [f"%more{n}: memref<1xi32>" for n in range(unused)]
    top, body = [], ["%x = gpu.global_id x", "%word0 = memref.load %at[%x] : memref<?xi32>", CONSTANTS]
    for n in range(unused):
        body += [f"%zero{n} = memref.load %more{n}[%c0] : memref<1xi32>",
                 f"%word{n + 1} = arith.addi %word{n}, %zero{n} : i32"]
    body.append(f"%i = arith.index_cast %word{unused} : i32 to index")
    for n, (element, values) in enumerate(tables):
        shape = f"<{len(values)}x{element}>"
        if tensors:
            body += [f"%t{n} = arith.constant {literal(element, values)} : tensor{shape}",
                     f"%v{n} = tensor.extract %t{n}[%i] : tensor{shape}"]
        else:
            top.append(f'memref.global "private" constant @t{n} : memref{shape} = {literal(element, values)}')
            body += [f"%t{n} = memref.get_global @t{n} : memref{shape}",
                     f"%v{n} = memref.load %t{n}[%i] : memref{shape}"]
        body.append(f"memref.store %v{n}, %dst{n}[%x] : memref<?x{element}>")
    top.append(f"func.func @k(%at: memref<?xi32>, {', '.join(arguments)}) {{")
    return "\n".join([*top, *body, "return }"])


def check_lookups(folder, tables, *flags, **options):
    longest = max(len(values) for _, values in tables)
    at = np.append([-1, 0, longest - 1, longest], np.random.default_rng(1).integers(0, longest, 60))
    outputs = [f"--out=dst{n}={folder}/{n}.npy" for n in range(1, len(tables))]
    source = kernel(folder, lookups(tables, **options))
    first = run(folder, source, {"at": at.astype(np.int32)}, *outputs, *flags, out="dst0")
    for n, (_, values) in enumerate(tables):
        expected = np.where((at >= 0) & (at < len(values)), values[at % len(values)], values.dtype.type(0))
        got = np.load(folder / f"{n}.npy") if n else first
        np.testing.assert_array_equal(got.view(values.dtype), expected)


@pytest.mark.parametrize("tensors, target", [(False, "device"), (True, "vulkan1.0")])
@pytest.mark.parametrize("element", DTYPES)
def test_the_largest_table_is_read(tmp_path, element, tensors, target):
    tables = [(element, values_of(element, MOST_ELEMENTS))]
    check_lookups(tmp_path, tables, "--target", target, "--cap=+Float64", tensors=tensors)


def test_tables_of_any_sizes_share_a_run_on_a_target_with_no_buffer_to_spare(tmp_path):
    tables = [("i8", values_of("i8", 4999)), ("i64", values_of("i64", 5001)), ("i16", values_of("i16", 7))]
    check_lookups(tmp_path, tables, "--target", "vulkan1.0")


@pytest.mark.parametrize("buffers", [31, 32])
def test_a_table_is_read_where_the_device_has_few_buffers_to_spare(tmp_path, buffers):
    """Debian's lavapipe binds 32."""
    zeros = input_flags(tmp_path, {f"more{n}": np.zeros(1, np.int32) for n in range(buffers - 2)})
    check_lookups(tmp_path, [("i16", values_of("i16", 5000))], *zeros, unused=buffers - 2)


@pytest.mark.parametrize("flags", ["--emit spirv", "--emit glsl --opt size", "--emit hlsl", "--emit msl"])
def test_the_largest_table_compiles(tmp_path, flags):
    source = kernel(tmp_path, lookups([("i32", values_of("i32", MOST_ELEMENTS))]))
    texel("compile", source, *flags.split(), "-o", tmp_path / "shader")
    assert (tmp_path / "shader").stat().st_size > 4 * MOST_ELEMENTS


def test_the_largest_table_of_emulated_i64_fits_an_instruction(tmp_path):
    values = values_of("i64", MOST_ELEMENTS)
    source = kernel(tmp_path, lookups([("i64", values)]))
    text = texel("compile", source, "--target", "vulkan1.0", "--emit", "glsl").stdout
    pairs = np.array(re.findall(r"uvec2\((\d+)u, (\d+)u\)", text), np.uint32)
    np.testing.assert_array_equal(pairs.view(np.int64).ravel(), values)


def test_a_table_takes_no_binding_outside_a_run(tmp_path):
    source = kernel(tmp_path, lookups([("f32", values_of("f32", 5000))]))
    assert texel("compile", source).stdout.count(" Binding ") == 2


def copying(element, size):
    """Each invocation copies `src` to an allocation from a place of its own on, and reads one back."""
    array = f"memref<{size}x{element}>"
    return f"""func.func @k(%src: {array}, %dst: memref<?x?x{element}>) {{
      {CONSTANTS}
      %x = gpu.global_id x
      %y = gpu.global_id y
      %own = memref.alloca() : {array}
      %size = arith.constant {size} : index
      %count = arith.constant 40 : index
      %first = arith.subi %size, %count : index
      scf.for %i = %first to %size step %c1 {{
        %from = arith.subi %i, %x : index
        %v = memref.load %src[%from] : {array}
        memref.store %v, %own[%i] : {array} }}
      %at = arith.addi %first, %y : index
      %kept = memref.load %own[%at] : {array}
      memref.store %kept, %dst[%y, %x] : memref<?x?x{element}>
      return }}"""


@pytest.mark.parametrize("target", ["device", "vulkan1.0"])
@pytest.mark.parametrize("scalar, lanes",
                         [("f32", 1), ("i8", 1), ("i1", 1), ("i64", 1), ("f16", 3), ("f32", 3)])
def test_each_invocation_has_the_largest_allocation_to_itself(tmp_path, scalar, lanes, target):
    size = 256 * 1024 // (lanes * np.dtype(DTYPES[scalar]).itemsize)
    values = values_of(scalar, size, lanes).squeeze()
    source = kernel(tmp_path, copying(scalar if lanes == 1 else f"vector<{lanes}x{scalar}>", size))
    got = run(tmp_path, source, {"src": values}, "--size", "dst=50x40", "--target", target)
    y, x = np.indices((40, 50))
    np.testing.assert_array_equal(got.view(values.dtype), values[size - 40 + y - x])


def test_an_allocation_is_filled_whole(tmp_path):
    source = kernel(tmp_path, """!A = memref<65536xi32>
      func.func @k(%src: !A, %at: memref<3xindex>, %dst: memref<3xi32>) {
        %x = gpu.global_id x
        %own = memref.alloca() : !A
        memref.copy %src, %own : !A to !A
        %i = memref.load %at[%x] : memref<3xindex>
        %v = memref.load %own[%i] : !A
        memref.store %v, %dst[%x] : memref<3xi32>
        return }""")
    values, at = values_of("i32", 65536), np.array([0, 40_000, 65_535], np.int32)
    np.testing.assert_array_equal(run(tmp_path, source, {"src": values, "at": at}), values[at])


def test_what_is_past_a_limit_is_refused_with_its_cause(tmp_path):
    table = kernel(tmp_path, lookups([("i8", values_of("i8", MOST_ELEMENTS + 1))]))
    assert f"more than {MOST_ELEMENTS} elements" in error("run", table)
    assert "more than 256 KiB" in error("run", kernel(tmp_path, copying("f32", 65_537)))
