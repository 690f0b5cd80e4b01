"""Random kernels give the same on the device, in the reference, and by stock MLIR on the CPU."""
import math
import re

from cases import Comparer
from chains import generate_chains
from generator import generate
from random_kernels import Plan, check
from reducer import reduce
from vulkan_drivers import use_driver


def test_random_kernels_agree(tmp_path):
    assert check(Plan(range(200), choices=2, cpu=True, folder=tmp_path)) == (200, [])


def test_they_agree_on_a_current_lavapipe(tmp_path, monkeypatch):
    use_driver("current-lavapipe", tmp_path, monkeypatch)
    assert check(Plan(range(200, 260), choices=1, cpu=False, folder=tmp_path)) == (60, [])


def test_they_agree_on_swiftshader(tmp_path, monkeypatch):
    """It has no f64, and rounds a large unsigned word to either neighbour, as Vulkan allows."""
    use_driver("swiftshader", tmp_path, monkeypatch)
    inexact = r"f64|itofp .*i(2[5-9]|[3-6]\d)>? to"
    seeds = [seed for seed in range(260, 400) if not re.search(inexact, generate(seed).source())][:50]
    assert check(Plan(seeds, choices=1, cpu=False, folder=tmp_path, native=True)) == (50, [])


def test_the_kernels_have_nans_views_and_workgroup_memory():
    kernels = [generate(seed) for seed in range(200)]
    sources = [kernel.source() for kernel in kernels]
    inputs = [kernel.memrefs[0] for kernel in kernels if kernel.memrefs[0].element.is_float]
    assert sum(memref.element.float_bits(math.nan) in memref.lanes for memref in inputs) >= 10
    for mark in ("memref.subview", "memref.transpose", "memref.collapse_shape", "gpu.barrier"):
        assert sum(mark in source for source in sources) >= 10, mark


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
