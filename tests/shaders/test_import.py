"""GLSL and SPIR-V as kernels. The right values are NumPy's, or those of glslang's own SPIR-V."""
import json
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from against_direct import verdict
from harness import TEXEL, error, input_flags, kernel, report, run, shared, texel

SHADERS = sorted(Path(__file__).parent.glob("*.comp"))
HEAD = "#version 450\nlayout(local_size_x = 8, local_size_y = 8) in;\n"
IMAGES = HEAD + """layout(binding = 0, r32f) uniform readonly image2D src;
layout(binding = 1, r32f) uniform writeonly image2D dst;
"""
SCALE = IMAGES + """layout(push_constant) uniform Push { float gain; };
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    float level = imageLoad(src, at).r;
    imageStore(dst, at, vec4(level * gain));
}
"""
TILE = IMAGES + """shared float tile[8][8];
void main() {
    uvec2 own = gl_LocalInvocationID.xy;
    tile[own.y][own.x] = imageLoad(src, ivec2(gl_GlobalInvocationID.xy)).r;
    barrier();
    float mean = (tile[own.y][own.x] + tile[own.y][own.x ^ 1]) / 2;
    imageStore(dst, ivec2(gl_GlobalInvocationID.xy), vec4(mean));
}
"""
PICTURE = np.random.default_rng(5).random((16, 24), dtype=np.float32)


def to_spirv(shader, folder, *flags):
    binary = folder / f"{shader.stem}.spv"
    subprocess.run(["glslangValidator", "-V", "--target-env", "vulkan1.1", *flags, shader, "-o", binary],
                   check=True, capture_output=True)
    return binary


@pytest.mark.parametrize("shader", SHADERS, ids=lambda path: path.stem)
def test_a_shader_gives_what_its_own_spirv_does(shader):
    assert verdict(shader, [])[0] == "same as direct"


@pytest.mark.parametrize("shader", SHADERS, ids=lambda path: path.stem)
def test_optimised_spirv_does_too(shader, tmp_path):
    binary = to_spirv(shader, tmp_path)
    subprocess.run(["spirv-opt", "-O", binary, "-o", binary], check=True)
    assert verdict(binary, [])[0] == "same as direct"


def test_the_shared_cases_pass_as_they_are_and_imported(tmp_path):
    cases = shared("cases/glsl")
    for case in cases.glob("*.comp"):
        comments = re.findall(r"^// (?:in|want|flags|tolerance)\b.*\n", case.read_text(), re.M)
        (tmp_path / f"{case.stem}.mlir").write_text("".join(comments) + texel("import", case).stdout)
    (tmp_path / "choices").write_text("--mode auto\n--device reference\n")
    said = subprocess.run([sys.executable, shared("cases/run"), TEXEL, cases, tmp_path], capture_output=True,
                          text=True).stdout
    assert said.endswith(" 0 failed\n"), said


def test_the_kernel_has_the_shaders_names_and_no_spirv(tmp_path):
    texel("import", kernel(tmp_path, SCALE, "scale.comp"), "-o", tmp_path / "scale.mlir")
    text = (tmp_path / "scale.mlir").read_text()
    assert "spirv." not in text and "%level = memref.load %src[%y, %x]" in text
    assert "fastmath<contract>" in text
    assert np.array_equal(run(tmp_path, tmp_path / "scale.mlir", {"src": PICTURE}, "--set", "gain=2"),
                          PICTURE * 2)


def test_precise_forbids_contraction(tmp_path):
    text = SCALE.replace("imageStore(dst, at, vec4(level * gain));",
                         "precise float exact = level * gain + 1; imageStore(dst, at, vec4(exact));")
    assert "contract" not in texel("import", kernel(tmp_path, text, "a.comp")).stdout


@pytest.mark.parametrize("name, spell", [("a b é.COMP", lambda text: "\ufeff" + text.replace("\n", "\r\n")),
                                         ("a.glsl", lambda text: "#[compute]\n" + text), ("a.txt", str)])
def test_a_shader_as_people_save_it(tmp_path, name, spell):
    (tmp_path / name).write_bytes(spell(SCALE).encode())
    assert np.array_equal(run(tmp_path, tmp_path / name, {"src": PICTURE}, "--set", "gain=4"), PICTURE * 4)


def test_includes_and_macros(tmp_path):
    (tmp_path / "lib").mkdir()
    kernel(tmp_path / "lib", "#pragma once\nfloat twice(float x) { return x * FACTOR; }\n", "twice.glsl")
    text = SCALE.replace("void main", '#include "twice.glsl"\n#include <twice.glsl>\nvoid main')
    shader = kernel(tmp_path, text.replace("level * gain", "twice(level)"), "a.comp")
    flags = ["-I", tmp_path / "lib", "--set", "gain=0"]
    assert np.array_equal(run(tmp_path, shader, {"src": PICTURE}, *flags, "-DFACTOR=8"), PICTURE * 8)
    assert re.search(r"twice.glsl:2:\d+: error: .*FACTOR", error("compile", shader, *flags))
    assert re.search(r"a.comp:6:\d+: error: .*twice.glsl", error("compile", shader))


