"""Reductions and shuffles of every type, with and without subgroups, against NumPy."""
import numpy as np
import pytest

from harness import error, kernel, run
from operation_table import BARE, DEVICE, DTYPES

COUNT = 128


def collective(folder, scalar, rows, values, flags, workgroup=COUNT):
    out = f"memref<{len(rows)}x{COUNT}x{scalar}>"
    body = "".join(f"""
  {row.replace("%r", f"%r{number}").replace("%ok", f"%ok{number}").replace("T", scalar)}
  %row{number} = arith.constant {number} : index
  memref.store %r{number}, %dst[%row{number}, %x] : {out}""" for number, row in enumerate(rows))
    file = kernel(folder, f"""
func.func @k(%src: memref<{COUNT}x{scalar}>, %dst: {out})
    attributes {{texel.workgroup = [{workgroup}], texel.grid = "src"}} {{
  %x = gpu.global_id x
  %one = arith.constant 1 : i32
  %size = gpu.subgroup_size : index
  %width = arith.index_cast %size : index to i32
  %v = memref.load %src[%x] : memref<{COUNT}x{scalar}>{body}
  return
}}""")
    return run(folder, file, {"src": values}, *flags).view(values.dtype)


def values_of(scalar):
    rng = np.random.default_rng(5)
    if scalar[0] == "f":
        return rng.integers(-9, 9, COUNT).astype(DTYPES[scalar])
    return rng.integers(0, 2 ** 64, COUNT, np.uint64).astype(DTYPES[scalar])


def kinds_of(values):
    if values.dtype.kind == "f":
        return {"add": np.sum, "minimumf": np.min, "maximumf": np.max, "maxnumf": np.max}
    return {"add": np.sum, "mul": np.prod, "minsi": np.min, "xor": np.bitwise_xor.reduce,
            "maxui": lambda group, axis: group.view(f"u{group.itemsize}").max(axis)}


def reduced(values, function, size):
    return function(values.reshape(-1, size), 1).astype(values.dtype).repeat(size)


@pytest.mark.parametrize("flags", [BARE, DEVICE], ids=str)
@pytest.mark.parametrize("scalar", ["i8", "i32", "i64", "f16", "f32"])
def test_subgroups(tmp_path, scalar, flags):
    values = values_of(scalar)
    size = int(collective(tmp_path, "i32", ["%r = arith.muli %width, %one : i32"], values_of("i32"),
                          flags)[0, 0])
    rows = {f"%r = gpu.subgroup_reduce {kind} %v : (T) -> T": reduced(values, function, size)
            for kind, function in kinds_of(values).items()}
    at = np.arange(COUNT)
    rows |= {"%r = gpu.subgroup_reduce add %v cluster(size = 4) : (T) -> T": reduced(values, np.sum, 4),
             "%r = gpu.subgroup_reduce add %v cluster(size = 2, stride = 2) : (T) -> T":
                 values + values[at ^ 2],
             "%r, %ok = gpu.shuffle xor %v, %one, %width : T": values[at ^ 1],
             "%r = gpu.subgroup_broadcast %v, first_active_lane : T": values[at - at % size]}
    np.testing.assert_array_equal(collective(tmp_path, scalar, rows, values, flags), list(rows.values()))


@pytest.mark.parametrize("scalar, workgroup", [("i8", 128), ("i64", 32), ("f32", 48)])
def test_all_reduce(tmp_path, scalar, workgroup):
    values = values_of(scalar)
    padded = np.concatenate([values, np.zeros(-COUNT % workgroup, values.dtype)])
    rows = {f"%r = gpu.all_reduce {kind} %v {{}} : (T) -> T": reduced(padded, function, workgroup)[:COUNT]
            for kind, function in kinds_of(values).items()}
    rows["%r = gpu.all_reduce %v { ^bb(%a: T, %b: T): gpu.yield %a : T } : (T) -> T"] = \
        padded[::workgroup].repeat(workgroup)[:COUNT]
    np.testing.assert_array_equal(collective(tmp_path, scalar, rows, values, BARE, workgroup),
                                  list(rows.values()))


def test_divergent_subgroups_cannot_be_emulated(tmp_path):
    file = kernel(tmp_path, """func.func @k(%dst: memref<64xi32>) {
  %x = gpu.global_id x
  %v = memref.load %dst[%x] : memref<64xi32>
  %odd = arith.trunci %v : i32 to i1
  scf.if %odd {
    %r = gpu.subgroup_reduce add %v : (i32) -> i32
    memref.store %r, %dst[%x] : memref<64xi32>
  }
  return
}""")
    said = error("compile", file, *BARE)
    assert "kernel.mlir:6:" in said and "GroupNonUniformArithmetic" in said
