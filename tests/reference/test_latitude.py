"""`texel check` allows what Vulkan leaves to the device, says so, and allows no more."""
import numpy as np
import pytest

from harness import input_flags, kernel, texel

FLOATS = "memref<?xf32>"


def check(folder, text, inputs, *flags, status=0):
    return texel("check", kernel(folder, text), *input_flags(folder, inputs), *flags, status=status)


def mapping(*lines):
    """dst = %r, where %v is from src."""
    return "\n".join([f"func.func @k(%src: {FLOATS}, %dst: {FLOATS}) {{", "%x = gpu.global_id x",
                      f"%v = memref.load %src[%x] : {FLOATS}", *lines,
                      f"memref.store %r, %dst[%x] : {FLOATS}", "return }"])


def reducing(kind, where="%c0"):
    return f"""func.func @k(%src: {FLOATS}, %dst: {FLOATS}) attributes {{texel.grid = "src"}} {{
  %x = gpu.global_id x
  %c0 = arith.constant 0 : index
  %v = memref.load %src[%x] : {FLOATS}
  %old = memref.atomic_rmw {kind} %v, %dst[{where}] : (f32, {FLOATS}) -> f32
  return
}}"""


def noise(count):
    return np.random.default_rng(1).random(count, np.float32)


def test_a_sum_of_floats_by_atomics_gets_a_note(tmp_path):
    # Small terms vanish after the large ones, and count before them.
    src = np.where(np.arange(4096) % 64 == 63, 1e5, noise(4096)).astype(np.float32)
    done = check(tmp_path, reducing("addf"), {"src": src}, "--coarsen", "4x1")
    assert "kernel.mlir:5:10: note: with these inputs the order decides" in done.stderr


@pytest.mark.parametrize("text, src", [
    (reducing("addf"), np.float32(range(500))), (reducing("addf"), noise(2)),
    (reducing("maximumf"), noise(500)), (reducing("addf", "%x"), noise(500))])
def test_atomics_whose_order_does_not_show_get_none(tmp_path, text, src):
    assert "the order decides" not in check(tmp_path, text, {"src": src}).stderr


def test_angles_past_pi_get_a_note(tmp_path):
    sine = mapping("%r = math.sin %v : f32")
    assert "[-pi, pi]" not in check(tmp_path, sine, {"src": np.float32([-np.pi, 0, 3])}).stderr
    said = check(tmp_path, sine, {"src": noise(256) * 1e7}).stderr
    assert "kernel.mlir:4:6: note: this takes angles up to" in said


def test_a_magnified_error_is_allowed(tmp_path):
    text = mapping("%one = arith.constant 1.0 : f32", "%e = math.exp %v : f32",
                   "%r = arith.subf %e, %one : f32")
    assert "passed" in check(tmp_path, text, {"src": noise(256) * 1e-4}).stdout


def test_small_values_are_not_black(tmp_path):
    """--relaxed drops the sum's rounding, which is all that the result holds."""
    text = mapping("%one = arith.constant 1.0 : f32", "%s = arith.addf %v, %one : f32",
                   "%r = arith.subf %s, %one : f32")
    assert "differs" in check(tmp_path, text, {"src": noise(64) * 1e-6}, "--relaxed", status=1).stdout


IMAGE = "memref<?x?xf32, #texel.image<edge = wrap>>"


def test_either_side_of_a_tie_is_right(tmp_path):
    text = f"""func.func @k(%src: {IMAGE}, %dst: memref<?x?xvector<4xf32>>) {{
  %x = gpu.global_id x
  %y = gpu.global_id y
  %i = arith.index_cast %x : index to i32
  %f = arith.sitofp %i : i32 to f32
  %shift = arith.constant -99.5 : f32
  %width = arith.constant 100.0 : f32
  %c = arith.addf %f, %shift : f32
  %u = arith.divf %c, %width : f32
  %uv = vector.broadcast %u : f32 to vector<2xf32>
  %g = texel.gather %src, %uv component 0 : {IMAGE}
  memref.store %g, %dst[%y, %x] : memref<?x?xvector<4xf32>>
  return
}}"""
    src = noise((100, 100))
    for flags in [], ["--relaxed"]:
        assert "passed" in check(tmp_path, text, {"src": src}, "--size", "dst=100x1", *flags).stdout


def test_levels_blend_with_few_bits(tmp_path):
    text = f"""func.func @k(%src: {IMAGE} {{texel.mips}}, %lods: {FLOATS}, %dst: {FLOATS}) {{
  %x = gpu.global_id x
  %lod = memref.load %lods[%x] : {FLOATS}
  %uv = arith.constant dense<0.125> : vector<2xf32>
  %step = arith.constant dense<[0.25, 0.0]> : vector<2xf32>
  %none = arith.constant dense<0.0> : vector<2xf32>
  %r = texel.sample %src, %uv grad %step, %none bias %lod : {IMAGE}
  memref.store %r, %dst[%x] : {FLOATS}
  return
}}"""
    inputs = {"src": np.float32(np.indices((4, 4)).sum(0) % 2), "lods": noise(64)}
    assert "passed" in check(tmp_path, text, inputs, "--size", "dst=64").stdout
