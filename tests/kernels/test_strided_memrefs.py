"""Memrefs as upstream's lowering leaves them, and globals that change, against numpy."""
import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

from harness import error, kernel, run, texel

EVERYWHERE = pytest.mark.parametrize("flags", [(), ("--target", "vulkan1.0"), ("--device", "reference")],
                                     ids=["device", "vulkan1.0", "reference"])
START = "%x = gpu.global_id x\n%y = gpu.global_id y\n" + "".join(
    f"%c{n} = arith.constant {n} : index\n" for n in range(9))
GRID = np.arange(1, 25, dtype=np.int32).reshape(4, 6)
ANY = "memref<?x?xi32, strided<[?, ?], offset: ?>>"
WINDOW = f"%w = memref.subview %a[%c1, %c2] [%c3, %c2] [%c1, %c2] : memref<?x?xi32> to {ANY}\n"


def strided(offset, shape, strides):
    """Zero where it leaves GRID."""
    memory = np.pad(GRID.ravel(), 100)
    return as_strided(memory[100 + offset:], shape, [4 * stride for stride in strides])


VIEWS = {
    "overlapping rows": (
        "%v = memref.reinterpret_cast %a to offset: [%c3], sizes: [%c3, %c4], strides: [%c2, %c1]"
        f" : memref<?x?xi32> to {ANY}", ANY, strided(3, (3, 4), (2, 1))),
    "off both ends": (
        "%back = arith.constant -7 : index\n%v = memref.reinterpret_cast %a to offset: [%c8],"
        f" sizes: [%c4, %c4], strides: [%back, %c7] : memref<?x?xi32> to {ANY}",
        ANY, strided(8, (4, 4), (-7, 7))),
    "counted from the base": (
        f"{WINDOW}%v = memref.reinterpret_cast %w to offset: [0], sizes: [2, 5], strides: [5, 1]"
        f" : {ANY} to memref<2x5xi32>", "memref<2x5xi32>", strided(0, (2, 5), (5, 1))),
    "transposed by its metadata": (
        f"""{WINDOW}%base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %w : {ANY}
            -> memref<i32>, index, index, index, index, index
        %v = memref.reinterpret_cast %base to offset: [%offset], sizes: [%sizes#1, %sizes#0],
            strides: [%strides#1, %strides#0] : memref<i32> to {ANY}""", ANY, GRID[1:, 2::2].T),
    "metadata of a choice": (
        f"""{WINDOW}%whole = memref.cast %a : memref<?x?xi32> to {ANY}
        %always = arith.cmpi sge, %x, %c0 : index
        %chosen = arith.select %always, %w, %whole : {ANY}
        %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %chosen : {ANY}
            -> memref<i32>, index, index, index, index, index
        %v = memref.reinterpret_cast %base to offset: [%offset], sizes: [%sizes#0, %sizes#1],
            strides: [%strides#0, %strides#1] : memref<i32> to {ANY}""", ANY, GRID[1:, 2::2]),
    "reshaped by a memref": (
        """%shape = memref.alloca() : memref<2xindex>
        memref.store %c3, %shape[%c0] : memref<2xindex>
        memref.store %c8, %shape[%c1] : memref<2xindex>
        %v = memref.reshape %a(%shape) : (memref<?x?xi32>, memref<2xindex>) -> memref<?x?xi32>
        memref.store %c0, %shape[%c1] : memref<2xindex>""", "memref<?x?xi32>", GRID.reshape(3, 8)),
}


@EVERYWHERE
@pytest.mark.parametrize("name", VIEWS)
def test_a_view_has_its_own_range_and_its_bases(tmp_path, name, flags):
    view, view_type, expected = VIEWS[name]
    source = kernel(tmp_path, f"""func.func @k(%a: memref<?x?xi32>, %dst: memref<5x9xi32>) {{ {START} {view}
        %n = memref.load %v[%y, %x] : {view_type}
        memref.store %n, %dst[%y, %x] : memref<5x9xi32>
        return }}""")
    room = [(0, whole - size) for whole, size in zip((5, 9), expected.shape)]
    np.testing.assert_array_equal(run(tmp_path, source, {"a": GRID}, *flags), np.pad(expected, room))


