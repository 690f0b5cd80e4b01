"""Elements keep their layout in every kind of memory, and atomics leave their neighbours whole."""
import numpy as np
import pytest

from harness import error, kernel, run
from operation_table import BARE, DEVICE, DTYPES, with_capabilities

STORAGE_ONLY = with_capabilities("StorageBuffer8BitAccess", "StorageBuffer16BitAccess",
                                 "StoragePushConstant8",
                                 "StoragePushConstant16", "UniformAndStorageBuffer16BitAccess")
ELEMENTS = [("i1", 1), ("i8", 1), ("i8", 2), ("i8", 3), ("i8", 4), ("i16", 3), ("f16", 1), ("f16", 4),
            ("f32", 3),
            ("i32", 1), ("i64", 1), ("i64", 3)]


def random_values(scalar, shape, seed=0):
    rng = np.random.default_rng(seed)
    if scalar[0] == "f":
        return rng.uniform(-100, 100, shape).astype(DTYPES[scalar])
    return rng.integers(0, 2 if scalar == "i1" else 2 ** 64, shape, np.uint64).astype(DTYPES[scalar])


@pytest.mark.parametrize("flags", [BARE, STORAGE_ONLY, DEVICE], ids=str)
@pytest.mark.parametrize("scalar, lanes", ELEMENTS)
def test_values_pass_through_every_space(tmp_path, scalar, lanes, flags):
    element = scalar if lanes == 1 else f"vector<{lanes}x{scalar}>"
    file = kernel(tmp_path, f"""
!Buffer = memref<?x{element}>
!Uniform = memref<13x{element}, 4>
!Shared = memref<13x{element}, 3>
!Local = memref<3x{element}>
!Out = memref<3x13x{element}>
func.func @k(%src: !Buffer, %table: !Uniform, %value: {element}, %dst: !Out)
    attributes {{texel.workgroup = [13], texel.grid = [13, 1, 1]}} {{
  %x = gpu.global_id x
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c12 = arith.constant 12 : index
  %mirror = arith.subi %c12, %x : index
  %shared = memref.alloc() : !Shared
  %a = memref.load %src[%x] : !Buffer
  memref.store %a, %shared[%x] : !Shared
  gpu.barrier
  %b = memref.load %shared[%mirror] : !Shared
  memref.store %b, %dst[%c0, %x] : !Out
  %local = memref.alloca() : !Local
  %slot = arith.andi %x, %c1 : index
  %c = memref.load %table[%x] : !Uniform
  memref.store %value, %local[%c0] : !Local
  memref.store %c, %local[%slot] : !Local
  %d = memref.load %local[%c0] : !Local
  memref.store %c, %dst[%c1, %mirror] : !Out
  memref.store %d, %dst[%c2, %x] : !Out
  return
}}""")
    shape = (13, lanes)[:1 + (lanes > 1)]
    src, table, value = (random_values(scalar, shape, seed) for seed in range(3))
    setting = ",".join(repr(float(lane) if scalar[0] == "f" else int(lane)) for lane in np.ravel(value[0]))
    got = run(tmp_path, file, {"src": src, "table": table}, "--set", f"value={setting}", *flags)
    mixed = table.copy()
    mixed[1::2] = value[0]
    np.testing.assert_array_equal(got.view(src.dtype), [src[::-1], table[::-1], mixed])


def unsigned(function):
    return lambda a, b: function(a.view(f"u{a.itemsize}"), b.view(f"u{b.itemsize}")).view(a.dtype)


INTEGER_KINDS = {"addi": np.add, "muli": np.multiply, "andi": np.bitwise_and, "ori": np.bitwise_or,
                 "xori": np.bitwise_xor, "maxs": np.maximum, "mins": np.minimum, "maxu": unsigned(np.maximum),
                 "minu": unsigned(np.minimum)}
FLOAT_KINDS = {"addf": np.add, "mulf": np.multiply, "maximumf": np.maximum, "minimumf": np.minimum,
               "maxnumf": np.fmax, "minnumf": np.fmin}


