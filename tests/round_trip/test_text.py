"""What SPIRV-Cross alone writes wrongly. GLSL and HLSL are run; MSL, which nothing here compiles, is read."""
import json
import operator
import re
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from harness import error, kernel, texel
from placed import LAYOUTS, SAMPLED, SAMPLED_RESULT, TEXTURES, copier

FLOATS = "memref<?xf32>"
WORDS = "memref<?xi32>"
TEXTURE = "memref<?x?xf32, #texel.image<format = r32f, edge = clamp>>"


def emitted(folder, text, language, *flags):
    return texel("compile", kernel(folder, text), "--emit", language, *flags).stdout


RELATIONS = {"eq": operator.eq, "ne": operator.ne, "lt": operator.lt, "le": operator.le, "gt": operator.gt,
             "ge": operator.ge}


def comparisons(lanes):
    """Bit i of the result is the ith predicate."""
    real, word = (f"vector<{lanes}x{scalar}>" if lanes > 1 else scalar for scalar in ("f32", "i32"))
    truth = word.replace("i32", "i1")
    tests = "".join(f"""
  %t{i} = arith.cmpf {order}{name}, %l, %r : {real}
  %w{i} = arith.extui %t{i} : {truth} to {word}
  %d{i} = arith.addi %s{i}, %s{i} : {word}
  %s{i + 1} = arith.ori %d{i}, %w{i} : {word}""" for i, (order, name) in enumerate(
        (order, name) for order in "ou" for name in RELATIONS))
    return f"""func.func @k(%a: memref<?x{real}>, %b: memref<?x{real}>, %dst: memref<?x{word}>) {{
  %x = gpu.global_id x
  %l = memref.load %a[%x] : memref<?x{real}>
  %r = memref.load %b[%x] : memref<?x{real}>
  %s0 = memref.load %dst[%x] : memref<?x{word}>{tests}
  memref.store %s12, %dst[%x] : memref<?x{word}>
  return
}}"""


@pytest.mark.parametrize("lanes", [1, 4])
def test_every_predicate_on_nans(run, lanes):
    pairs = np.meshgrid(*[[np.nan, 1, 2, np.inf]] * 2)
    a, b = (np.float32(values).reshape(-1, lanes).squeeze() for values in pairs)
    unordered = np.isnan(a) | np.isnan(b)
    want = np.zeros(a.shape, int)
    for order in "ou":
        for relation in RELATIONS.values():
            want = 2 * want + np.where(unordered, order == "u", relation(a, b))
    assert_array_equal(run(comparisons(lanes), {"a": a, "b": b}), want)


def test_a_table_with_nans(run):
    text = """memref.global "private" constant @table : memref<3xf32> = dense<[0x7FC00000, 0xFF800000, 1.5]>
func.func @k(%dst: memref<3xf32>) {
  %x = gpu.global_id x
  %table = memref.get_global @table : memref<3xf32>
  %v = memref.load %table[%x] : memref<3xf32>
  memref.store %v, %dst[%x] : memref<3xf32>
  return
}"""
    assert_array_equal(run(text, {}), [np.nan, -np.inf, 1.5])


def test_msl_has_no_bare_not_equal(tmp_path):
    text = comparisons(1).replace("cmpf une", "cmpf ule")
    assert "!=" not in emitted(tmp_path, text, "msl")


@pytest.mark.parametrize("space, flags", [
    ("", []), (", #texel.image<format = r32ui>", ["--mode", "read"]),
    (", #texel.image<format = r32i>", ["--mode", "read"])])
def test_atomic_extrema_keep_their_sign(run, space, flags):
    cells = f"memref<4xi32{space}>"
    kinds = ["mins", "maxs", "minu", "maxu"]
    atomics = "".join(f"""
  %c{i} = arith.constant {i} : index
  %old{i} = memref.atomic_rmw {kind} %v, %dst[%c{i}] : (i32, {cells}) -> i32"""
                      for i, kind in enumerate(kinds))
    text = f"""func.func @k(%src: {WORDS}, %dst: {cells}) attributes {{texel.grid = "src"}} {{
  %x = gpu.global_id x
  %v = memref.load %src[%x] : {WORDS}{atomics}
  return
}}"""
    src = np.int32([5, -7, 100, -2, 3] * 40)
    assert run(text, {"src": src, "dst": np.int32([4] * 4)}, *flags).tolist() == [-7, 100, 3, -2]