@EVERYWHERE
def test_a_copy_goes_between_strided_views(tmp_path, flags):
    column = "memref<3x2xi32, strided<[1, 9], offset: 2>>"
    source = kernel(tmp_path, f"""func.func @k(%a: memref<?x?xi32>, %dst: memref<3x6xi32>)
        attributes {{texel.grid = [1]}} {{ {START} {WINDOW}
        %to = memref.reinterpret_cast %dst to offset: [2], sizes: [3, 2], strides: [1, 9]
            : memref<3x6xi32> to {column}
        memref.copy %w, %to : {ANY} to {column}
        return }}""")
    expected = np.zeros(18, np.int32)
    as_strided(expected[2:], (3, 2), (4, 36))[:] = GRID[1:, 2::2]
    np.testing.assert_array_equal(run(tmp_path, source, {"a": GRID}, *flags).ravel(), expected)


def test_rows_that_overlap_are_not_written_in_parallel(tmp_path):
    rows = "memref<64x64xi32, strided<[1, 1]>>"
    source = kernel(tmp_path, f"""func.func @k(%dst: memref<127xi32>) {{
        %v = memref.reinterpret_cast %dst to offset: [0], sizes: [64, 64], strides: [1, 1]
            : memref<127xi32> to {rows}
        %one = arith.constant 1 : i32
        affine.for %i = 0 to 64 {{ affine.for %j = 0 to 64 {{
          %old = affine.load %v[%i, %j] : {rows}
          %new = arith.addi %old, %one : i32
          affine.store %new, %v[%i, %j] : {rows} }} }}
        return }}""")
    np.testing.assert_array_equal(run(tmp_path, source, {}), np.convolve(np.ones(64), np.ones(64)))


@EVERYWHERE
@pytest.mark.parametrize("element, dtype, lanes", [
    ("f32", "f4", ()), ("i16", "i2", ()), ("i64", "i8", ()), ("vector<2xi32>", "i4", (2,)),
    ("vector<2x3xi16>", "i2", (2, 3))])
def test_bytes_are_viewed_as_elements(tmp_path, element, dtype, lanes, flags):
    values = (np.arange(3 * np.prod(lanes, dtype=int)) * -1001 - 7).astype(dtype).reshape(3, *lanes)
    source = kernel(tmp_path, f"""func.func @k(%a: memref<?xi8>, %seen: memref<4x{element}>,
        %dst: memref<64xi8>) {{ {START}
        %from = memref.view %a[%c8][%c3] : memref<?xi8> to memref<?x{element}>
        %to = memref.view %dst[%c4][] : memref<64xi8> to memref<2x{element}>
        %v = memref.load %from[%x] : memref<?x{element}>
        memref.store %v, %seen[%x] : memref<4x{element}>
        memref.store %v, %to[%x] : memref<2x{element}>
        return }}""")
    inputs = {"a": np.frombuffer(b"12345678" + values.tobytes() + b"9" * 16, np.int8)}
    seen, written = (run(tmp_path, source, inputs, *flags, out=name) for name in ("seen", "dst"))
    np.testing.assert_array_equal(seen, [*values, np.zeros(lanes)])
    assert written.tobytes() == (bytes(4) + values[:2].tobytes()).ljust(64, b"\0")


@EVERYWHERE
def test_a_pool_of_one_type_is_no_bytes(tmp_path, flags):
    source = kernel(tmp_path, f"""func.func @k(%dst: memref<4xi32>) attributes {{texel.workgroup = [4]}} {{
        {START} %pool = memref.alloc() : memref<24xi8, 3>
        %low = memref.view %pool[%c0][] : memref<24xi8, 3> to memref<4xi32, 3>
        %high = memref.view %pool[%c8][%c4] : memref<24xi8, 3> to memref<?xi32, 3>
        %n = arith.index_cast %x : index to i32
        memref.store %n, %low[%x] : memref<4xi32, 3>
        gpu.barrier
        %old = memref.atomic_rmw addi %n, %high[%c1] : (i32, memref<?xi32, 3>) -> i32
        gpu.barrier
        %v = memref.load %low[%x] : memref<4xi32, 3>
        memref.store %v, %dst[%x] : memref<4xi32>
        return }}""")
    assert run(tmp_path, source, {}, *flags).tolist() == [0, 1, 2, 3 + 6]


