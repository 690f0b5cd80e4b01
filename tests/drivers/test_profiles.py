"""Code for GPUs that are not here keeps to what the specification lets them do."""
import json
import re

import numpy as np
import pytest

from harness import error, kernel, run, texel
from vulkan_drivers import use_driver


def profile(folder, features=(), **properties):
    """The flag for a Vulkan 1.2 device with these features and properties."""
    path = folder / "profile.json"
    path.write_text(json.dumps({
        "profiles": {"gpu": {"api-version": "1.2.0", "capabilities": ["all"]}},
        "capabilities": {"all": {"features": {"Features": dict.fromkeys(features, True)},
                                 "properties": {"Properties": properties}}}}))
    return f"--target={path}"


SQUARE = """func.func @k(%a: memref<4xf16>) {
  %x = gpu.global_id x
  %v = memref.load %a[%x] : memref<4xf16>
  %r = arith.mulf %v, %v : f16
  memref.store %r, %a[%x] : memref<4xf16>
  return }"""


# VUID-RuntimeSpirv-denormBehaviorIndependence-06289 to roundingModeIndependence-06292.
@pytest.mark.parametrize("denormals, rounding, offered, preserved, rounded", [
    ("ALL", "ALL", [16, 32, 64], [16], [16]),
    ("ALL", "NONE", [16, 32, 64], [16], [16, 32, 64]),
    ("32_BIT_ONLY", "32_BIT_ONLY", [16, 32, 64], [16, 64], [16, 64]),
    ("32_BIT_ONLY", "NONE", [16, 64], [16, 64], []),
    ("32_BIT_ONLY", "ALL", [16, 32], [], [16])])
def test_widths_that_are_tied_get_one_mode(tmp_path, denormals, rounding, offered, preserved, rounded):
    target = profile(
        tmp_path, ["shaderFloat16", "shaderFloat64"],
        denormBehaviorIndependence=f"VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_{denormals}",
        roundingModeIndependence=f"VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_{rounding}",
        **{f"shader{mode}Float{width}": True
           for mode in ("DenormPreserve", "RoundingModeRTE") for width in offered})
    code = texel("compile", kernel(tmp_path, SQUARE), target).stdout
    for mode, widths in (("DenormPreserve", preserved), ("RoundingModeRTE", rounded)):
        assert re.findall(rf"OpExecutionMode %main {mode} (\d+)", code) == list(map(str, widths))


@pytest.mark.parametrize("mode", ["read", "buffer"])
def test_a_store_rounds_with_no_fused_multiply_add(tmp_path, mode):
    file = kernel(tmp_path, """!Out = memref<4xvector<4xf32>, #texel.image<format = rgba8>>
      func.func @k(%dst: !Out, %colour: vector<4xf32>) {
        %x = gpu.global_id x
        memref.store %colour, %dst[%x] : !Out
        return }""")
    target = profile(tmp_path, deviceType="VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU")
    code = texel("compile", file, target, "--mode", mode).stdout
    assert "RoundEven" in code and "Fma" not in code


SHARED_SUM = """!Shared = memref<1xi64, #gpu.address_space<workgroup>>
  func.func @k(%dst: memref<64xi64>) attributes {texel.workgroup = [64]} {
    %x = gpu.global_id x
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0 : i64
    %part = arith.constant 4294967295 : i64
    %total = memref.alloc() : !Shared
    %first = arith.cmpi eq, %x, %c0 : index
    scf.if %first { memref.store %zero, %total[%c0] : !Shared }
    gpu.barrier
    %old = memref.atomic_rmw addi %part, %total[%c0] : (i64, !Shared) -> i64
    gpu.barrier
    %v = memref.load %total[%c0] : !Shared
    memref.store %v, %dst[%x] : memref<64xi64>
    return }"""


@pytest.mark.parametrize("shared", [[], ["shaderSharedInt64Atomics"]], ids=str)
def test_shared_wide_atomics_take_their_own_feature(tmp_path, shared):
    target, file = profile(tmp_path, ["shaderBufferInt64Atomics", *shared]), kernel(tmp_path, SHARED_SUM)
    assert ("OpAtomicIAdd %ulong" in texel("compile", file, target).stdout) == bool(shared)
    assert run(tmp_path, file, {}, target).tolist() == [64 * 4294967295] * 64


def test_one_that_words_cannot_do_is_refused(tmp_path):
    file = kernel(tmp_path, SHARED_SUM.replace("addi", "maxu"))
    said = error("compile", file, profile(tmp_path, ["shaderBufferInt64Atomics"]))
    assert "kernel.mlir:11:" in said and "shaderSharedInt64Atomics" in said


COHERENT_AND_ATOMIC = """!Image = memref<8xf32, #texel.image<mode = read>>
  func.func private @clear(%image: !Image {texel.coherent}) {
    %x = gpu.global_id x
    %zero = arith.constant 0.0 : f32
    memref.store %zero, %image[%x] : !Image
    return }
  func.func private @count(%dst: memref<1xi32>) attributes {texel.grid = [8, 1, 1]} {
    %x = gpu.global_id x
    %c0 = arith.constant 0 : index
    %part = arith.index_cast %x : index to i32
    %old = memref.atomic_rmw addi %part, %dst[%c0] : (i32, memref<1xi32>) -> i32
    return }
  func.func @both(%image: !Image, %dst: memref<1xi32>) attributes {texel.pipeline} {
    func.call @clear(%image) : (!Image) -> ()
    func.call @count(%dst) : (memref<1xi32>) -> ()
    return }"""


@pytest.mark.parametrize("scope, model", [([], "Vulkan"), (["vulkanMemoryModelDeviceScope"], "GLSL450")])
def test_device_scope_takes_its_own_feature(tmp_path, scope, model):
    target, file = profile(tmp_path, ["vulkanMemoryModel", *scope]), kernel(tmp_path, COHERENT_AND_ATOMIC)
    code = texel("compile", file, target).stdout
    assert re.findall(r"OpMemoryModel Logical (\w+)", code) == ["Vulkan", model]
    assert run(tmp_path, file, {}, target).tolist() == [28]


@pytest.mark.parametrize("workgroup, full", [([64], True), ([2, 32], True), ([3, 3], False)], ids=str)
def test_subgroups_that_vary_are_fixed(tmp_path, monkeypatch, workgroup, full):
    size = use_driver("lavapipe", tmp_path, monkeypatch)["limits"]["subgroup_size"]
    file = kernel(tmp_path, f"""
    func.func @k(%dst: memref<2xi32>) attributes {{texel.workgroup = {workgroup}}} {{
      %x = gpu.global_id x
      %one = arith.constant 1 : i32
      %r = gpu.subgroup_reduce add %one : (i32) -> i32
      memref.store %r, %dst[%x] : memref<2xi32>
      return }}""")

    def varying(default):
        return profile(tmp_path, ["subgroupSizeControl", "computeFullSubgroups"], subgroupSize=default,
                       minSubgroupSize=2, maxSubgroupSize=64, maxComputeWorkgroupSubgroups=64,
                       requiredSubgroupSizeStages=["VK_SHADER_STAGE_COMPUTE_BIT"],
                       subgroupSupportedOperations=["VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"])

    interface = texel("compile", file, varying(size), "--emit", "interface").stdout
    assert re.search(rf'"required_subgroup_size": {size}\b', interface)
    assert ('"full_subgroups": true' in interface) == full
    np.testing.assert_array_equal(run(tmp_path, file, {}, varying(size)), size)
    assert "subgroups of 64 on request" in error("run", file, varying(64))
