"""No schedule changes a stencil's result, at any size or edge."""
import numpy as np
import pytest

from harness import kernel, run

STENCIL = """!In = memref<?x?xf32, #texel.image<edge = EDGE>>
func.func @k(%src: !In, %dst: memref<?x?xf32, #texel.image>, %radius: index {texel.default = 1}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %first = arith.subi %c0, %radius : index
  %end = arith.addi %radius, %c1 : index
  %total = scf.for %dy = %first to %end step %c1 iter_args(%rows = %zero) -> f32 {
    %row = scf.for %dx = %first to %end step %c1 iter_args(%sum = %rows) -> f32 {
      %v = arith.addi %y, %dy : index
      %u = arith.addi %x, %dx : index
      %texel = memref.load %src[%v, %u] : !In
      %twice = arith.addf %sum, %sum : f32
      %next = arith.addf %twice, %texel : f32
      scf.yield %next : f32
    }
    scf.yield %row : f32
  }
  memref.store %total, %dst[%y, %x] : memref<?x?xf32, #texel.image>
  return
}"""
PADDING = {"zero": "constant", "clamp": "edge", "wrap": "wrap", "mirror": "symmetric"}
SCHEDULES = [
    "--hoist on",
    "--coarsen 2x3 --hoist on",
    "--specialize radius --coarsen 4x2 --hoist on --mode buffer --workgroup 4x2",
    "--specialize radius --specialize src --specialize dst --coarsen 4x2 --mode buffer",
    "--specialize radius --coarsen 2x2 --gather on --workgroup 4x4",
    "--specialize radius --coarsen 1x2 --stage on --mode read",
]


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("edge, shape", [("zero", (21, 52)), ("clamp", (21, 52)), ("clamp", (13, 51)),
                                         ("wrap", (19, 35)), ("mirror", (1, 3))])
def test_a_schedule_keeps_the_result(tmp_path, edge, shape, schedule):
    image = np.random.default_rng(1).integers(1, 100, shape).astype(np.float32)
    around = np.pad(image, 1, PADDING[edge])
    expected = np.zeros_like(image)
    for dy, dx in np.ndindex(3, 3):
        expected = 2 * expected + around[dy:dy + shape[0], dx:dx + shape[1]]
    source = kernel(tmp_path, STENCIL.replace("EDGE", edge))
    np.testing.assert_array_equal(run(tmp_path, source, {"src": image}, *schedule.split()), expected)


@pytest.mark.parametrize("width", [64, 61])
def test_an_invocation_may_own_a_word_of_bytes(tmp_path, width):
    bytes_ = f"memref<9x{width}xi8>"
    source = kernel(tmp_path, f"""func.func @k(%src: {bytes_}, %dst: {bytes_}) {{
        %x = gpu.global_id x
        %y = gpu.global_id y
        %v = memref.load %src[%y, %x] : {bytes_}
        %twice = arith.addi %v, %v : i8
        memref.store %twice, %dst[%y, %x] : {bytes_}
        return }}""")
    values = np.random.default_rng(2).integers(-128, 128, (9, width)).astype(np.int8)
    flags = "--target vulkan1.0 --coarsen 4x1 --hoist on --workgroup 4x2".split()
    np.testing.assert_array_equal(run(tmp_path, source, {"src": values}, *flags), values + values)
