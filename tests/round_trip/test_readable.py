"""The text reads like the source, and means what the SPIR-V does."""
import re
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from harness import EXAMPLES, kernel, texel
from readability import faults
from round_trip import LANGUAGES

FLOATS = "memref<?xf32>"
WORDS = "memref<?xi32>"
TEXTS = [*LANGUAGES, "msl"]


def emitted(source, language, *flags):
    return texel("compile", source, "--emit", language, *flags).stdout


def main_of(text):
    """The entry point's statements."""
    body = re.search(r"void (?:main|comp_main|main0)\(.*?\n\{\n(.*?)\n\}", text, re.S)[1]
    return [line.strip() for line in body.splitlines()]


@pytest.mark.parametrize("language", TEXTS)
@pytest.mark.parametrize("flags", [[], ["--mode", "buffer", "--target", "vulkan1.0"]])
def test_the_examples_have_no_faults(language, flags):
    # With its images in buffers, light_culling needs more bindings than Vulkan 1.0 promises.
    paths = [path for path in sorted(EXAMPLES.glob("*.mlir")) if not flags or path.stem != "light_culling"]
    text = "".join(emitted(path, language, *flags) for path in paths)
    counts = faults(text)
    assert counts.pop("lines") > 1000
    assert counts == {}
    functions = re.findall(r"^(.*)\n(?:static inline .*\n)?(?:void|\w*(?:float|vec|int|bool)\d?) (\w+)\(",
                           text, re.M)
    helpers = [(name, above) for above, name in functions if not re.match("main$|comp_main$|spv", name)]
    assert len(helpers) > 50
    assert [name for name, above in helpers if not above.startswith("// ")] == []


def test_the_faults_are_found():
    lines = ["uint _12 = a;", "x = int(0u);", "x = ivec2(uvec2(1u, 2u));", "x = isnan(vec4(0.0));",
             "for (;;)", "x = 0.199999988079071044921875;", "x = vec2(0.2, 16777216.0) * 0.1lf;"]
    assert faults("\n".join(lines)) == {"lines": 7, "nameless": 1, "cast of a constant": 2, "long float": 1,
                                        "test of a constant": 1, "endless for": 1}


def test_main_reads_like_the_source():
    lines = main_of(emitted("example:blur", "glsl"))
    for line in ["for (int dy = first; dy < end; dy++)", "precise float falloff = -0.5 / variance;",
                 "int sx = x + dx;", "vec4 pixel = load_src(sx, sy);",
                 "imageStore(dst, ivec2(x, y), round_to_rgba8(mean));"]:
        assert line in lines


def test_the_exact_layout_has_the_names_and_no_machinery_in_helpers():
    text = emitted("example:blur", "glsl", "--layout", "exact")
    assert "load_src" not in text and "round_to_rgba8" not in text
    assert any(line.startswith("vec4 pixel = texelFetch(") for line in main_of(text))
    assert faults(text)["long float"] == 0


TAPS = f"""func.func @k(%src: {FLOATS}, %dst: {FLOATS}) {{
  %x = gpu.global_id x
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0.25 : f32
  %total = scf.for %tap = %c0 to %c3 step %c1 iter_args(%before = %zero) -> f32 {{
    %at = arith.addi %x, %tap : index
    %luma = memref.load %src[%at] : {FLOATS}
    %bright = math.tanh %luma : f32
    %after = arith.addf %before, %bright : f32
    scf.yield %after : f32
  }}
  memref.store %total, %dst[%x] : {FLOATS}
  return
}}"""


@pytest.mark.parametrize("language", [*TEXTS, "spvasm", "mlir"])
@pytest.mark.parametrize("level", ["none", "speed", "size"])
def test_names_survive(tmp_path, language, level):
    text = emitted(kernel(tmp_path, TAPS), language, "--opt", level, "--coarsen", "1x1")
    assert {"x", "luma", "bright", "after"} <= set(re.findall(r"(\w+) = ", text))


@pytest.mark.parametrize("language", [*TEXTS, "spvasm"])
def test_copies_are_numbered(tmp_path, language):
    text = emitted(kernel(tmp_path, TAPS), language, "--coarsen", "2x1")
    assert re.findall(r"\b(luma(?:_\d+)?) = ", text)[:2] == ["luma", "luma_1"]


def test_names_change_no_code(tmp_path):
    numbers = {}
    nameless = re.sub(r"%(?!src|dst)\w+", lambda name: f"%{numbers.setdefault(name[0], len(numbers))}", TAPS)
    for name, text in [("named", TAPS), ("nameless", nameless)]:
        texel("compile", kernel(tmp_path, text), "--emit", "spirv", "-o", tmp_path / name)
    assert (tmp_path / "named").read_bytes() == (tmp_path / "nameless").read_bytes()
    assert faults(emitted(kernel(tmp_path, nameless), "glsl")).keys() == {"lines"}


@pytest.mark.parametrize("example", ["blur", "mandelbrot", "dither"])
def test_the_disassembly_is_the_module(tmp_path, example):
    def plain(binary):
        subprocess.run(["spirv-opt", "--compact-ids", binary, "-o", binary], check=True)
        return binary.read_bytes()[20:]

    text = emitted(f"example:{example}", "spvasm")
    subprocess.run(["spirv-as", "--target-env", "spv1.0", kernel(tmp_path, text), "-o", tmp_path / "a"],
                   check=True)
    texel("compile", f"example:{example}", "--emit", "spirv", "-o", tmp_path / "b")
    assert plain(tmp_path / "a") == plain(tmp_path / "b")
    assert not re.search(r"^ *%\d+ = Op(?!TypeFunction|TypeArray|Constant|ExtInstImport)", text, re.M)


