"""`texel diff`, `texel check`, and project files in place of kernels."""
import json
import re

import numpy as np

from harness import EXAMPLES, error, input_flags, kernel, report, texel
from sample_kernels import DIVIDE, SCALE

SMALL = ["--in", "src=pattern:scene", "--size", "src=40x24"]


def test_a_format_changes_pixels():
    flags = ["diff", "example:blur", *SMALL, "-a", "--format dst=rgba8", "-b", "--format dst=rgba32f"]
    done = texel(*flags, status=1)
    largest = float(re.search(r"of 960 pixels differ.*largest error ([\d.]+), PSNR", done.stdout)[1])
    assert 0.4 / 255 < largest < 0.501 / 255
    assert "changes results" in done.stderr
    assert report(*flags, "--tolerance", 0.002)["outputs"][0]["inexact"] > 0


def test_check_covers_every_mode_and_target(tmp_path):
    result = report("check", kernel(tmp_path, SCALE), *SMALL)
    assert result["passed"] and not result["sampled"] and result["findings"] == []
    same = {(row["target"], row["mode"]) for row in result["rows"] if row["result"] == "same"}
    assert same >= {(target, mode) for target in ["device", "vulkan1.0", "desktop", "android-2022"]
                    for mode in ["fetch", "read", "buffer"]}


def test_check_says_when_it_samples(tmp_path):
    done = texel("check", kernel(tmp_path, SCALE), "--in", "src=pattern:noise", "--sample", 2000)
    assert "sampled" in done.stdout and "passed" in done.stdout


def test_check_finds_undefined_behaviour(tmp_path):
    flags = [kernel(tmp_path, DIVIDE), *input_flags(tmp_path, {"a": np.int32([1, 2, 0, 4])}), "--set", "n=8"]
    wanted = r"kernel.mlir:4:\d+: %s: .*zero.*\(2, 0, 0\)"
    assert re.search(wanted % "error", texel("check", *flags, status=1).stderr)
    assert re.search(wanted % "warning", texel("run", *flags, "--device", "reference").stderr)


def test_check_finds_a_missing_barrier(tmp_path):
    path = kernel(tmp_path, (EXAMPLES / "shared_blur.mlir").read_text().replace("  gpu.barrier\n", ""))
    assert "data_race" in [finding["kind"] for finding in report("check", path, *SMALL, status=1)["findings"]]


def test_check_skips_a_target_that_cannot_take_the_kernel(tmp_path):
    path = kernel(tmp_path, DIVIDE.replace("i32", "f64").replace("divsi", "divf"))
    result = report("check", path, *input_flags(tmp_path, {"a": np.float64([1, 2, 4, 8])}), "--set", "n=8")
    rows = {row["target"]: row for row in result["rows"]}
    assert rows["device"]["result"] == "same"
    assert rows["vulkan1.0"]["result"] == "skipped" and "Float64" in rows["vulkan1.0"]["reason"]


def write_project(folder, **fields):
    kernel(folder, SCALE, "échelle.mlir")
    np.save(folder / "entrée.npy", np.float32([[1, 2]]))
    project = {"version": 1, "kernel": "échelle.mlir", "inputs": {"src": "entrée.npy"},
               "parameters": {"gain": 3}, "choices": "--mode read", **fields}
    text = json.dumps(project, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    (folder / "Projet.TEXEL").write_bytes(b"\xEF\xBB\xBF" + text.encode())
    return folder / "Projet.TEXEL"


def test_every_command_takes_a_project(tmp_path):
    project = write_project(tmp_path,
                            pinned={"choices": "--mode fetch", "text": SCALE.replace("mulf", "addf")})
    assert report("run", project, "--print", "dst")["values"]["dst"] == [[3, 6]]
    assert report("run", project, "--print", "dst", "--set", "arg2=5")["values"]["dst"] == [[5, 10]]
    assert "OpImageRead" in texel("compile", project).stdout
    assert report("check", project)["passed"]
    diff = report("diff", project, status=1)
    assert (diff["a"]["choices"], diff["b"]["choices"]) == ("--mode fetch", "--mode read")
    assert diff["outputs"][0]["largest_error"] == 1


def test_a_missing_input_is_named_and_the_rest_opens(tmp_path):
    project = write_project(tmp_path, inputs={"src": "gone.png"})
    assert "gone.png" in error("run", project)
    texel("compile", project)
    texel("run", project, "--in", "src=pattern:noise")


def test_bad_projects(tmp_path):
    for fields, wanted in [({"version": 2}, "version 2"), ({"kernel": "gone.mlir"}, "gone.mlir"),
                           ({"choices": "--mode fast"}, "fetch"), ({"input": {}}, "inputs"),
                           ({"sizes": []}, "sizes")]:
        assert wanted in error("compile", write_project(tmp_path, **fields))
    for text in ['{"version": 1', '{"a":' + "[" * 100_000, ""]:
        assert "cannot open this project" in error("compile", kernel(tmp_path, text, "bad.texel"))
