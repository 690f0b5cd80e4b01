"""`--trace` finds the invocation that wrote an element, and lists what it did."""
import numpy as np

from harness import error, kernel
from reference_runs import function, line_of, run_report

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


def trace(folder, text, point, **inputs):
    return run_report(folder, text, "--trace", point, **inputs)["trace"]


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


def test_bad_requests(tmp_path):
    file = kernel(tmp_path, function("%dst: memref<4xindex>", "memref.store %x, %dst[%x] : memref<4xindex>"))
    assert "outside 'dst'" in error("run", file, "--device", "reference", "--trace", "4,0")
    assert "use one of dst" in error("run", file, "--device", "reference", "--trace", "other=0,0")
