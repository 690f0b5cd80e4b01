"""Lookups use the image operands that the target has, and pick the same texels without them."""
import numpy as np
import pytest

from harness import error, kernel, run, texel

HEIGHT, WIDTH = 5, 7
CHOICES = [["--mode", "fetch"], ["--mode", "fetch", "--target", "vulkan1.0"], ["--mode", "read"],
           ["--mode", "buffer"]]


def lookup_kernel(folder, operation, settings="edge = wrap", element="f32", result="f32"):
    return kernel(folder, f"""!Image = memref<?x?x{element}, #texel.image<{settings}>>
func.func @k(%src: !Image, %points: memref<?xvector<2xf32>>, %steps: memref<?xvector<2xi32>>,
             %dst: memref<?x{result}>) {{
  %x = gpu.global_id x
  %uv = memref.load %points[%x] : memref<?xvector<2xf32>>
  %step = memref.load %steps[%x] : memref<?xvector<2xi32>>
  %u = vector.extract %uv[0] : f32 from vector<2xf32>
  %near = arith.constant dense<[2, -1]> : vector<2xi32>
  %far = arith.constant dense<[100, -1]> : vector<2xi32>
  %r = {operation} : !Image
  memref.store %r, %dst[%x] : memref<?x{result}>
  return
}}""")


def look_up(folder, file, flags):
    """Runs on points at and just beside the borders and centres of texels, with offsets beyond any limit."""
    rng = np.random.default_rng(0)
    points = np.float32(rng.integers(-9, 24, (400, 2)) / 2 / [WIDTH, HEIGHT] + rng.choice([-1e-4, 0, 1e-4],
                                                                                          (400, 2)))
    steps = rng.integers(-50, 50, (400, 2), dtype=np.int32)
    src = rng.random((HEIGHT, WIDTH), np.float32)
    got = run(folder, file, {"src": src, "points": points, "steps": steps}, "--size", "dst=400", *flags)

    def at(xy):
        return src[xy[:, 1].astype(int) % HEIGHT, xy[:, 0].astype(int) % WIDTH]

    return got, at, points * np.float32([WIDTH, HEIGHT]), steps


@pytest.mark.parametrize("flags", CHOICES, ids=" ".join)
def test_nearest_picks_one_texel(tmp_path, flags):
    file = lookup_kernel(tmp_path, "texel.sample %src, %uv offset %step", "edge = wrap, filter = nearest")
    got, at, positions, steps = look_up(tmp_path, file, flags)
    np.testing.assert_array_equal(got, at(np.floor(positions) + steps))


@pytest.mark.parametrize("flags", CHOICES, ids=" ".join)
def test_linear_with_any_offset(tmp_path, flags):
    got, at, positions, steps = look_up(tmp_path,
                                        lookup_kernel(tmp_path, "texel.sample %src, %uv offset %step"), flags)
    first = np.floor(positions - 0.5)
    u, v = (positions - 0.5 - first).T
    wanted = sum(at(first + steps + [x, y]) * (u if x else 1 - u) * (v if y else 1 - v) for x in (0, 1)
                 for y in (0, 1))
    np.testing.assert_allclose(got, wanted, atol=0.01 if flags == CHOICES[0] else 1e-6)


@pytest.mark.parametrize("flags", CHOICES, ids=" ".join)
@pytest.mark.parametrize("clause",
                         ["offset %step", "offset %near", "offsets [[0, 0], [-2, 1], [3, 0], [1, -1]]"])
def test_gathers_pick_the_same_texels(tmp_path, clause, flags):
    file = lookup_kernel(tmp_path, f"texel.gather %src, %uv {clause}", result="vector<4xf32>")
    got, at, positions, steps = look_up(tmp_path, file, flags)
    first = np.floor(positions - np.float32(0.5)) + {"offset %step": steps,
                                                     "offset %near": [2, -1]}.get(clause, 0)
    corners = [[0, 0], [-2, 1], [3, 0], [1, -1]] if "offsets" in clause else [[0, 1], [1, 1], [1, 0], [0, 0]]
    np.testing.assert_array_equal(got, np.stack([at(first + corner) for corner in corners], 1))


@pytest.mark.parametrize("operation, name, operands, capability", [
    ("sample %src, %uv lod %u bias %u offset %near", "r8", "Lod|ConstOffset", None),
    ("sample %src, %uv grad %uv, %uv bias %u min_lod %u", "r8", "Grad|MinLod", "MinLod"),
    ("gather %src, %uv offset %step", "r8", " Offset ", "ImageGatherExtended"),
    ("gather %src, %uv compare less %u offsets [[0, 0], [1, 0], [2, 0], [3, 0]]", "d16", "ConstOffsets",
     "ImageGatherExtended")])
def test_operands_follow_the_target(tmp_path, operation, name, operands, capability):
    file = lookup_kernel(tmp_path, f"texel.{operation}", f"format = {name}",
                         result="vector<4xf32>" if "gather" in operation else "f32")
    flags = ["--mode", "fetch", "--unsupported", "error"]
    code = texel("compile", file, *flags, "--cap=+MinLod").stdout
    assert any(operands in line for line in code.splitlines() if "= OpImage" in line)
    if capability:
        assert f"OpCapability {capability}" not in texel("compile", file, f"--cap=-{capability}").stdout
        said = error("compile", file, *flags, f"--cap=-{capability}")
        assert capability in said and "kernel.mlir:10:" in said


@pytest.mark.parametrize("kind, shape", [("plain", (8, 16)), ("plain", (16,)), ("cube", (6, 8, 8))])
def test_skewed_gradients_give_the_level_of_the_longer(tmp_path, kind, shape):
    lanes = len(shape)
    point = "f32" if lanes == 1 else f"vector<{lanes}xf32>"
    image = f"memref<{'?x' * lanes}f32, #texel.image<format = r16f, kind = {kind}, edge = clamp>>"
    file = kernel(tmp_path, f"""
func.func @k(%src: {image} {{texel.mips}}, %operands: memref<3x64x{point}>, %dst: memref<64xf32>) {{
  %x = gpu.global_id x""" + "".join(f"""
  %c{row} = arith.constant {row} : index
  %v{row} = memref.load %operands[%c{row}, %x] : memref<3x64x{point}>""" for row in range(3)) + f"""
  %r = texel.sample %src, %v0 grad %v1, %v2 : {image}
  memref.store %r, %dst[%x] : memref<64xf32>
  return
}}""")
    rng = np.random.default_rng(1)
    operands = rng.uniform(-1, 1, (3, 64, lanes)[:2 + (lanes > 1)]).astype(np.float32)
    operands[1:] *= 0.2
    inputs = {"src": np.float32(rng.integers(0, 2, shape)), "operands": operands}
    wanted = run(tmp_path, file, inputs, "--device", "reference")
    np.testing.assert_allclose(run(tmp_path, file, inputs, "--mode", "buffer"), wanted, atol=1e-4)
    # A device may take a logarithm's fraction as linear, which is up to 0.09 of a level off.
    np.testing.assert_allclose(run(tmp_path, file, inputs, "--mode", "fetch"), wanted, atol=0.06)