def test_the_disassembly_is_indented_by_blocks():
    text = emitted("example:blur", "spvasm")
    depths = [len(re.search(rf"^( *)%{name} = ", text, re.M)[1])
              for name in ("x", "variance", "pixel", "mean")]
    assert depths == [2, 4, 8, 4]


def test_floats_read_back_exactly(run):
    bits = np.random.default_rng(3).integers(0x00800000, 0x7F800000, 60, np.uint32)
    # The first is the float whose shortest digits round otherwise by way of a double.
    values = np.concatenate([np.uint32([0x15AE43FD]).view(np.float32), bits.view(np.float32),
                             np.float32([0.1, -0.3, 1e8, 16777216, 1e-4, 3.4028235e38])])
    table = f"memref<{len(values)}xf32>"
    words = ", ".join(f"0x{word:08X}" for word in values.view(np.uint32))
    text = f"""memref.global "private" constant @numbers : {table} = dense<[{words}]>
func.func @k(%dst: {table}) {{
  %x = gpu.global_id x
  %table = memref.get_global @numbers : {table}
  %v = memref.load %table[%x] : {table}
  memref.store %v, %dst[%x] : {table}
  return
}}"""
    assert_array_equal(run(text, {}), values)


def test_variables_that_swap(run):
    text = """func.func @k(%dst: memref<6xi32>) {
  %0 = gpu.global_id x
  %1 = arith.constant 0 : index
  %2 = arith.constant 1 : index
  %3 = arith.constant 1 : i32
  %4 = arith.constant 2 : i32
  %5:3 = scf.for %6 = %1 to %0 step %2 iter_args(%7 = %3, %8 = %4, %9 = %3) -> (i32, i32, i32) {
    %10 = arith.muli %7, %9 : i32
    %11 = arith.addi %10, %8 : i32
    scf.yield %8, %7, %11 : i32, i32, i32
  }
  memref.store %5#2, %dst[%0] : memref<6xi32>
  return
}"""
    want, (a, b, c) = [], (1, 2, 1)
    for _ in range(6):
        want.append(c)
        a, b, c = b, a, a * c + b
    assert run(text, {}).tolist() == want


def test_a_nameless_read_stays_before_a_write(run):
    text = f"""func.func @k(%dst: {WORDS}) {{
  %0 = gpu.global_id x
  %1 = arith.constant 7 : i32
  %2 = memref.load %dst[%0] : {WORDS}
  %3 = arith.muli %2, %1 : i32
  memref.store %1, %dst[%0] : {WORDS}
  %4 = memref.load %dst[%0] : {WORDS}
  %5 = arith.muli %4, %3 : i32
  %6 = arith.addi %5, %1 : i32
  memref.store %6, %dst[%0] : {WORDS}
  return
}}"""
    assert run(text, {"dst": np.int32([1, 2, 3])}).tolist() == [7 * (7 * n) + 7 for n in (1, 2, 3)]


def test_nameless_sums_keep_their_order(run):
    text = f"""func.func @k(%dst: {FLOATS}, %big: f32) {{
  %0 = gpu.global_id x
  %1 = memref.load %dst[%0] : {FLOATS}
  %2 = arith.addf %1, %big : f32
  %3 = arith.subf %2, %big : f32
  %4 = arith.subf %big, %big : f32
  %5 = arith.subf %3, %4 : f32
  memref.store %5, %dst[%0] : {FLOATS}
  return
}}"""
    values, big = np.float32([1, 13]), np.float32(1e8)
    assert_array_equal(run(text, {"dst": values}, "--set", "big=1e8"), (values + big) - big)


# Keywords, functions that the text calls, its helpers, its resources, and numbered copies of each other.
NAMES = """min max in out float half sample main push dst gl_x spvA __a a.b a_b a_b_1 a-b INFINITY load_src
    clamp_index x x_1 texelLocal0x texelName0x imageLoad float4 M_PI_F _12 $ result kernel""".split()


def test_any_value_name_compiles(run):
    source = "memref<?xf32, #texel.image<edge = clamp>>"
    steps = "\n".join(f"  %{name} = arith.addf %{before}, %first : f32"
                      for before, name in zip(["first", *NAMES], NAMES))
    text = f"""func.func @k(%output: {FLOATS} {{texel.name = "dst"}}, %src: {source}) {{
  %id = gpu.global_id x
  %first = memref.load %src[%id] : {source}
{steps}
  memref.store %{NAMES[-1]}, %output[%id] : {FLOATS}
  return
}}"""
    assert run(text, {"src": np.float32([1, 2])}).tolist() == [len(NAMES) + 1, 2 * (len(NAMES) + 1)]


def test_an_arguments_name_cannot_end_a_comment(tmp_path):
    text = TAPS.replace(f"%src: {FLOATS}", f'%src: {FLOATS} {{texel.name = "a\\0Ab\\\\"}}')
    glsl = kernel(tmp_path, emitted(kernel(tmp_path, text), "glsl"), "k.comp")
    assert "// An element of a_b_;" in glsl.read_text()
    subprocess.run(["glslangValidator", "-V", glsl, "-o", tmp_path / "k.spv"], check=True)


@pytest.mark.parametrize("language", ["hlsl", "msl"])
def test_no_signed_sum_can_overflow_where_that_is_undefined(language):
    lines = main_of(emitted("example:blur", language))
    assert "for (int dx = first; dx < end; dx++)" in lines
    assert "uint dx2 = uint(dx) * uint(dx);" in lines or "int dx2 = int(uint(dx) * uint(dx));" in lines


def test_msl_forbids_contraction():
    assert "#pragma STDC FP_CONTRACT OFF" in emitted("example:blur", "msl")
