"""`--trace` finds the invocation that wrote an element, and lists what it did."""
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from harness import EXAMPLES, error, kernel
from reference_runs import function, line_of, noise, run_report

SRC = np.arange(600, dtype=np.float32).reshape(20, 30) - 100
TRANSPOSE = function("%src: memref<20x30xf32>, %dst: memref<30x20xf32>", """
  %zero = arith.constant 0.0 : f32
  %sum = scf.for %i = %c0 to %c2 step %c1 iter_args(%total = %zero) -> f32 {
    %at = arith.addi %x, %i : index
    %v = memref.load %src[%y, %at] : memref<20x30xf32>
    %next = arith.addf %total, %v : f32
    scf.yield %next : f32
  }
  %root = math.sqrt %sum : f32 // here
  %twice = arith.addf %root, %root : f32
  memref.store %twice, %dst[%x, %y] : memref<30x20xf32>""", 'texel.grid = "src"')


def trace(folder, text, point, *flags, **inputs):
    return run_report(folder, text, "--trace", point, *flags, **inputs)["trace"]


def values(found, name):
    return [float(step["value"]) for step in found["steps"] if step["name"] == name]


def test_the_writer_need_not_share_the_coordinates(tmp_path):
    found = trace(tmp_path, TRANSPOSE, "17,3", src=SRC)
    assert found["invocation"] == [3, 17, 0] and found["first_nan"] is None
    assert values(found, "i") == [0, 1] and values(found, "next") == list(SRC[17, 3:5].cumsum())
    assert np.float32(found["result"]) == 2 * np.sqrt(SRC[17, 3:5].sum())
    assert [(read["element"], found["steps"][read["step"]]["name"]) for read in found["reads"]] == \
        [([3, 17, 0], "v"), ([4, 17, 0], "v")]


def test_the_first_nan(tmp_path):
    found = trace(tmp_path, TRANSPOSE, "1,2", src=SRC)
    step = found["steps"][found["first_nan"]]
    assert (step["name"], step["line"]) == ("root", line_of(TRANSPOSE))


def test_the_whole_workgroup_runs(tmp_path):
    text = function("%src: memref<600xf32>, %dst: memref<600xf32>", """
      %v = memref.load %src[%x] : memref<600xf32>
      %sum = gpu.all_reduce add %v {} : (f32) -> f32
      memref.store %sum, %dst[%x] : memref<600xf32>""", "texel.workgroup = [30]")
    assert values(trace(tmp_path, text, "65,0", src=SRC.ravel()), "sum") == [SRC[2].sum()]


def test_a_long_trace_is_capped(tmp_path):
    text = function("%dst: memref<1xindex>", """
      %many = arith.constant 50000 : index
      scf.for %i = %c0 to %many step %c1 {
        memref.store %i, %dst[%x] : memref<1xindex>
      }""")
    found = trace(tmp_path, text, "0,0")
    assert len(found["steps"]) == 20000 and found["steps_dropped"] > 80000 and found["result"] == "49999"


PASSES = """
!M = memref<20x30xf32>
func.func @effect(%src: !M, %dst: !M) {
  %squares = memref.alloc() : !M
  linalg.mul ins(%src, %src : !M, !M) outs(%squares : !M)
  linalg.add ins(%squares, %src : !M, !M) outs(%dst : !M)
  return
}"""


def test_passes_and_intermediates(tmp_path):
    last, first = (trace(tmp_path, PASSES, point, src=SRC) for point in ("4,7", "squares=4,7"))
    assert (last["pass"], last["invocation"], float(last["result"])) == (1, [4, 7,
                                                                             0], SRC[7, 4]**2 + SRC[7, 4])
    assert [read["memref"] for read in last["reads"]] == ["squares", "src"]
    assert (first["pass"], float(first["result"])) == (0, SRC[7, 4] ** 2)


PIPELINE = """
!M = memref<20x30xf32>
func.func @turn(%from: !M, %to: !M, %gain: f32) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %last = arith.constant 29 : index
  %across = arith.subi %last, %x : index
  %v = memref.load %from[%y, %x] : !M
  %scaled = arith.mulf %v, %gain : f32
  memref.store %scaled, %to[%y, %across] : !M
  return
}
func.func @effect(%src: !M, %dst: !M) attributes {texel.pipeline} {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %ping = memref.alloc() : !M
  %pong = memref.alloc() : !M
  memref.copy %src, %ping : !M to !M
  %end:2 = scf.for %i = %c1 to %c4 step %c1 iter_args(%from = %ping, %to = %pong) -> (!M, !M) {
    %whole = arith.index_cast %i : index to i32
    %gain = arith.sitofp %whole : i32 to f32
    func.call @turn(%from, %to, %gain) : (!M, !M, f32) -> ()
    scf.yield %to, %from : !M, !M
  }
  memref.copy %end#0, %dst : !M to !M
  return
}"""


