"""What the reference reports, and what it must not."""
import numpy as np
import pytest

from harness import input_flags, kernel, report
from reference_runs import function, line_of

SHARED = "memref<8xi32, #gpu.address_space<workgroup>>"


def kernel_text(body):
    """Two workgroups of 8. %v is x, and %r is stored."""
    return function("%src: memref<16xi32>, %dst: memref<16xi32>", f"""
      %v = memref.load %src[%x] : memref<16xi32>
      %five = arith.constant 5 : i32
      %lane = gpu.thread_id x
      %mirror = arith.xori %lane, %c1 : index
      %tile = memref.alloc() : {SHARED}
      {body.replace("!Tile", SHARED)}
      memref.store %r, %dst[%x] : memref<16xi32>""", "texel.workgroup = [8]")


def check(folder, text, status):
    flags = input_flags(folder, {"src": np.arange(16, dtype=np.int32)})
    return report("check", kernel(folder, text), *flags, status=status)


@pytest.mark.parametrize("body, words, x", [
    ("%d = arith.subi %v, %five : i32\n%r = arith.divsi %five, %d : i32 // here", "division by zero", 5),
    ("%n = arith.muli %v, %five : i32\n%s = arith.shli %v, %n : i32 // here\n%r = arith.addi %s, %v : i32",
     "oversized shift", 7),
    ("%a = memref.alloca() : memref<2xi32>\nmemref.store %v, %a[%c0] : memref<2xi32>\n"
     "%r = memref.load %a[%lane] : memref<2xi32> // here", "uninitialised read", 1),
    ("%r = memref.load %tile[%lane] : !Tile // here", "uninitialised read", 0),
    ("memref.store %v, %tile[%c0] : !Tile // here\ngpu.barrier\n%r = memref.load %tile[%c0] : !Tile",
     "data race", 1),
    ("%far = arith.constant 8 : index\n%o = arith.subi %x, %far : index\ngpu.barrier\n"
     "%r = memref.load %dst[%o] : memref<16xi32> // here", "data race", 8),
    ("%some = arith.cmpi sgt, %v, %five : i32\nscf.if %some {\ngpu.barrier // here\n}\n"
     "%r = arith.addi %v, %v : i32", "barrier that not all reach", 6),
    ("scf.for %i = %c0 to %c2 step %c1 {\n%k = arith.remui %lane, %c2 : index\n"
     "%mine = arith.cmpi eq, %i, %k : index\n"
     "scf.if %mine {\ngpu.barrier // here\n}\n}\n%r = arith.addi %v, %v : i32", "barrier that not all reach",
     0),
    ("%big = arith.constant 2147483645 : i32\n%r = arith.addi %v, %big overflow<nsw> : i32 // here",
     "overflow", 3)
])
def test_undefined_behaviour(tmp_path, body, words, x):
    text = kernel_text(body)
    found = [finding for finding in check(tmp_path, text, 1)["findings"] if words in finding["message"]]
    assert [(finding["line"], finding["invocation"]) for finding in found] == [(line_of(text), [x, 0, 0])]


@pytest.mark.parametrize("body", [
    "memref.store %v, %tile[%lane] : !Tile\ngpu.barrier\n%r = memref.load %tile[%mirror] : !Tile",
    "memref.store %v, %tile[%lane] : !Tile\ngpu.barrier\n"
    "%old = memref.atomic_rmw addi %v, %tile[%c0] : (i32, !Tile) -> i32\n"
    "gpu.barrier\n%r = memref.load %tile[%c0] : !Tile",
    "%n = arith.muli %v, %five : i32\n%s = arith.shli %v, %n : i32\n"
    "%small = arith.cmpi slt, %v, %five : i32\n"
    "%r = arith.select %small, %s, %v : i32"
])
def test_defined_behaviour(tmp_path, body):
    assert check(tmp_path, kernel_text(body), 0)["findings"] == []


def test_out_of_range_is_a_note(tmp_path):
    text = kernel_text(
        "%next = arith.addi %x, %c2 : index\n%r = memref.load %src[%next] : memref<16xi32> // here")
    [finding] = check(tmp_path, text, 0)["findings"]
    assert (finding["line"], finding["invocation"], finding["count"]) == (line_of(text), [14, 0, 0], 2)


def test_a_sample_holds_the_corners(tmp_path):
    text = function("%dst: memref<1000x1500xi32>", """
      %last = arith.constant 2498 : index
      %sum = arith.addi %x, %y : index
      %left = arith.subi %last, %sum : index
      %q = arith.divui %last, %left : index // here
      %r = arith.index_cast %q : index to i32
      memref.store %r, %dst[%y, %x] : memref<1000x1500xi32>""")
    found = report("check", kernel(tmp_path, text), status=1)
    assert found["workgroups_run"] < found["workgroups_in_all"] / 10
    assert [finding["invocation"] for finding in found["findings"]] == [[1499, 999, 0]]
