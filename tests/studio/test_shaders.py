"""GLSL and SPIR-V in the studio."""
import subprocess

import pytest

from harness import kernel

SHADER = """#version 450
#include "tint.glsl"
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) uniform writeonly image2D dst;
uniform float gain = 1.0;
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    float level = 0.4 * gain;
    imageStore(dst, at, TINT + vec4(0, level, 0, 0));
}
"""


@pytest.fixture
def shader(tmp_path):
    kernel(tmp_path, "#define TINT vec4(1, 0, 0, 1)\n", "tint.glsl")
    return kernel(tmp_path, SHADER, "paint.comp")


def test_glsl_is_edited_live(start, shader, tmp_path):
    studio = start(shader, "--size", "dst=16x16")
    studio.wait_for_color((255, 102, 0))
    studio.box("parameter/gain")
    studio.replace_line(8, "    float level = 0.8 * gian;")
    studio.settle(lambda state: state["problems"] and state["problems"][0].startswith("8: 'gian'"))
    studio.replace_line(8, "    float level = 0.8 * gain;")
    studio.wait_for_color((255, 204, 0))
    kernel(tmp_path, "#define TINT vec4(0, 0, 1, 1)\n", "tint.glsl")
    studio.wait_for_color((0, 204, 255))


def test_the_kernel_probes_and_traces_point_at_glsl_lines(start, shader):
    studio = start(shader, "--size", "dst=16x16")
    lines = studio.settle(lambda state: state["runs"] > 0)["imported"].split("\n")
    number = next(number for number, line in enumerate(lines, 1) if "%level =" in line)
    studio.go_to_line(8)
    studio.click(studio.character("imported", number + 1, 4))
    studio.wait(lambda state: state["linkedLine"] == 9)
    studio.click(studio.character("source", 8, 12))
    studio.keys("F4")
    studio.settle(lambda state: state["picture"] == "%level")
    studio.wait_for_color((102, 102, 102))
    studio.keys("Escape")
    studio.settle(lambda state: state["picture"] == "dst")
    studio.click("picture area")
    studio.wait(lambda state: state.get("step", "").startswith("9: "))


def test_spirv_opens_as_its_kernel(start, tmp_path):
    source = kernel(tmp_path, SHADER.replace('#include "tint.glsl"', "#define TINT vec4(1, 0, 0, 1)")
                    .replace("uniform float gain", "const float gain"), "paint.comp")
    subprocess.run(["glslangValidator", "-V", source, "-o", tmp_path / "paint.spv"], check=True,
                   capture_output=True)
    binary = (tmp_path / "paint.spv").read_bytes()
    studio = start("paint.spv", "--size", "dst=16x16")
    studio.wait_for_color((255, 102, 0))
    assert not studio.settle(lambda state: "memref.store" in state["text"])["modified"]
    studio.type("// mine\n")
    studio.keys("ctrl+s")
    studio.box("file name")
    studio.keys("Return")
    studio.settle(lambda state: state["tabs"] == ["paint.mlir"] and not state["modified"]
                  and not state["problems"])
    assert (tmp_path / "paint.spv").read_bytes() == binary
