"""`texel compile`, the help, and what else needs no device."""
import json
import re
import subprocess

import pytest

from harness import error, kernel, report, shared, texel
from sample_kernels import SCALE

NO_DRIVER = {"VK_ICD_FILENAMES": "/nonexistent.json", "VK_DRIVER_FILES": "/nonexistent.json"}


@pytest.mark.parametrize("emit, wanted", [
    ("spvasm", "OpImageFetch"), ("glsl", "texelFetch(src"), ("hlsl", "numthreads"), ("msl", "kernel void"),
    ("mlir", "spirv.module"), ("interface", '"bindings"')])
def test_emits_with_no_driver(tmp_path, emit, wanted):
    done = texel("compile", kernel(tmp_path, SCALE), "--emit", emit, "--mode", "src=fetch", env=NO_DRIVER)
    assert wanted in done.stdout


def test_binary_is_valid(tmp_path):
    texel("compile", "-", "--emit", "spirv", "--target", "vulkan1.0", "-o", tmp_path / "k.spv", input=SCALE)
    subprocess.run(["spirv-val", "--target-env", "vulkan1.0", tmp_path / "k.spv"], check=True)


def test_interface_agrees_with_the_module(tmp_path):
    path = kernel(tmp_path, SCALE)
    interface = report("compile", path, "--mode", "src=fetch", "--workgroup", "8x4")
    assert interface["version"] == 1
    assert [(a["name"], a["kind"]) for a in interface["arguments"]] == [
        ("src", "image"), ("dst", "image"), ("gain", "parameter")]
    assert interface["arguments"][2]["default"] == 2
    [scale] = interface["kernels"]
    assert scale["workgroup"] == [8, 4, 1] and scale["grid"]["argument"] == 1
    assert [op["op"] for op in interface["host"]["ops"]] == ["launch"]
    code = texel("compile", path, "--mode", "src=fetch", "--workgroup", "8x4").stdout
    assert {b["name"]: (b["kind"], b["vulkan_format"]) for b in scale["bindings"]} == {
        "src": ("combined_image_sampler", "VK_FORMAT_R32_SFLOAT"),
        "dst": ("storage_image", "VK_FORMAT_R32_SFLOAT")}
    for binding in scale["bindings"]:
        assert f"OpDecorate %{binding['name']} Binding {binding['binding']}" in code


def test_a_pipeline_gives_its_host_code_and_a_file_for_each_kernel(tmp_path):
    interface = report("compile", "example:jump_flood")
    [loop] = [op for op in interface["host"]["ops"] if op["op"] == "for"]
    [launch] = [op for op in loop["regions"][0]["ops"] if op["op"] == "launch"]
    assert interface["kernels"][launch["index"]]["name"] == "flood"
    assert [i["name"] for i in interface["intermediates"]] == ["ping", "pong"]
    binaries = ["compile", "example:jump_flood", "--emit", "spirv", "-o"]
    assert "-o FOLDER/" in error(*binaries, tmp_path / "one.spv")
    texel(*binaries, f"{tmp_path}/new/")
    assert sorted(p.name for p in (tmp_path / "new").iterdir()) == ["draw.spv", "flood.spv", "plant.spv"]


def test_notes_say_what_was_decided(tmp_path):
    path = kernel(tmp_path, SCALE)
    assert re.search(r"kernel.mlir:1:\d+: note: .*src.*(fetch|read|buffer)", texel("compile", path).stderr)
    assert texel("compile", path, "--quiet").stderr == ""
    assert texel("compile", "example:bloom", "--quiet").stderr == ""
    for flags in [["--unchecked"], ["--relaxed"], ["--format", "dst=r8"]]:
        assert texel("compile", path, "--quiet", *flags).stderr.count("changes results") == 1
    assert "without Float16" in texel("compile", "example:tone_map", "--target", "vulkan1.0").stderr


def test_specialize_takes_the_value_that_is_set(tmp_path):
    path = kernel(tmp_path, SCALE)
    code = texel("compile", path, "--specialize", "gain", "--set", "gain=1234.5").stdout
    assert "OpConstant %float 1234.5" in code
    assert "--size src=" in error("compile", path, "--specialize", "src")


def test_profiles_are_targets():
    files = sorted(shared("data/profiles").glob("*.json"))
    assert files
    for file in files:
        profiles = json.loads(file.read_text())["profiles"]
        for name, profile in profiles.items():
            missing = [parent for parent in profile.get("profiles", []) if parent not in profiles]
            arguments = ["compile", "example:tone_map", "--target", f"{file}:{name}"]
            if missing:
                assert missing[0] in error(*arguments)
            else:
                assert "OpEntryPoint" in texel(*arguments).stdout


def test_help_the_man_page_and_completion_cover_every_option():
    commands = re.findall(r"^  texel ([a-z]+)", texel("--help").stdout.split("To start")[0], re.M)
    assert {"compile", "run", "diff", "check", "tune", "export", "lsp", "devices"} <= set(commands)
    man = texel("help", "--man").stdout.replace("\\-", "-")
    bash = texel("help", "--completion", "bash").stdout
    for command in commands:
        for option in re.findall(r"^  (-[-a-z]+)", texel(command, "--help").stdout, re.M):
            assert option in man and option in bash
    script = bash + 'COMP_WORDS=(texel run k.mlir --mode r); COMP_CWORD=4; _texel; echo "${COMPREPLY[@]}"'
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout == "read\n"
