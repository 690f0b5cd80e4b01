"""`texel tune`: what it tries, what it leaves fixed, and that its winner gives the right pixels."""
import shlex

import numpy as np
from harness import error, input_flags, kernel, report, run, texel

DIFFERENCE = """
!Image = memref<?x?xf32, #texel.image<edge = clamp>>
func.func @difference(%src: !Image, %dst: !Image) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c1 = arith.constant 1 : index
  %up = arith.subi %y, %c1 : index
  %a = memref.load %src[%y, %x] : !Image
  %b = memref.load %src[%up, %x] : !Image
  %d = arith.subf %a, %b : f32
  memref.store %d, %dst[%y, %x] : !Image
  return
}
"""
TWICE = DIFFERENCE + """
func.func @twice(%src: !Image, %dst: !Image) attributes {texel.pipeline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = memref.dim %src, %c0 : !Image
  %width = memref.dim %src, %c1 : !Image
  %between = memref.alloc(%height, %width) : !Image
  func.call @difference(%src, %between) : (!Image, !Image) -> ()
  func.call @difference(%between, %dst) : (!Image, !Image) -> ()
  return
}
"""
# Each invocation takes a ticket, so the result depends on the order in which they run.
TICKETS = """
func.func @tickets(%dst: memref<64x64xi32>, %next: memref<1xi32>) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %ticket = memref.atomic_rmw addi %one, %next[%c0] : (i32, memref<1xi32>) -> i32
  memref.store %ticket, %dst[%y, %x] : memref<64x64xi32>
  return
}
"""
PIXELS = np.random.default_rng(1).random((45, 67), np.float32)


def difference(pixels):
    return pixels - np.vstack([pixels[:1], pixels[:-1]])


def tune(folder, text, *flags):
    return report("tune", kernel(folder, text), *input_flags(folder, {"src": PIXELS}), "--budget", 5, *flags)


def test_ranks_candidates_and_the_winner_is_right(tmp_path):
    found = tune(tmp_path, DIFFERENCE)
    ranking = found["ranking"]
    medians = [candidate["time"]["median_ms"] for candidate in ranking]
    assert medians == sorted(medians) and medians[0] > 0 and not found["rejected"]
    assert sum(candidate["as_given"] for candidate in ranking) == 1
    assert sum(candidate["plain"] for candidate in ranking) == 1
    assert found["flags"] == ranking[0]["flags"]
    assert any("--specialize src" in candidate["flags"] for candidate in ranking)
    for candidate in (ranking[0], ranking[-1]):
        result = run(tmp_path, tmp_path / "kernel.mlir", {"src": PIXELS}, *shlex.split(candidate["flags"]))
        np.testing.assert_array_equal(result, difference(PIXELS))


def test_given_choices_stay_fixed(tmp_path):
    given = "--workgroup 8x4 --coarsen 1x2 --mode src=read"
    ranking = tune(tmp_path, DIFFERENCE, *given.split())["ranking"]
    assert ranking and all(c["lowering"].startswith("8x4, block 1x2, src=read") for c in ranking)


def test_takes_a_pipeline(tmp_path):
    found = tune(tmp_path, TWICE, "--workgroup", "8x8", "--coarsen", "1x1")
    assert not found["rejected"]
    result = run(tmp_path, tmp_path / "kernel.mlir", {"src": PIXELS}, *shlex.split(found["flags"]))
    np.testing.assert_array_equal(result, difference(difference(PIXELS)))


def test_rejects_candidates_whose_output_differs(tmp_path):
    said = texel("tune", kernel(tmp_path, TICKETS), "--budget", 10).stdout
    assert "rejected" in said and "'dst' differs from the plain build's" in said and "winning flags:" in said


def test_bad_options_are_errors(tmp_path):
    file = kernel(tmp_path, TICKETS)
    assert "--budget" in error("tune", file, "--budget", "soon")
    assert "reference" in error("tune", file, "--device", "reference")