def atomics_kernel(folder, scalar, kinds, space=""):
    out = f"memref<{len(kinds)}x7x{scalar}{space}>"
    updates = "".join(f"""
  %row{row} = arith.constant {row} : index
  %old{row} = memref.atomic_rmw {kind} %v, %dst[%row{row}, %x] : ({scalar}, {out}) -> {scalar}"""
                      for row, kind in enumerate(kinds))
    return kernel(folder, f"""
func.func @k(%src: memref<5x7x{scalar}>, %dst: {out}) attributes {{texel.grid = "src"}} {{
  %x = gpu.global_id x
  %y = gpu.global_id y
  %v = memref.load %src[%y, %x] : memref<5x7x{scalar}>{updates}
  return
}}""")


def check_atomics(folder, scalar, kinds, flags, space=""):
    src, start = random_values(scalar, (5, 7)), random_values(scalar, (len(kinds), 7), 1)
    if scalar[0] == "f":
        # Small whole numbers, whose sums and products are exact in any order.
        src, start = np.rint(src / 40), np.rint(start / 40)
    got = run(folder, atomics_kernel(folder, scalar, kinds, space), {"src": src, "dst": start}, *flags)
    for (kind, function), values, wanted in zip(kinds.items(), got, start):
        for row in src:
            wanted = function(wanted, row)
        np.testing.assert_array_equal(values.view(src.dtype), wanted, kind)


@pytest.mark.parametrize("flags", [BARE, DEVICE], ids=str)
@pytest.mark.parametrize("scalar", ["i8", "i16", "i32", "f16", "f32"])
def test_atomics(tmp_path, scalar, flags):
    check_atomics(tmp_path, scalar, FLOAT_KINDS if scalar[0] == "f" else INTEGER_KINDS, flags)


@pytest.mark.parametrize("mode", ["read", "buffer"])
@pytest.mark.parametrize("scalar, name", [("i32", "r32i"), ("i32", "r32ui"), ("f32", "r32f")])
def test_image_atomics(tmp_path, scalar, name, mode):
    check_atomics(tmp_path, scalar, FLOAT_KINDS if scalar[0] == "f" else INTEGER_KINDS, ["--mode", mode],
                  f", #texel.image<format = {name}>")


def test_wide_atomics_without_the_capability(tmp_path):
    check_atomics(tmp_path, "i64", {kind: INTEGER_KINDS[kind] for kind in ("addi", "andi", "ori", "xori")},
                  BARE)
    assert "Int64Atomics" in error("compile", atomics_kernel(tmp_path, "i64", ["maxs"]), *BARE)


def test_narrow_workgroup_memory_is_packed_to_fit(tmp_path):
    file = kernel(tmp_path, """
!Shared = memref<16000xi8, 3>
func.func @k(%src: memref<64xi8>, %dst: memref<64xi8>) attributes {texel.workgroup = [64]} {
  %x = gpu.global_id x
  %last = arith.constant 63 : index
  %shared = memref.alloc() : !Shared
  %v = memref.load %src[%x] : memref<64xi8>
  memref.store %v, %shared[%x] : !Shared
  gpu.barrier
  %mirror = arith.subi %last, %x : index
  %r = memref.load %shared[%mirror] : !Shared
  memref.store %r, %dst[%x] : memref<64xi8>
  return
}""")
    src = random_values("i8", 64)
    np.testing.assert_array_equal(run(tmp_path, file, {"src": src}, *BARE).view(np.int8), src[::-1])


@pytest.mark.parametrize("flags", [BARE, DEVICE], ids=str)
@pytest.mark.parametrize("scalar, values", [
    ("i1", [1, 0, 1]), ("i16", [-3, 300, 7]), ("f16", [0.5, -2.0, 1000.0]), ("i64", [-1, 1 << 40, 5])])
def test_constant_tables(tmp_path, scalar, values, flags):
    table = f"memref<3x{scalar}>"
    file = kernel(tmp_path, f"""
memref.global "private" constant @table : {table} = dense<{values}>
func.func @k(%dst: {table}) {{
  %x = gpu.global_id x
  %table = memref.get_global @table : {table}
  %v = memref.load %table[%x] : {table}
  memref.store %v, %dst[%x] : {table}
  return
}}""")
    assert run(tmp_path, file, {}, *flags).view(DTYPES[scalar]).tolist() == values