def test_atomic_minimum_in_workgroup_memory(run):
    text = f"""!Cell = memref<1xi32, 3>
func.func @k(%src: {WORDS}, %dst: {WORDS}) attributes {{texel.workgroup = [4]}} {{
  %x = gpu.global_id x
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %cell = memref.alloc() : !Cell
  %own = gpu.thread_id x
  memref.store %zero, %cell[%own] : !Cell
  gpu.barrier
  %v = memref.load %src[%x] : {WORDS}
  %old = memref.atomic_rmw mins %v, %cell[%c0] : (i32, !Cell) -> i32
  gpu.barrier
  %least = memref.load %cell[%c0] : !Cell
  memref.store %least, %dst[%x] : {WORDS}
  return
}}"""
    assert run(text, {"src": np.int32([1, -5, 2, -3, 4, 4, -9, 1])}).tolist() == [-5] * 4 + [-9] * 4


def test_an_atomics_result_leaves_its_loop(run):
    text = f"""func.func @k(%dst: {WORDS}, %counts: {WORDS}) {{
  %x = gpu.global_id x
  %step = arith.constant 3 : i32
  %limit = arith.constant 10 : i32
  %last = scf.while : () -> i32 {{
    %old = memref.atomic_rmw addi %step, %counts[%x] : (i32, {WORDS}) -> i32
    %more = arith.cmpi slt, %old, %limit : i32
    scf.condition(%more) %old : i32
  }} do {{
  ^body(%unused: i32):
    scf.yield
  }}
  memref.store %last, %dst[%x] : {WORDS}
  return
}}"""
    assert run(text, {"counts": np.int32([1])}, "--unchecked", "--workarounds", "none").tolist() == [10]


def test_an_atomic_on_a_sample_compiles(tmp_path):
    image = "memref<4x2x2xi32, #texel.image<format = r32i, kind = multisample, mode = read>>"
    text = f"""func.func @k(%dst: {image}, %sample: index, %v: i32) attributes {{texel.grid = [2, 2]}} {{
  %x = gpu.global_id x
  %y = gpu.global_id y
  %old = memref.atomic_rmw addi %v, %dst[%sample, %y, %x] : (i32, {image}) -> i32
  return
}}"""
    glsl = kernel(tmp_path, emitted(tmp_path, text, "glsl", "--target", "device"), "k.comp")
    subprocess.run(["glslangValidator", "-V", glsl, "-o", tmp_path / "k.spv"], check=True)


def test_glsl_that_only_stores_bytes_needs_no_int8(tmp_path):
    text = unary("i8", "arith.shrsi %v, %v : i8")
    glsl = kernel(tmp_path, emitted(tmp_path, text, "glsl", "--cap=+StorageBuffer8BitAccess"), "k.comp")
    said = subprocess.run(["glslangValidator", "-V", "--target-env", "vulkan1.1", "-H", glsl, "-o",
                           tmp_path / "k.spv"], check=True, capture_output=True, text=True).stdout
    assert re.findall(r"Capability (\w+)", said) == ["Shader", "StorageBuffer8BitAccess"]


def test_wide_products(run):
    text = f"""func.func @k(%a: {WORDS}, %b: {WORDS}, %dst: {WORDS}) {{
  %x = gpu.global_id x
  %l = memref.load %a[%x] : {WORDS}
  %r = memref.load %b[%x] : {WORDS}
  %low, %high = arith.mului_extended %l, %r : i32
  %both = arith.xori %low, %high : i32
  memref.store %both, %dst[%x] : {WORDS}
  return
}}"""
    a, b = np.random.default_rng(1).integers(0, 2**32, (2, 64), np.uint64)
    a[0] = b[0] = 2**32 - 1
    got = run(text, {"a": np.uint32(a), "b": np.uint32(b)})
    assert_array_equal(got.view(np.uint32), np.uint32((a * b) ^ (a * b >> np.uint64(32))))


GATHER = f"""func.func @k(%src: {TEXTURE}, %dst: memref<1xvector<4xf32>>) {{
  %x = gpu.global_id x
  %uv = arith.constant dense<0.5> : vector<2xf32>
  %g = texel.gather %src, %uv component 0 offsets [[0, 0], [1, 0], [-2, 3], [4, 4]] : {TEXTURE}
  memref.store %g, %dst[%x] : memref<1xvector<4xf32>>
  return
}}"""


def test_gather_offsets(run):
    src = np.arange(256, dtype=np.float32).reshape(16, 16)
    assert run(GATHER, {"src": src}).tolist() == [[src[7, 7], src[7, 8], src[10, 5], src[11, 11]]]