@pytest.mark.parametrize("flags, memref, launch, value, source", [
    (["pong=4,7"], "pong", 2, SRC[7, 25] * 6, "ping"),
    (["ping=4,7"], "ping", 1, SRC[7, 4] * 2, "pong"),
    (["pong=4,7", "--pass", 0], "pong", 0, SRC[7, 25], "ping"),
    (["4,7", "--pass", 1], "ping", 1, SRC[7, 4] * 2, "pong")])
def test_a_pipeline_that_swaps_its_intermediates(tmp_path, flags, memref, launch, value, source):
    found = trace(tmp_path, PIPELINE, *flags, src=SRC)
    assert (found["memref"], found["kernel"], found["pass"]) == (memref, "turn", launch)
    assert found["invocation"] == [25, 7, 0] and values(found, "gain") == [launch + 1]
    assert values(found, "scaled") == [float(found["result"])] == [value]
    assert [(read["memref"], read["element"]) for read in found["reads"]] == [(source, [25, 7, 0])]


def test_a_copy_leads_to_its_source(tmp_path):
    found = trace(tmp_path, PIPELINE, "4,7", src=SRC)
    assert (found["kernel"], float(found["result"])) == ("memref.copy", SRC[7, 25] * 6)
    assert [(read["memref"], read["element"]) for read in found["reads"]] == [("pong", [4, 7, 0])]


def softened(image, side):
    """The example's @soft: the mean of bilinear samples at a pixel's corners, clamped at the edges."""
    corners = np.arange(side + 1) / side * len(image) - 0.5
    taps = np.array([np.interp(corners, range(len(image)), row) for row in np.eye(len(image))]).T
    weights = (taps[:-1] + taps[1:]) / 2
    return np.einsum("yi,xj,ijc->yxc", weights, weights, image)


def test_bloom(tmp_path):
    src = noise(32, 32, 4)
    levels = [np.float16(np.maximum(src - np.float32(0.7), 0))]
    for side in 16, 8, 4, 2:
        levels.append(np.float16(softened(levels[-1], side)))
    for i in 3, 2, 1:
        levels[i] = np.float16(levels[i] + softened(levels[i + 1], len(levels[i])))
    dst = np.clip(src + softened(levels[1], 32) * [0.6, 0.6, 0.6, 0], 0, 1)

    for point, launch, value, error_allowed in ("quarter=5,2", 6, levels[2][2, 5], 1e-4), \
            ("5,2", 8, dst[2, 5], 0.51 / 255):
        found = trace(tmp_path, (EXAMPLES / "bloom.mlir").read_text(), point, src=src)
        assert (found["pass"], found["invocation"]) == (launch, [5, 2, 0])
        assert_allclose(json.loads(found["result"]), value, atol=error_allowed)
    assert {read["memref"] for read in found["reads"]} == {"src", "half"}


def test_atomics_leave_the_total_of_the_whole_grid(tmp_path):
    text = function("%src: memref<20x30xf32>, %dst: memref<2xi32>", """
  %one = arith.constant 1 : i32
  %bin = arith.remui %x, %c2 : index
  %before = memref.atomic_rmw addi %one, %dst[%bin] : (i32, memref<2xi32>) -> i32""", 'texel.grid = "src"')
    found = trace(tmp_path, text, "1,0", src=SRC)
    assert (found["result"], values(found, "before"), found["invocation"]) == ("300", [299], [29, 19, 0])


def test_bad_requests(tmp_path):
    file = kernel(tmp_path, function("%dst: memref<4xindex>", "memref.store %x, %dst[%x] : memref<4xindex>"))
    assert "outside 'dst'" in error("run", file, "--device", "reference", "--trace", "4,0")
    assert "no pass 1" in error("run", file, "--trace", "0,0", "--pass", 1)
    assert "'bloom' runs 9" in error("run", "example:bloom", "--in", "src=pattern:bars", "--size", "src=8x8",
                                     "--trace", "0,0", "--pass", 9)
    assert "use one of dst" in error("run", file, "--device", "reference", "--trace", "other=0,0")
