"""An exported program builds alone, and gives what `texel run` gives."""
import json

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from harness import EXAMPLES, error, input_flags, kernel, run, texel
from programs import build, call


def exported(folder, file, *flags):
    texel("export", file, "-o", folder / "sortie é", "--name", "effect", *flags)
    build(folder / "sortie é", folder / "build")
    return folder / "build/run_effect"


def output(folder, program, *flags, out="dst"):
    call(program, *flags, "--out", f"{out}={folder}/exported.npy")
    return np.load(folder / "exported.npy")


def picture(height, width):
    return np.random.default_rng(1).random((height, width, 4), np.float32)


def test_a_kernel(tmp_path):
    blur = EXAMPLES / "blur.mlir"
    flags = ["--in", "src=pattern:scene", "--size", "src=70x50", "--set", "sigma=0.8"]
    program = exported(tmp_path, blur, *flags)
    folder = tmp_path / "sortie é"
    call("spirv-val", "--target-env", "vulkan1.1", folder / "blur.spv")
    call("glslangValidator", "-V", folder / "blur.comp", "-o", tmp_path / "again.spv")
    assert "numthreads" in (folder / "blur.hlsl").read_text()
    assert "kernel void" in (folder / "blur.metal").read_text()
    assert json.loads((folder / "interface.json").read_text())["name"] == "blur"

    call(program, cwd=tmp_path)
    assert_array_equal(np.load(tmp_path / "dst.npy"), run(tmp_path, blur, {}, *flags))
    inputs = {"src": picture(33, 17)}
    assert_array_equal(output(tmp_path, program, *input_flags(tmp_path, inputs), "--set", "sigma=2"),
                       run(tmp_path, blur, inputs, "--set", "sigma=2"))
    assert "names no argument" in call(program, "--in", "other=a.npy", status=2)


def test_a_pipeline_at_any_size(tmp_path):
    bloom = EXAMPLES / "bloom.mlir"
    program = exported(tmp_path, bloom)
    assert "pass --in src" in call(program, status=2)
    for inputs in {"src": picture(45, 67)}, {"src": picture(16, 9)}:
        assert_array_equal(output(tmp_path, program, *input_flags(tmp_path, inputs)),
                           run(tmp_path, bloom, inputs))


def test_a_fused_pipeline(tmp_path):
    glow = EXAMPLES.parents[1] / "tests/benchmarks/effects/glow.mlir"
    program = exported(tmp_path, glow, "--fuse", "on")
    assert len(json.loads((tmp_path / "sortie é/interface.json").read_text())["kernels"]) < 5
    inputs = {"src": picture(45, 67).astype(np.float16).astype(np.float32)}
    assert_allclose(output(tmp_path, program, *input_flags(tmp_path, inputs)),
                    run(tmp_path, glow, inputs, "--device", "reference"), rtol=2e-3)


