"""The reference's results, against NumPy and values worked out from the definitions."""
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from reference_runs import compute, function, noise

F32 = np.float32


def elementwise(folder, operation, a, b=None, types=("f32", "f32")):
    source, result = (f"memref<{len(a)}x{type}>" for type in types)
    text = function(f"%as: {source}, %bs: {source}, %dst: {result}", f"""
      %a = memref.load %as[%x] : {source}
      %b = memref.load %bs[%x] : {source}
      {operation if '%r =' in operation else '%r = ' + operation}
      memref.store %r, %dst[%x] : {result}""")
    return compute(folder, text, **{"as": a, "bs": a if b is None else b})


@pytest.mark.parametrize(
    "name", "sin cos tan asin acos atan sinh cosh tanh asinh atanh exp expm1 log log2 log10 log1p "
    "sqrt erf erfc".split())
def test_functions(tmp_path, name):
    a = F32([0.01, 0.3, 0.99])
    assert_allclose(elementwise(tmp_path, f"math.{name} %a : f32", a), [getattr(math, name)(x) for x in a],
                    2e-7)


@pytest.mark.parametrize("mode, expected", [
    ("to_nearest_even", [2048, 2052, -2048, np.inf]), ("downward", [2048, 2050, -2050, 65504]),
    ("upward", [2050, 2052, -2048, np.inf]), ("toward_zero", [2048, 2050, -2048, 65504]),
    ("to_nearest_away", [2050, 2052, -2050, np.inf])])
def test_rounding_modes(tmp_path, mode, expected):
    a = F32([2049, 2051, -2049, 70000])
    assert_array_equal(elementwise(tmp_path, f"arith.truncf %a {mode} : f32 to f16", a, types=("f32", "f16")),
                       expected)


def test_wide_integers_round_once(tmp_path):
    a = np.int64([2**62 + 2**38 + 1])
    assert elementwise(tmp_path, "arith.sitofp %a : i64 to f32", a,
                       types=("i64", "f32"))[0] == 2.0**62 + 2.0**39


def test_powers(tmp_path):
    a, b = np.int32([3, -2, 2, -1, 7]), np.int32([4, 5, -1, -3, 0])
    assert_array_equal(elementwise(tmp_path, "math.ipowi %a, %b : i32", a, b, ("i32", "i32")),
                       [81, -32, 0, -1, 1])


@pytest.mark.parametrize("operation, expected", [
    ("texel.mix %a, %b, %a : V", lambda a, b: a * (1 - a) + b * a), ("texel.cross %a, %b : V", np.cross),
    ("texel.step %a, %b : V", lambda a, b: b >= a), ("texel.fract %b : V", lambda a, b: b % 1),
    ("texel.normalize %a : V", lambda a, b: a / np.linalg.norm(a, axis=1, keepdims=True)),
    ("%d = texel.dot %a, %b : V\n%r = texel.clamp %b, %d, %d : V, f32", lambda a, b:
     (a * b).sum(1)[:, None].repeat(3, 1)),
    ("%l = arith.constant -1.0 : f32\n%h = arith.constant 1.0 : f32\n"
     "%r = texel.smoothstep %l, %h, %b : V, f32",
     lambda a, b: (t := np.clip((b + 1) / 2, 0, 1)) * t * (3 - 2 * t))
])
def test_pixel_maths(tmp_path, operation, expected):
    a, b = noise(8, 3), noise(8, 3)[::-1] * 4 - 2
    got = elementwise(tmp_path, operation.replace("V", "vector<3xf32>"), a, b, ("vector<3xf32>",) * 2)
    assert_allclose(got, expected(a, b), atol=1e-6)


