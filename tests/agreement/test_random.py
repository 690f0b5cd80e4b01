"""Random kernels give the same on the device, in the reference, and by stock MLIR on the CPU."""
import math
import re

from cases import Comparer
from chains import generate_chains
from random_kernels import Plan, check
from reducer import reduce


def test_random_kernels_agree(tmp_path):
    assert check(Plan(range(200), choices=2, cpu=True, folder=tmp_path)) == (200, [])


def test_chains_agree(tmp_path):
    assert check(Plan(range(25), choices=2, cpu=True, folder=tmp_path, generate=generate_chains)) == (25, [])


def test_the_reducer_keeps_only_what_fails():
    source = """func.func @k(%out: memref<4xi32>, %p: i32, %flag: i1) {
  %x = gpu.global_id x
  %sum = arith.addi %p, %p : i32
  %r = scf.if %flag -> (i32) {
    %product = arith.muli %sum, %p : i32
    %mixed = arith.xori %product, %p : i32
    scf.yield %mixed : i32
  } else {
    scf.yield %sum : i32
  }
  memref.store %r, %out[%x] : memref<4xi32>
  return
}"""
    with Comparer() as comparer:
        reduced = reduce(source, lambda text: "muli" in text and not comparer.compile(text).error, math.inf)
    operations = set(re.findall(r"= ([\w.]+)", reduced))
    assert operations - {"gpu.global_id", "arith.constant"} == {"arith.muli"}