def test_a_tiled_convolution(tmp_path):
    """Its workgroups have layers, and span two pictures of the batch."""
    source = kernel(tmp_path, """!M = memref<?x?x?x?xf32>
    func.func @layer(%src: !M, %weights: !M, %dst: !M) {
      linalg.conv_2d_nchw_fchw ins(%src, %weights : !M, !M) outs(%dst : !M)
      return
    }""")
    random = np.random.default_rng(1)
    src = random.integers(-9, 9, (3, 4, 11, 40)).astype(np.float32)
    weights = random.integers(-9, 9, (21, 4, 3, 3)).astype(np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(src, (3, 3), (2, 3))
    expected = np.einsum("bcyxij,fcij->bfyx", windows, weights)
    program = exported(tmp_path, source)
    assert json.loads((tmp_path / "sortie é/interface.json").read_text())["kernels"][0]["block"][2] > 1
    inputs = {"src": src, "weights": weights, "dst": np.zeros_like(expected)}
    assert_array_equal(output(tmp_path, program, *input_flags(tmp_path, inputs)), expected)


def test_a_program_with_results(tmp_path):
    program = exported(tmp_path, "example:network")
    inputs = {"src": picture(20, 14)[..., :3]}
    for result in "result0", "result1":
        assert_array_equal(output(tmp_path, program, *input_flags(tmp_path, inputs), out=result),
                           run(tmp_path, "example:network", inputs, "--target", "desktop", "--fuse", "off",
                               out=result))


def test_an_indirect_launch_with_bindings_in_two_sets(tmp_path):
    slots = {"src": (1, 0), "depth": (1, 1), "dst": (1, 4), "lights": (0, 6), "parameters": (0, 7)}
    program = exported(tmp_path, "example:light_culling",
                       *(f"--binding={name}={place[0]}:{place[1]}" for name, place in slots.items()))
    shade = json.loads((tmp_path / "sortie é/interface.json").read_text())["kernels"][-1]
    assert slots.items() <= {one["name"]: (one["set"], one["binding"]) for one in shade["bindings"]}.items()
    inputs = {"src": picture(45, 70), "depth": np.full((45, 70), 0.5, np.float32)}
    assert_allclose(output(tmp_path, program, *input_flags(tmp_path, inputs)),
                    run(tmp_path, "example:light_culling", inputs, "--device", "reference"), atol=1.01 / 255)


def test_a_mip_chain(tmp_path):
    """The last level of a pyramid is the largest depth."""
    text = (EXAMPLES / "depth_pyramid.mlir").read_text().replace("  return %pyramid", """\
  %last = arith.subi %levels, %c1 : index
  %top = texel.level %pyramid, %last : !Depth
  return %top""")
    depth = picture(21, 37)[..., 0]
    program = exported(tmp_path, kernel(tmp_path, text))
    assert output(tmp_path, program, *input_flags(tmp_path, {"depth": depth}),
                  out="result0") == [[depth.max()]]


AWKWARD = """
func.func private @mix(%class: memref<?xi32>, %pushed: memref<?xi32>, %1: i32, %a.b: vector<2xf32>,
                       %a_b: i8) {
  %x = gpu.global_id x
  %old = memref.load %class[%x] : memref<?xi32>
  %lane = vector.extract %a.b[1] : f32 from vector<2xf32>
  %whole = arith.fptosi %lane : f32 to i32
  %wide = arith.extsi %a_b : i8 to i32
  %sum = arith.addi %old, %1 : i32
  %more = arith.addi %sum, %whole : i32
  %new = arith.addi %more, %wide : i32
  %limit = arith.constant 1000 : i32
  %fine = arith.cmpi slt, %new, %limit : i32
  cf.assert %fine, "too \\22large\\22 */ \\\\"
  memref.store %new, %pushed[%x] : memref<?xi32>
  return
}

func.func @namespace(%before: memref<?xi32> {texel.previous = "dst"}, %dst: memref<?xi32>, %NULL: i32,
                     %tint: vector<2xf32>, %frame: i32 {texel.feed = "frame"}) attributes {texel.pipeline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %two = arith.constant 2 : i32
  %n = memref.dim %dst, %c0 : memref<?xi32>
  %a = memref.alloc(%n) : memref<?xi32>
  %b = memref.alloc(%n) : memref<?xi32>
  memref.copy %before, %a : memref<?xi32> to memref<?xi32>
  %small = arith.trunci %frame : i32 to i8
  %twice = arith.addf %tint, %tint : vector<2xf32>
  %last:3 = scf.for %i = %c0 to %c3 step %c1 iter_args(%from = %a, %to = %b, %step = %NULL)
      -> (memref<?xi32>, memref<?xi32>, i32) {
    func.call @mix(%from, %to, %step, %twice, %small)
        : (memref<?xi32>, memref<?xi32>, i32, vector<2xf32>, i8) -> ()
    %first = arith.cmpi eq, %i, %c0 : index
    %next = scf.if %first -> i32 {
      %half = arith.floordivsi %step, %two : i32
      scf.yield %half : i32
    } else {
      %rest = arith.remsi %step, %two : i32
      scf.yield %rest : i32
    }
    scf.yield %to, %from, %next : memref<?xi32>, memref<?xi32>, i32
  }
  memref.copy %last#0, %dst : memref<?xi32> to memref<?xi32>
  return
}
"""


def test_host_code_feedback_and_awkward_names(tmp_path):
    flags = ["--size", "dst=5", "--set", "NULL=-5", "--set", "tint=0,10.3"]
    program = exported(tmp_path, kernel(tmp_path, AWKWARD), *flags)
    # Each frame adds the steps -5, -3 and -1, and three times both 20 and its own number.
    assert output(tmp_path, program, "--frames", 3).tolist() == [3 * (-9 + 60) + 3 * (0 + 1 + 2)] * 5
    assert 'too "large" */ \\' in call(program, "--set", "NULL=2000", status=2)


def test_a_users_own_files_are_kept(tmp_path):
    (tmp_path / "main.cpp").write_text("mine")
    assert "did not write" in error("export", EXAMPLES / "blur.mlir", "-o", tmp_path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("main.cpp", "mine")]
    for _ in range(2):
        texel("export", EXAMPLES / "blur.mlir", "-o", tmp_path, "--header-only")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["blur.hpp", "main.cpp"]
