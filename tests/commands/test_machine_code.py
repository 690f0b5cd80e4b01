"""`--emit isa` and `--gpu`, through RADV's device without hardware."""
import re

import pytest

from harness import error, kernel, report, texel
from vulkan_drivers import use_driver

DIFF = ["diff", "example:blur", "--in", "src=pattern:scene", "--size", "src=16x16"]


def machine_code(file, *flags):
    return texel("compile", file, "--emit", "isa", *flags).stdout


def test_the_code_comes_with_registers_spills_and_occupancy():
    done = texel("compile", "example:blur", "--emit", "isa", "--gpu", "NAVI21", "--quiet")
    assert done.stderr == ""
    code = done.stdout
    assert re.search(r"image_load.*v_fmac?_f32.*image_store.*s_endpgm", code, re.S)
    assert "spills: 0 VGPRs, 0 SGPRs" in code and re.search(r"occupancy: [1-9]\d* subgroups of (32|64)", code)
    allocated = int(re.search(r"registers: (\d+) VGPRs", code)[1])
    assert max(map(int, re.findall(r"\bv(\d+)", code))) < allocated <= 256


def test_spills_are_counted(tmp_path):
    # More values stay alive than the 256 registers that an invocation can have.
    count = 300
    loads = "".join(f"%c{i} = arith.constant {7 * i} : index\n%i{i} = arith.addi %x, %c{i} : index\n"
                    f"%v{i} = memref.load %data[%i{i}] : memref<?xf32>\n" for i in range(count))
    stores = "".join(f"memref.store %v{count - 1 - i}, %data[%i{i}] : memref<?xf32>\n" for i in range(count))
    body = f"%x = gpu.global_id x\n{loads}{stores}return\n"
    path = kernel(tmp_path, "func.func @turn(%data: memref<?xf32>) {\n" + body + "}")
    code = machine_code(path, "--gpu", "navi21", "--unchecked", "--coarsen", "1x1")
    assert int(re.search(r"spills: (\d+) VGPRs", code)[1]) >= count - 256


def test_every_gpu_that_is_listed_works():
    said = error("compile", "example:grade", "--emit", "isa", "--gpu", "navi99")
    gpus = re.findall(r"(\w+) \(", said)
    assert "'navi99' is not known" in said and "Steam Deck" in said and "radv:" not in said
    assert {"navi21", "vangogh", "polaris10", "vega10", "gfx1100"} <= set(gpus)
    for gpu in gpus:
        assert "s_endpgm" in machine_code("example:grade", "--gpu", gpu), gpu


def test_a_pipeline_gets_a_file_for_each_kernel(tmp_path):
    machine_code("example:reaction_diffusion", "--gpu", "vangogh", "-o", tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["draw.s", "react.s", "sow.s"]
    assert (tmp_path / "react.s").read_text().count("image_load") == 5


def test_the_target_device_is_the_gpu_that_is_named():
    # RDNA 2 has arithmetic in 16 bits, which the default target lacks.
    flags = ["example:tone_map", "--gpu", "navi21"]
    assert not re.search(r"v_(pk_)?mul_f16", machine_code(*flags))
    assert re.search(r"v_(pk_)?mul_f16", machine_code(*flags, "--target", "device"))


@pytest.mark.parametrize("gpu", ["navi21", "vangogh"])
def test_fetch_against_read_as_machine_code(gpu):
    diff = report(*DIFF, "--gpu", gpu, "-a", "--mode fetch", "-b", "--mode read")
    assert diff["same"] and diff["isa"]["a"]["gpu"] == diff["isa"]["b"]["gpu"] == gpu
    assert diff["isa"]["b"]["kernels"][0]["statistics"]["VGPRs"] > 0
    # Both are an image_load, so only the scalar work on descriptors differs.
    changed = [change[side] for change in diff["isa"]["changes"] for side in "ab" if side in change]
    assert changed and [line for line in changed if not re.match("  s_|; ", line)] == []
    assert re.match(f"On {gpu}, .*VGPRs", diff["explanations"][-1]["text"])


def test_two_gpus_are_compared():
    text = texel(*DIFF, "-a", "--gpu polaris10", "-b", "--gpu gfx1100").stdout
    assert "The SPIR-V is the same" in text and "On polaris10 (A) and gfx1100 (B), B has" in text
    assert re.search(r"Machine code for .*: \d+ lines removed", text)


def test_a_side_with_no_gpu_takes_the_other():
    assert report(*DIFF, "-b", "--gpu vega10 --coarsen 2x2")["isa"]["a"]["gpu"] == "vega10"


def test_what_is_missing_is_named(tmp_path, monkeypatch):
    assert "--emit isa" in texel("compile", "example:grade", "--gpu", "navi21").stderr
    use_driver("lavapipe", tmp_path, monkeypatch)
    flags = ["compile", "example:grade", "--emit", "isa"]
    assert "install mesa-vulkan-drivers" in error(*flags, "--gpu", "navi21")
    assert re.search("pipeline_executable_properties.*--gpu navi21", error(*flags))
