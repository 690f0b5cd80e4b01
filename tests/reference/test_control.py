"""The rarer loops, branches and views, in the reference and on the device, against NumPy."""
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from harness import kernel, run
from reference_runs import function

SRC = np.arange(12, dtype=np.int32) ** 2 - 30
X = np.arange(12)
PADDED = np.concatenate([SRC, [0] * 12])

CASES = {
    "parallel_reduce": ("""
      %r = scf.parallel (%i, %j) = (%c0, %c0) to (%x, %c2) step (%c2, %c1) init (%v) -> i32 {
        %at = arith.addi %i, %j : index
        %e = memref.load %src[%at] : !M
        scf.reduce(%e : i32) {
        ^bb0(%a: i32, %b: i32):
          %s = arith.addi %a, %b : i32
          scf.reduce.return %s : i32
        }
      }""", [SRC[x] + SRC[:x + x % 2].sum() for x in X]),
    "affine_reduce": ("""
      %r = affine.parallel (%i) = (0) to (4) reduce ("addi") -> i32 {
        %e = affine.load %src[3 - %i] : !M
        %d = arith.subi %e, %v : i32
        affine.yield %d : i32
      }""", SRC[:4].sum() - 4 * SRC),
    "affine_if": ("""
      %r = affine.if affine_set<(i) : (i - 3 >= 0, i mod 2 == 0)>(%x) -> i32 {
        affine.yield %v : i32
      } else {
        %at = affine.max affine_map<(i) -> ((i - 5) floordiv 2 + 3, i ceildiv 4)>(%x)
        %e = memref.load %src[%at] : !M
        affine.yield %e : i32
      }""", np.where((X >= 3) & (X % 2 == 0), SRC, SRC[np.maximum((X - 5) // 2 + 3, -(-X // 4))])),
    "delinearize": ("""
      %p:2 = affine.delinearize_index %x into (3, 4) : index, index
      %at = affine.linearize_index [%p#1, %p#0] by (4, 3) : index
      %r = memref.load %src[%at] : !M""", SRC.reshape(4, 3).T.ravel()),
    "cf_loop_that_swaps": ("""
      cf.br ^head(%x, %v, %one : index, i32, i32)
    ^head(%n: index, %a: i32, %b: i32):
      %k = arith.index_cast %n : index to i32
      %less = arith.subi %n, %c1 : index
      cf.switch %k : i32, [default: ^head(%less, %b, %a : index, i32, i32), 0: ^end(%a : i32)]
    ^end(%r: i32):""", np.where(X % 2, 1, SRC)),
    "unsigned_loop": ("""
      %from = arith.constant 120 : i8
      %by = arith.constant 100 : i8
      %to = arith.constant 250 : i8
      %r = scf.for unsigned %i = %from to %to step %by iter_args(%s = %v) -> i32 : i8 {
        %n = arith.addi %s, %one : i32
        scf.yield %n : i32
      }""", SRC + 2),
    "view_past_its_parent": ("""
      %w = memref.subview %src[%x] [4] [3] : !M to memref<4xi32, strided<[3], offset: ?>>
      %r = memref.load %w[%c2] : memref<4xi32, strided<[3], offset: ?>>""", PADDED[X + 6]),
    "copy_and_collapse": ("""
      %own = memref.alloca() : memref<3x4xi32>
      %flat = memref.collapse_shape %own [[0, 1]] : memref<3x4xi32> into !M
      memref.copy %src, %flat : !M to !M
      %row = memref.subview %own[1, 0] [1, 4] [1, 1]
          : memref<3x4xi32> to memref<4xi32, strided<[1], offset: 4>>
      %r = memref.load %row[%x] : memref<4xi32, strided<[1], offset: 4>>""",
                          np.where(X < 4, PADDED[X + 4], 0)),
    "constant_tensor": ("""
      %table = arith.constant dense<[[5, -6, 7], [8, 9, 10]]> : tensor<2x3xi32>
      %columns = tensor.dim %table, %c1 : tensor<2x3xi32>
      %at = arith.subi %columns, %x : index
      %r = tensor.extract %table[%c0, %at] : tensor<2x3xi32>""", [0, 7, -6, 5] + [0] * 8),
    "generic_atomic": ("""
      memref.store %v, %dst[%x] : !M
      %old = memref.generic_atomic_rmw %dst[%x] : !M {
      ^bb0(%now: i32):
        %square = arith.muli %now, %now : i32
        memref.atomic_yield %square : i32
      }
      %new = memref.load %dst[%x] : !M
      %r = arith.subi %new, %old : i32""", SRC * SRC - SRC),
    "linalg_in_a_kernel": ("""
      %sum = memref.alloca() : memref<i32>
      linalg.fill ins(%v : i32) outs(%sum : memref<i32>)
      linalg.dot ins(%src, %src : !M, !M) outs(%sum : memref<i32>)
      %r = memref.load %sum[] : memref<i32>""", SRC + SRC @ SRC),
}


@pytest.mark.parametrize("flags", [["--device", "reference"], []], ids=["reference", "device"])
@pytest.mark.parametrize("case", CASES)
def test_control(tmp_path, case, flags):
    body, expected = CASES[case]
    text = function("%src: !M, %dst: !M", f"""
      %v = memref.load %src[%x] : !M
      %one = arith.constant 1 : i32{body}
      memref.store %r, %dst[%x] : !M""", before="!M = memref<12xi32>")
    assert_array_equal(run(tmp_path, kernel(tmp_path, text), {"src": SRC}, *flags), expected)


@pytest.mark.parametrize("flags", [["--device", "reference"], []], ids=["reference", "device"])
def test_an_affine_loop_launches_a_kernel_once_a_turn(tmp_path, flags):
    text = function("%dst: !M", """
  %v = memref.load %dst[%x] : !M
  %sum = arith.addi %v, %x : index
  memref.store %sum, %dst[%x] : !M""", before="!M = memref<12xindex>") + """
func.func @effect(%dst: !M) attributes {texel.pipeline} {
  affine.for %i = 0 to 3 {
    func.call @k(%dst) : (!M) -> ()
  }
  return
}"""
    assert_array_equal(run(tmp_path, kernel(tmp_path, text), {}, *flags), 3 * X)
