"""Matrices and arrays as parameters; sets, blocks, samplers and specialisation constants."""
import json
import re

import numpy as np
import pytest

from harness import error, kernel, run, texel
from placed import LAYOUTS, SAMPLED, SAMPLED_RESULT, STD140, TEXTURES, copier


def interface(file, *flags):
    return json.loads(texel("compile", file, "--emit", "interface", *flags).stdout)["kernels"]


def slots(described):
    return {each["name"]: (each["set"], each["binding"]) for each in described["bindings"]}


@pytest.mark.parametrize("flags", [[], ["--target", "vulkan1.0"], ["--device", "reference"],
                                   ["--binding", "parameters=2:1"]], ids=str)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_parameters_arrive(tmp_path, layout, flags):
    text, values, want = copier(LAYOUTS[layout])
    np.testing.assert_array_equal(run(tmp_path, kernel(tmp_path, text), {}, *values, *flags), want)


def test_a_specialised_array(tmp_path):
    text, values, want = copier(LAYOUTS["free"])
    got = run(tmp_path, kernel(tmp_path, text), {}, *values, "--specialize", "bones,taps")
    np.testing.assert_array_equal(got, want)


def test_a_block_is_declared_as_its_engine_has_it(tmp_path):
    glsl = texel("compile", kernel(tmp_path, copier(STD140)[0]), "--emit", "glsl").stdout
    declared = re.sub(r"\s+", " ", glsl)
    assert "{ vec3 colour; float range; vec2 at; }" in declared
    assert re.search(r"layout\(set = 1, binding = 2, std140\) uniform scene_block { "
                     r"vec3 turn\[3\]; vec2 skew\[2\]; "
                     r"float taps\[3\]; uint on; \w+ lights\[3\]; } scene;", declared)


PIPELINE = """!M = vector<2x2xf32>
!B = memref<4xvector<2xf32>>
func.func private @turn(%from: !B, %to: !B, %by: !M) {
  %x = gpu.global_id x
  %v = memref.load %from[%x] : !B
  %r = texel.matmul %by, %v : !M, vector<2xf32>
  memref.store %r, %to[%x] : !B
  return
}
func.func private @again(%from: !B, %to: !B, %by: !M) {
  %x = gpu.global_id x
  %v = memref.load %from[%x] : !B
  %r = texel.matmul %by, %v : !M, vector<2xf32>
  memref.store %r, %to[%x] : !B
  return
}
func.func @effect(%src: !B, %dst: !B, %m: !M {texel.default = [[1.0, 2.0], [3.0, 5.0]]})
    attributes {texel.pipeline} {
  %between = memref.alloc() : !B
  func.call @turn(%src, %between, %m) : (!B, !B, !M) -> ()
  %square = texel.matmul %m, %m : !M, !M
  func.call @again(%between, %dst, %square) : (!B, !B, !M) -> ()
  return
}
"""


@pytest.mark.parametrize("flags", [["--fuse", "on"], ["--fuse", "off", "--binding", "src=1:3,m=1:0"],
                                   ["--device", "reference"]], ids=str)
def test_a_pipeline_passes_and_computes_matrices(tmp_path, flags):
    src = np.arange(8, dtype=np.float32).reshape(4, 2)
    got = run(tmp_path, kernel(tmp_path, PIPELINE), {"src": src}, *flags)
    assert (got == src @ np.linalg.matrix_power([[1, 2], [3, 5]], 3).T).all()


def test_flags_name_a_pipelines_arguments_or_a_kernels(tmp_path):
    kernels = interface(kernel(tmp_path, PIPELINE), "--binding", "src=1:3,to=0:4,again.to=2:0")
    found = {each["name"]: slots(each) for each in kernels}
    assert found["turn"] == {"from": (1, 3), "to": (0, 4)} and found["again"]["to"] == (2, 0)


@pytest.mark.parametrize("flags", [[], ["--binding", "b.sampler=3:0,a=0:1,uv=0:9"]], ids=str)
def test_a_sampler_apart(tmp_path, flags):
    assert (run(tmp_path, kernel(tmp_path, SAMPLED), TEXTURES, *flags) == SAMPLED_RESULT).all()


