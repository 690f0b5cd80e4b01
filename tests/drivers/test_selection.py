"""Which device runs a kernel."""
import re
from pathlib import Path

import pytest

from harness import error, kernel, report, texel
from vulkan_drivers import use_driver

BLUR = ["run", "example:blur", "--in", "src=pattern:scene", "--size", "src=16x16"]


def radv():
    manifest = next(Path("/usr/share/vulkan/icd.d").glob("radeon_icd*.json"), None)
    if not manifest:
        pytest.skip("RADV is not installed")
    return str(manifest)


@pytest.mark.parametrize("family", ["navi21", "polaris10"])
def test_a_device_with_no_hardware_is_passed_over(tmp_path, monkeypatch, family):
    use_driver("lavapipe", tmp_path, monkeypatch)
    monkeypatch.setenv("RADV_FORCE_FAMILY", family)
    monkeypatch.setenv("VK_DRIVER_FILES", f"{radv()}:{tmp_path}/lavapipe.json")
    assert "llvmpipe" in texel(*BLUR).stderr
    assert "runs nothing" in error(*BLUR, "--device", "radv")
    assert "runs nothing" in error(*BLUR, env={"VK_DRIVER_FILES": radv()})


@pytest.mark.parametrize("variable, value, loaded", [("DRI_PRIME", "1", True), ("DRI_PRIME", "", False)])
def test_the_layer_that_reads_dri_prime_is_kept_for_it(variable, value, loaded):
    said = texel("devices", env={variable: value, "VK_LOADER_DEBUG": "layer"}).stderr
    assert bool(re.search("Insert instance layer.*device_select", said)) == loaded


def test_mesa_picks_the_default_device(tmp_path, monkeypatch):
    for driver in ("lavapipe", "swiftshader"):
        use_driver(driver, tmp_path, monkeypatch)
    monkeypatch.setenv("VK_DRIVER_FILES", f"{tmp_path}/lavapipe.json:{tmp_path}/swiftshader.json")
    for ids, name in [("1ae0:c0de", "SwiftShader"), ("10005:0", "llvmpipe")]:
        monkeypatch.setenv("MESA_VK_DEVICE_SELECT", ids)
        assert report("devices")["devices"][0]["name"].startswith(name)


def test_a_type_that_the_device_lacks_is_emulated_aloud(tmp_path, monkeypatch):
    use_driver("swiftshader", tmp_path, monkeypatch)
    file = kernel(tmp_path, """func.func @k(%dst: memref<i32>, %p: i32) {
      %short = arith.trunci %p : i32 to i16
      %square = arith.muli %short, %short : i16
      %r = arith.extsi %square : i16 to i32
      memref.store %r, %dst[] : memref<i32>
      return }""")
    command = ["run", file, "--target", "android-2022", "--set", "p=200", "--print", "dst"]
    done = texel(*command)
    assert str(200 * 200 - 65536) in done.stdout and re.search("warning: .* lacks Int16", done.stderr)
    assert "lacks the feature shaderInt16" in error(*command, "--unsupported", "error")