def test_msl_gathers_once_for_each_offset(tmp_path):
    assert re.findall(r"gather\(.*?, (int2\(.*?\)), component::x\)\.w", emitted(tmp_path, GATHER, "msl")) == [
        "int2(0)", "int2(1, 0)", "int2(-2, 3)", "int2(4)"]


def test_a_read_stays_before_a_write(run):
    image = "memref<?x?xf32, #texel.image<mode = read>>"
    text = f"""func.func @k(%src: {image}, %dst: memref<?x?xf32>) {{
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c = arith.constant 9.0 : f32
  %v = memref.load %src[%y, %x] : {image} memref.store %c, %src[%y, %x] : {image}
  memref.store %v, %dst[%y, %x] : memref<?x?xf32>
  return
}}"""
    assert run(text, {"src": np.float32([[1, 2]])}, "--unchecked").tolist() == [[1, 2]]


def test_inverse_hyperbolics(run):
    text = f"""func.func @k(%src: {FLOATS}, %dst: {FLOATS}) {{
  %x = gpu.global_id x
  %v = memref.load %src[%x] : {FLOATS}
  %a = math.atanh %v fastmath<afn> : f32
  %b = math.asinh %a fastmath<afn> : f32
  %e = math.exp %b : f32
  %one = arith.constant 1.0 : f32
  %f = arith.addf %e, %one : f32
  %c = math.acosh %f fastmath<afn> : f32
  memref.store %c, %dst[%x] : {FLOATS}
  return
}}"""
    src = np.float32([-0.9, -0.2, 0.4, 0.8])
    assert_allclose(run(text, {"src": src}), np.arccosh(np.exp(np.arcsinh(np.arctanh(src))) + 1), rtol=1e-4)