def test_views_compose(tmp_path):
    text = function(
        "%src: memref<24xf32>, %dst: memref<4x3xf32>", """
      %rows = memref.expand_shape %src [[0, 1]] output_shape [4, 6] : memref<24xf32> into memref<4x6xf32>
      %some = memref.subview %rows[1, 0] [3, 3] [1, 2]
          : memref<4x6xf32> to memref<3x3xf32, strided<[6, 2], offset: 6>>
      %turned = memref.transpose %some (i, j) -> (j, i)
          : memref<3x3xf32, strided<[6, 2], offset: 6>> to memref<3x3xf32, strided<[2, 6], offset: 6>>
      %v = memref.load %turned[%y, %x] : memref<3x3xf32, strided<[2, 6], offset: 6>>
      memref.store %v, %dst[%y, %x] : memref<4x3xf32>""")
    src = noise(24)
    assert_array_equal(compute(tmp_path, text, src=src),
                       np.vstack([src.reshape(4, 6)[1:, ::2].T, np.zeros(3)]))


def collective(folder, operation):
    """Over two workgroups of 64, in subgroups of 32."""
    text = function("%src: memref<128xi32>, %dst: memref<128xi32>", f"""
      %v = memref.load %src[%x] : memref<128xi32>
      %one = arith.constant 1 : i32
      %width = arith.constant 32 : i32
      {operation}
      memref.store %r, %dst[%x] : memref<128xi32>""", "texel.workgroup = [64]")
    return compute(folder, text, "--target", "desktop", src=np.arange(128, dtype=np.int32))


IDS = np.arange(128)