@EVERYWHERE
def test_launches_share_a_global(tmp_path, flags):
    source = kernel(tmp_path, """memref.global "private" @state : memref<4xi32> = dense<[1, 2, 3, 4]>
        func.func private @state_of() -> memref<4xi32> {
          %g = memref.get_global @state : memref<4xi32>
          return %g : memref<4xi32> }
        func.func private @square(%dst: memref<4xi32>) {
          %x = gpu.global_id x
          %g = func.call @state_of() : () -> memref<4xi32>
          %old = memref.load %g[%x] : memref<4xi32>
          %new = arith.muli %old, %old : i32
          memref.store %new, %g[%x] : memref<4xi32>
          memref.store %new, %dst[%x] : memref<4xi32>
          return }
        func.func @twice(%dst: memref<4xi32>) attributes {texel.pipeline} {
          func.call @square(%dst) : (memref<4xi32>) -> ()
          func.call @square(%dst) : (memref<4xi32>) -> ()
          return }""")
    assert run(tmp_path, source, {}, *flags).tolist() == [1, 16, 81, 256]


@EVERYWHERE
def test_a_kernel_counts_in_a_global(tmp_path, flags):
    source = kernel(tmp_path, """memref.global "private" @next : memref<i32> = dense<100>
        func.func @k(%dst: memref<70xi32>) {
          %x = gpu.global_id x
          %g = memref.get_global @next : memref<i32>
          %one = arith.constant 1 : i32
          %ticket = memref.atomic_rmw addi %one, %g[] : (i32, memref<i32>) -> i32
          memref.store %ticket, %dst[%x] : memref<70xi32>
          return }""")
    assert sorted(run(tmp_path, source, {}, *flags)) == list(range(100, 170))


@EVERYWHERE
def test_a_global_may_be_workgroup_memory(tmp_path, flags):
    source = kernel(tmp_path, f"""memref.global "private" @tile : memref<8xindex, 3> = uninitialized
        func.func @k(%dst: memref<16xindex>) attributes {{texel.workgroup = [8]}} {{ {START}
          %t = gpu.thread_id x
          %tile = memref.get_global @tile : memref<8xindex, 3>
          memref.store %x, %tile[%t] : memref<8xindex, 3>
          gpu.barrier
          %mirror = arith.subi %c7, %t : index
          %again = memref.get_global @tile : memref<8xindex, 3>
          %v = memref.load %again[%mirror] : memref<8xindex, 3>
          memref.store %v, %dst[%x] : memref<16xindex>
          return }}""")
    assert run(tmp_path, source, {}, *flags).tolist() == [*range(7, -1, -1), *range(15, 7, -1)]


def test_a_global_that_is_only_read_stays_a_table(tmp_path):
    source = kernel(tmp_path, """memref.global "private" @g : memref<2xi32> = dense<[5, 6]>
        func.func @k(%dst: memref<2xi32>) {
          %x = gpu.global_id x
          %g = memref.get_global @g : memref<2xi32>
          %v = memref.load %g[%x] : memref<2xi32>
          memref.store %v, %dst[%x] : memref<2xi32>
          return }""")
    assert run(tmp_path, source, {}).tolist() == [5, 6]
    assert texel("compile", source).stdout.count("DescriptorSet") == 1


@pytest.mark.parametrize("line, said", [
    ("%v = memref.reinterpret_cast %image to offset: [0], sizes: [4], strides: [1]"
     " : memref<4xf32, 12> to memref<4xf32, 12>", "how an image lies in memory"),
    ("%m = memref.alloca() : memref<2xi8, strided<[2]>>"
     " %v = memref.view %bytes[%c0][] : memref<8xi8> to memref<2xi32>", "allocate without a layout"),
    ("%v = memref.view %bytes[%c0][] : memref<8xi8> to memref<2xi32> %one = arith.constant 1 : i32"
     " %old = memref.atomic_rmw addi %one, %v[%c0] : (i32, memref<2xi32>) -> i32",
     "an atomic cannot span"),
    ("%g = memref.get_global @elsewhere : memref<2xf32>", "nothing defines this global"),
])
def test_what_has_no_meaning_is_refused_at_its_line(tmp_path, line, said):
    source = kernel(tmp_path, f"""memref.global @elsewhere : memref<2xf32>
        func.func @k(%image: memref<4xf32, 12>, %bytes: memref<8xi8>) {{ %c0 = arith.constant 0 : index
        {line}
        return }}""")
    message = error("compile", source)
    assert said in message and "kernel.mlir:3:" in message