def test_loose_uniforms_keep_their_initialisers(tmp_path):
    text = SCALE.replace("layout(push_constant) uniform Push { float gain; };", "uniform float gain = 0.5;")
    shader = kernel(tmp_path, text.replace("450", "430"), "a.comp")
    assert np.array_equal(run(tmp_path, shader, {"src": PICTURE}), PICTURE / 2)


def test_shadertoy_has_time_resolution_and_channels(tmp_path):
    shader = kernel(tmp_path, """void mainImage(out vec4 colour, in vec2 at) {
        colour = vec4(at / iResolution.xy, iTime, 1) * texelFetch(iChannel0, ivec2(0), 0).r;
    }""", "toy.glsl")
    got = run(tmp_path, shader, {"iChannel0": np.full((4, 8, 4), 0.5, "f4")}, "--frames", 31,
              "--format", "fragColor=rgba32f", out="fragColor")
    # Its y goes upwards.
    y, x = np.mgrid[3.5:0:-1, 0.5:8]
    assert np.allclose(got[..., :3], np.stack([x / 16, y / 8, np.full_like(x, 0.25)], -1))


def test_bindings_and_layouts_stay(tmp_path):
    text = texel("compile", SHADERS[0], "--emit", "spvasm").stdout
    assert SHADERS[0].stem == "blocks"
    slots = {(each["set"], each["binding"])
             for each in report("compile", SHADERS[0])["kernels"][0]["bindings"]}
    assert slots == {(1, 2), (1, 0), (0, 5)}
    assert "SpecId 4" in text and re.search(r"Offset 16\b", text)


def test_a_sampler_that_filters_and_gathers_stays_one():
    bindings = report("compile", Path(__file__).with_name("images.comp"))["kernels"][0]["bindings"]
    assert {each["binding"] for each in bindings} == set(range(7))


def test_another_dispatch_or_descriptor_is_said(tmp_path):
    shader = kernel(tmp_path, SCALE, "a.comp")
    said = texel("compile", shader, "--mode", "src=fetch", "--coarsen", "2x2").stderr
    assert re.search("'src'.*sampl", said) and " dispatch" in said
    assert " dispatch" not in texel("compile", shader).stderr


def test_check_finds_a_missing_barrier_at_its_line(tmp_path):
    flags = input_flags(tmp_path, {"src": PICTURE})
    texel("check", kernel(tmp_path, TILE, "a.comp"), *flags)
    said = texel("check", kernel(tmp_path, TILE.replace("barrier();", ""), "a.comp"), *flags, status=1).stderr
    assert re.search(r"a.comp:(8|10):5: error: data race: .*'tile'.* line (8|10) with no barrier", said), said


def test_diff_takes_two_files_in_any_languages(tmp_path):
    shader = kernel(tmp_path, SCALE, "a.comp")
    flags = [*input_flags(tmp_path, {"src": PICTURE}), "--set", "gain=3"]
    texel("import", shader, "-o", tmp_path / "port.mlir")
    texel("diff", to_spirv(shader, tmp_path), tmp_path / "port.mlir", *flags)
    other = kernel(tmp_path, SCALE.replace("* gain", "+ gain"), "b.comp")
    assert json.loads(texel("diff", shader, other, *flags, "--json",
                            status=1).stdout)["outputs"][0]["differing"] > 0


@pytest.mark.parametrize("name, text, line, cause", [
    ("a.frag", "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(1); }\n", 3,
     "fragment"),
    ("a.comp",
     HEAD + "#extension GL_EXT_buffer_reference : require\nlayout(buffer_reference) buffer B { int x; };\n"
     "layout(push_constant) uniform P { B b; };\nvoid main() { b.x = 1; }\n", 6, "buffer addresses"),
    ("a.comp", HEAD.replace("450", "460") + "#extension GL_EXT_ray_query : require\n"
     "layout(binding = 0) uniform accelerationStructureEXT scene;\nvoid main() { rayQueryEXT q;\n"
     "rayQueryInitializeEXT(q, scene, 0, 1, vec3(0), 0, vec3(1), 1); }\n", "[456]", "ray"),
    ("a.comp", HEAD + "#extension GL_VENDOR_tensors : enable\nuniform tensor<float> t;\n", 3,
     "GL_VENDOR_tensors"),
    ("a.comp", HEAD + "void main() {\n    float x = missing;\n}\n", 4, "missing")])
def test_what_cannot_be_imported_is_refused_at_its_line(tmp_path, name, text, line, cause):
    said = error("compile", kernel(tmp_path, text, name))
    assert re.search(rf"{name}:{line}:\d+: error: .*{cause}", said), said


@pytest.mark.parametrize("shader", SHADERS[:3], ids=lambda path: path.stem)
def test_damaged_spirv_is_an_error_or_a_kernel(shader, tmp_path):
    words = np.fromfile(to_spirv(shader, tmp_path), "u4")
    dice = random.Random(shader.stem)
    for _ in range(25):
        damaged = words.copy()
        at = dice.randrange(len(words))
        damaged[at] = dice.choice([words[at] ^ 1, words[dice.randrange(len(words))], 0, 0xFFFFFFFF])
        damaged[:dice.choice([at, None, None, None])].tofile(tmp_path / "damaged.spv")
        done = subprocess.run([TEXEL, "compile", tmp_path / "damaged.spv"], capture_output=True, text=True,
                              errors="replace")
        assert done.returncode in (0, 2) and "crashed" not in done.stderr and "internal" not in done.stderr