@pytest.mark.parametrize("operation, expected", [
    ("%r = gpu.subgroup_reduce add %v : (i32) -> i32", IDS.reshape(4, 32).sum(1).repeat(32)),
    ("%r = gpu.subgroup_reduce maxsi %v cluster(size = 4, stride = 2) : (i32) -> i32", IDS | 6),
    ("%r = gpu.all_reduce add %v {} : (i32) -> i32", IDS.reshape(2, 64).sum(1).repeat(64)),
    ("%r = gpu.all_reduce %v {\n^bb(%a: i32, %b: i32):\n%m = arith.maxsi %a, %b : i32\n"
     "gpu.yield %m : i32\n} : (i32) -> i32",
     IDS | 63), ("%r, %ok = gpu.shuffle xor %v, %one, %width : i32", IDS ^ 1),
    ("%s, %ok = gpu.shuffle down %v, %one, %width : i32\n%r = arith.select %ok, %s, %one : i32",
     np.where(IDS % 32 == 31, 1, IDS + 1)),
    ("""%odd = arith.trunci %v : i32 to i1
        %part = scf.if %odd -> i32 {
          %first = gpu.subgroup_broadcast %v, first_active_lane : i32
          scf.yield %first : i32
        } else {
          scf.yield %one : i32
        }
        %r = gpu.subgroup_reduce add %part : (i32) -> i32""", 16 * (IDS // 32 * 32 + 1) + 16)
])
def test_collectives(tmp_path, operation, expected):
    assert_array_equal(collective(tmp_path, operation), expected)


def sampled(folder, image, view, lookup, points, *flags, result="f32"):
    points = F32(points)
    point = f"vector<{points.shape[1]}xf32>"
    text = function(
        f"%src: !Image, %points: memref<{len(points)}x{point}>, %dst: memref<{len(points)}x{result}>", f"""
      %p = memref.load %points[%x] : memref<{len(points)}x{point}>
      %half = arith.constant 0.5 : f32
      %r = {lookup} : !Image
      memref.store %r, %dst[%x] : memref<{len(points)}x{result}>""",
        before=f"!Image = memref<{'?x' * image.ndim}f32, #texel.image<{view}>>")
    return compute(folder, text, *flags, src=F32(image), points=points)


@pytest.mark.parametrize("edge, padding", [("zero", "constant"), ("clamp", "edge"), ("wrap", "wrap"),
                                           ("mirror", "symmetric")])
def test_bilinear_filter(tmp_path, edge, padding):
    image, points = noise(4, 8), noise(40, 2) * 2 - 0.5
    padded = np.pad(image, 8, padding)
    expected = [np.interp(v * 4 + 7.5, range(20), [np.interp(u * 8 + 7.5, range(24), row) for row in padded])
                for u, v in points]
    assert_allclose(sampled(tmp_path, image, f"edge = {edge}", "texel.sample %src, %p", points), expected,
                    atol=1e-5)


def test_levels_blend(tmp_path):
    image = np.array([[0, 4], [8, 12]])
    assert sampled(tmp_path, image, "edge = clamp", "texel.sample %src, %p lod %half", [[0.25, 0.25]],
                   "--mips", "src")[0] == 3


def test_gather_order_and_depths(tmp_path):
    image = np.array([[0.1, 0.2], [0.7, 0.4]])
    gathered = sampled(tmp_path, image, "", "texel.gather %src, %p", [[0.5, 0.5]], result="vector<4xf32>")
    assert_allclose(gathered, [[0.7, 0.4, 0.2, 0.1]], 1e-6)
    assert sampled(tmp_path, image, "", "texel.sample %src, %p compare less %half", [[0.5, 0.5]])[0] == 0.25


def test_cubes_are_seamless(tmp_path):
    """Faces run +x, -x, +y, -y, +z, -z. The left of +x meets the right of +z, and their tops meet +y."""
    faces = np.arange(24).reshape(6, 2, 2)
    points = [[1, 0.5, 0.5], [-1, 0.5, 0.5], [0.5, -1, 0.5], [1, 0.5, 1], [1, 1, 1]]
    expected = [faces[0, 0, 0], faces[1, 0, 1], faces[3, 0, 1], (faces[0, 0, 0] + faces[4, 0, 1]) / 2,
                (faces[0, 0, 0] + faces[4, 0, 1] + faces[2, 1, 1]) / 3]
    assert_allclose(sampled(tmp_path, faces, "kind = cube", "texel.sample %src, %p", points), expected, 1e-6)


def test_an_intermediate_keeps_its_format(tmp_path):
    text = """
      !Any = memref<?xf32, #texel.image>
      !Bytes = memref<?xf32, #texel.image<format = r8>>
      func.func private @third(%src: !Any, %dst: !Any) {
        %x = gpu.global_id x
        %three = arith.constant 3.0 : f32
        %v = memref.load %src[%x] : !Any
        %r = arith.divf %v, %three : f32
        memref.store %r, %dst[%x] : !Any
        return
      }
      func.func @effect(%src: !Any, %dst: !Any) attributes {texel.pipeline} {
        %c0 = arith.constant 0 : index
        %width = memref.dim %src, %c0 : !Any
        %bytes = memref.alloc(%width) : !Bytes
        %between = memref.memory_space_cast %bytes : !Bytes to !Any
        func.call @third(%src, %between) : (!Any, !Any) -> ()
        func.call @third(%between, %dst) : (!Any, !Any) -> ()
        return
      }"""
    src = noise(9)
    assert_allclose(compute(tmp_path, text, src=src), np.round(src / 3 * 255) / 255 / 3, 1e-6)


A, B = noise(3, 3), noise(3, 3).T * 2


@pytest.mark.parametrize("loops, expected", [
    ("linalg.matmul ins(%a, %b : !M, !M) outs(%dst : !M)", A @ B),
    ("linalg.transpose ins(%a : !M) outs(%dst : !M) permutation = [1, 0]", A.T),
    ("linalg.map { arith.subf } ins(%a, %b : !M, !M) outs(%dst : !M)", A - B),
    ("""affine.for %i = 0 to 3 { affine.for %j = 1 to 3 {
          %left = affine.load %dst[%i, %j - 1] : !M
          %v = affine.load %a[%i, (%j + 2) mod 3] : !M
          %sum = arith.addf %left, %v : f32
          affine.store %sum, %dst[%i, %j] : !M } }""", A.cumsum(1) - A),
    ("""scf.forall (%i, %j) in (2, 3) {
          %v = memref.load %a[%j, %i] : !M
          memref.store %v, %dst[%i, %j] : !M }""", A.T * [[1], [1], [0]])])
def test_whole_image_loops(tmp_path, loops, expected):
    text = f"!M = memref<3x3xf32>\nfunc.func @k(%a: !M, %b: !M, %dst: !M) {{\n{loops}\nreturn\n}}"
    assert_allclose(compute(tmp_path, text, a=A, b=B), expected, atol=1e-6)