def test_slots_are_in_every_language(tmp_path):
    file = kernel(tmp_path, SAMPLED)
    described = interface(file, "--binding", "b=1:3")[0]
    assert slots(described) == {"a": (1, 0), "b": (1, 3), "a_sampler": (1, 5), "dst": (0, 2),
                                "parameters": (0, 0)}
    assert [each["kind"] for each in described["bindings"]] == [
        "sampled_image", "sampler", "sampled_image", "storage_image", "uniform_buffer"]
    for language, pieces in {
            "glsl": ["(set = 1, binding = 3) uniform texture2D b;",
                     "(set = 1, binding = 5) uniform sampler "],
            "hlsl": [" b : register(t3, space1)", "SamplerState a_sampler : register(s5, space1)"],
            "msl": ["set 1 is number 3 + n", " b [[texture(6)]]", "a_sampler [[sampler(8)]]"],
            "essl": ["set 1 is number 3 + n", "(binding = 6) uniform highp sampler2D b;"],
            "spvasm": ["OpDecorate %b DescriptorSet 1", "OpDecorate %b Binding 3", "OpTypeSampler"]}.items():
        text = texel("compile", file, "--binding", "b=1:3", "--emit", language).stdout
        assert all(piece in text for piece in pieces), text


SCALE = """func.func @k(%src: memref<8xf32> SRC, %dst: memref<8xf32> DST, \
%gain: f32 GAIN, %pair: vector<2xf32> PAIR) {
  %x = gpu.global_id x
  %v = memref.load %src[%x] : memref<8xf32>
  %r = arith.mulf %v, %gain : f32
  memref.store %r, %dst[%x] : memref<8xf32>
  return
}"""


def scale(folder, **attributes):
    return kernel(folder, re.sub("SRC|DST|GAIN|PAIR",
                                 lambda word: f"{{{attributes.get(word[0].lower(), '')}}}", SCALE))


def abi(set, binding, more=""):
    return f"spirv.interface_var_abi = #spirv.interface_var_abi<({set}, {binding}){more}>"


def test_upstreams_attribute(tmp_path):
    file = scale(tmp_path, src=abi(1, 3), gain=abi(0, 0, ", StorageBuffer"))
    said = texel("compile", file).stderr
    assert "'src' from 0:0 to 1:3, 'gain' from the push constants to 0:0" in said and "'dst' from" not in said
    assert slots(interface(file, "--binding", "src=2:2")[0]) == {"src": (2, 2), "dst": (0, 1),
                                                                 "parameters": (0, 0)}
    src = np.arange(8, dtype=np.float32)
    assert (run(tmp_path, file, {"src": src}, "--set", "gain=3", "--set", "pair=0") == 3 * src).all()
    assert texel("compile", scale(tmp_path, src=abi(0, 0), dst=abi(0, 1))).stderr == ""


@pytest.mark.parametrize("attributes, flag, said", [
    ({"src": abi(0, 1), "dst": "texel.binding = [0, 1]"}, "", "'dst' and 'src' are both bound at 0:1"),
    ({"src": abi(0, 1)}, "gain=0:1", "the block 'parameters' and 'src' are both bound at 0:1"),
    ({}, "src=4:0", "has 4 sets"),
    ({}, "src=1", "is not NAME=SET:BINDING"),
    ({}, "src=0:4294967295", "past the last slot"),
    ({}, "source=0:0", "no argument called 'source'"),
    ({}, "src.sampler=0:0", "no image called 'src'"),
    ({"src": "texel.binding = [1]"}, "", "as in [1, 0]"),
    ({"src": "texel.offset = 0"}, "", "needs a parameter"),
    ({"gain": "texel.offset = 2"}, "", "a multiple of 4"),
    ({"gain": "texel.offset = 128"}, "", "ends at byte 132"),
    ({"gain": "texel.offset = 4", "pair": "texel.offset = 0"}, "", "'pair' and 'gain' overlap"),
    ({"pair": "texel.strides = [4, 4]"}, "", "for each of its dimensions"),
    ({"pair": "texel.constant_id = 1"}, "", "a scalar parameter"),
    ({"gain": 'texel.block = "b", texel.binding = [1, 0]',
      "pair": 'texel.block = "b", texel.binding = [1, 1]'},
     "", "give its members one slot")])
def test_misplaced(tmp_path, attributes, flag, said):
    assert said in error("compile", scale(tmp_path, **attributes), *["--binding", flag] * bool(flag))