def test_subgroups_are_numbered(run):
    text = """func.func @k(%dst: memref<128xvector<3xindex>>) attributes {texel.workgroup = [64]} {
  %x = gpu.global_id x
  %id = gpu.subgroup_id : index
  %count = gpu.num_subgroups : index
  %size = gpu.subgroup_size : index
  %all = vector.from_elements %id, %count, %size : vector<3xindex>
  memref.store %all, %dst[%x] : memref<128xvector<3xindex>>
  return
}"""
    ids, counts, sizes = run(text, {}, "--target", "device").T
    assert_array_equal(ids, np.arange(128) % 64 // sizes)
    assert_array_equal(counts, -(-64 // sizes))


@pytest.mark.parametrize("language, qualifier", [("glsl", "coherent"), ("hlsl", "globallycoherent")])
@pytest.mark.parametrize("target", ["vulkan1.0", "vulkan1.3"])
def test_coherent_memory_stays_so(tmp_path, language, qualifier, target):
    image = "memref<4xf32, #texel.image<mode = read>>"
    text = f"""func.func @k(%image: {image} {{texel.coherent}}, %words: memref<4xf32> {{texel.coherent}}) {{
  %x = gpu.global_id x
  %v = memref.load %words[%x] : memref<4xf32>
  memref.store %v, %image[%x] : {image}
  %w = memref.load %image[%x] : {image}
  memref.store %w, %words[%x] : memref<4xf32>
  return
}}"""
    assert len(re.findall(rf"\b{qualifier}\b", emitted(tmp_path, text, language, "--target", target))) == 2


# Keywords, types, macros and functions of the three languages, and names that the emitted code makes up.
NAMES = """sampler texture2D VULKAN float4 new in out buffer texture kernel device half uint2 vec3
    mat2x3 image2D floatBitsToUint uintBitsToFloat asfloat texelFetch main main0 push push_gain
    gl_GlobalInvocationID GL_core_profile __LINE__ _12 0 a.b a_b a-b a__b $ data src_block
    _src_sampler srcSmplr SPIRV_Cross_Input spvFMul comp_main M_PI_F INFINITY template this int16_t
    min16float Texture2D shared precise cbuffer linear metal thread texelName0x""".split()


def adding(buffers, parameters):
    arguments = [f"%{name}: {FLOATS}" for name in buffers] + [f"%{name}: f32" for name in parameters]
    terms = [f"%load{i}" for i in range(len(buffers))] + [f"%{name}" for name in parameters]
    return "\n".join([
        f"func.func @k(%dst: {FLOATS}, %src: {TEXTURE}, {', '.join(arguments)}) {{", "%id = gpu.global_id x",
        "%uv = arith.constant dense<0.5> : vector<2xf32>", f"%sum0 = texel.sample %src, %uv : {TEXTURE}",
        *(f"%load{i} = memref.load %{name}[%id] : {FLOATS}" for i, name in enumerate(buffers)),
        *(f"%sum{i + 1} = arith.addf %sum{i}, {term} : f32" for i, term in enumerate(terms)),
        f"memref.store %sum{len(terms)}, %dst[%id] : {FLOATS}", "return }"])


@pytest.mark.parametrize("first", range(0, len(NAMES), 14))
def test_any_name_compiles(run, first):
    """Each is a buffer in one part, and a parameter in the next."""
    buffers, parameters = NAMES[first:first + 14], ["gain", *(NAMES * 2)[first + 14:first + 28]]
    inputs = {f"arg{2 + i}": np.float32([i]) for i in range(len(buffers))}
    values = [word for i in range(len(parameters)) for word in ("--set", f"arg{2 + len(buffers) + i}=100")]
    got = run(adding(buffers, parameters), {"src": np.float32([[0.5]]), **inputs}, "--size", "dst=1", *values)
    assert got.tolist() == [0.5 + sum(range(len(buffers))) + 100 * len(parameters)]


def test_msl_names_and_slots(tmp_path):
    taken = "new kernel device float4 sampler M_PI_F main0 srcSmplr template metal".split()
    text = adding(["plain", *taken], ["gain"])
    interface = json.loads(emitted(tmp_path, text, "interface", "--target", "roadmap-2022"))["kernels"][0]
    slots = re.findall(r"(\w+) \[\[(buffer|texture|sampler)\((\d+)\)\]\]",
                       emitted(tmp_path, text, "msl", "--target", "roadmap-2022"))
    want = [("buffer", len(interface["bindings"]))]
    for binding in interface["bindings"]:
        kinds = ["texture", "sampler"] if binding["name"] == "src" else ["buffer"]
        want += [(kind, binding["binding"]) for kind in kinds]
    assert sorted((kind, int(slot)) for _, kind, slot in slots) == sorted(want)
    names = [name for name, _, _ in slots]
    assert len(set(names)) == len(names) and {"dst", "src", "plain"} <= set(names)
    assert set(names) & set(taken) == {"srcSmplr"}


def unary(element, operation):
    return f"""func.func @k(%dst: memref<4x{element}>) {{
  %x = gpu.global_id x
  %v = memref.load %dst[%x] : memref<4x{element}>
  %r = {operation}
  memref.store %r, %dst[%x] : memref<4x{element}>
  return
}}"""


@pytest.mark.parametrize("language, text, capabilities, cause", [
    ("hlsl", unary("i8", "arith.muli %v, %v : i8"), "+Int8,+StorageBuffer8BitAccess", "no 8-bit integers"),
    ("hlsl", unary("f64", "math.sqrt %v : f64"), "+Float64", "functions of f64"),
    ("hlsl", unary("i64", "memref.atomic_rmw addi %v, %dst[%x] : (i64, memref<4xi64>) -> i64"),
     "+Int64,+Int64Atomics", "32-bit atomics"),
    ("msl", unary("f64", "arith.addf %v, %v : f64"), "+Float64", "no f64")])
def test_what_a_language_lacks_is_refused(tmp_path, language, text, capabilities, cause):
    said = error("compile", kernel(tmp_path, text), "--emit", language, f"--cap={capabilities}")
    assert re.search(f"kernel.mlir:1:1: error: .*{language.upper()}.*{cause}", said)


def test_an_infinite_double_is_spelled_so_that_it_compiles(run):
    text = unary("f32", """arith.extf %v : f32 to f64
      %infinity = arith.constant 0x7FF0000000000000 : f64
      %finite = arith.cmpf olt, %r, %infinity : f64
      %flag = arith.uitofp %finite : i1 to f32""").replace("store %r", "store %flag")
    values = np.array([1, np.inf, -np.inf, 3e38], np.float32)
    assert_array_equal(run(text, {"dst": values}), values < np.inf)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_parameters_keep_their_places(run, layout, request):
    if request.node.callspec.id == "hlsl-pushed":
        pytest.skip("HLSL has macros in place of specialisation constants")
    text, values, want = copier(LAYOUTS[layout])
    np.testing.assert_array_equal(run(text, {}, *values, "--target", "desktop"), want)


def test_a_sampler_stands_apart(run):
    assert (run(SAMPLED, TEXTURES, "--target", "desktop") == SAMPLED_RESULT).all()
