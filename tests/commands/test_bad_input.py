"""Mistakes give status 2 and a message with the place, the cause and the way out. Nothing is lost."""
import os
import re
import resource
import subprocess

import numpy as np
import pytest
from PIL import Image

from harness import TEXEL, error, input_flags, kernel, run, texel
from sample_kernels import COPY, DIVIDE, SCALE

PATTERN = ["--in", "src=pattern:noise", "--size", "src=64x64"]


def doubling_helpers(depth):
    first = "func.func private @f0(%v: f32) -> f32 {\n  %r = math.sin %v : f32\n  return %r : f32\n}\n"
    return first + "".join(
        f"func.func private @f{i}(%v: f32) -> f32 {{\n  %a = func.call @f{i - 1}(%v) : (f32) -> f32\n"
        f"  %b = func.call @f{i - 1}(%a) : (f32) -> f32\n  return %b : f32\n}}\n"
        for i in range(1, depth + 1))


def calling(helper):
    return SCALE.replace("arith.mulf %v, %gain : f32", f"func.call @{helper}(%v) : (f32) -> f32")


SOURCES = {
    "syntax": (SCALE.replace("%v, %gain", "%v %gain"), r"kernel.mlir:6:\d+: error: .*\n  %scaled = .*\n +\^"),
    "unknown value": (SCALE.replace("%v, %gain", "%v, %gian"), r"kernel.mlir:6:\d+: error: "),
    "unsupported": (SCALE.replace("  return", "  %p = memref.extract_aligned_pointer_as_index %src : "
                                  "memref<?x?xf32, #texel.image> -> index\n  return"),
                    r"kernel.mlir:8:\d+: error: .*extract_aligned_pointer_as_index"),
    "recursion": (calling("f") + "func.func private @f(%v: f32) -> f32 {\n"
                  "  %r = func.call @f(%v) : (f32) -> f32\n  return %r : f32\n}\n",
                  r"kernel.mlir:\d+:\d+: .*recurs"),
    "binary": ("\x89PNG\0\0", "not text.*--in"),
    "empty": ("", "no kernel"),
    "two kernels": (SCALE + DIVIDE, "--kernel"),
    "too large": (SCALE + "//" + " " * (16 << 20), "16 MiB"),
    "too deep": ("!T = " + "tuple<" * 300 + "f32" + ">" * 300 + "\n" + SCALE, "200"),
    "aliases": ("!t0 = f32\n" + "".join(f"!t{i + 1} = tuple<!t{i}, !t{i}>\n" for i in range(60))
                + SCALE.replace("@scale(", "@scale(%t: !t60, "), "alias"),
    "inlining": (calling("f40") + doubling_helpers(40), "inlin"),
    "alloca": (SCALE.replace("  return", "  %m = memref.alloca() : memref<100000000xf32>\n"
                             "  memref.store %v, %m[%x] : memref<100000000xf32>\n  return"),
               r"kernel.mlir:8:.*KiB"),
}


@pytest.mark.parametrize("name", SOURCES)
def test_sources(tmp_path, name):
    text, wanted = SOURCES[name]
    said = error("compile", kernel(tmp_path, text))
    assert re.search(wanted, said) and "legalize" not in said, said


def test_fetching_a_written_image_points_at_the_store(tmp_path):
    assert "kernel.mlir:7:" in error("compile", kernel(tmp_path, SCALE), "--mode", "dst=fetch")


@pytest.mark.parametrize("flags, wanted", [
    ([], "--in src=FILE"),
    (["--in", "scr=a.png"], "src, dst, gain"),
    (["--in", "src"], "NAME=FILE"),
    (["--in", "src=absent.png"], "absent.png"),
    (["--in", "src=pattern:sceen"], "scene"),
    (["--in", "gain=a.png"], "--set gain="),
    (["--inn", "src=a.png"], "did you mean --in?"),
    (["--in"], "NAME=FILE"),
    (["other.mlir"], "one file"),
    ([*PATTERN, "--set", "dst=1"], "--in dst="),
    ([*PATTERN, "--set", "gain=1,5"], "one value"),
    ([*PATTERN, "--size", "dst=0x4"], "640x480"),
    ([*PATTERN, "--size", "dst=4x4x4"], "does not fit"),
    ([*PATTERN, "--size", "dst=1000000x4"], "limit"),
    ([*PATTERN, "--size", "dst=2000000000x2000000000", "--device", "reference"], "limit"),
    ([*PATTERN, "--mode", "scr=read"], "scr"),
    ([*PATTERN, "--target", "vulkan2"], "vulkan1.3"),
    ([*PATTERN, "--device", "abacus"], "abacus"),
    ([*PATTERN, "--out", "dst=out.gif"], ".png"),
    ([*PATTERN, "--out", "result=out.png"], "src, dst, gain"),
    ([*PATTERN, "--out", "dst=absent/out.npy"], "absent/out.npy"),
    ([*PATTERN, "--frames", "0"], "from 1"),
    ([*PATTERN, "--timeout", "soon"], "soon"),
    ([*PATTERN, "--trace", "64,0"], "64"),
])
def test_flags(tmp_path, flags, wanted):
    assert wanted in error("run", kernel(tmp_path, SCALE), *flags, cwd=tmp_path)


def test_commands(tmp_path):
    assert "did you mean compile?" in error("complie", "k.mlir")
    assert "needs a kernel" in error("run")
    assert "absent.mlir" in error("compile", "absent.mlir", cwd=tmp_path)
    assert "blur" in error("compile", "example:blurr")
    assert "spvasm" in error("compile", "example:blur", "--emit", "wgsl")
    assert "-a" in error("diff", "example:blur")


def test_arrays_that_do_not_fit(tmp_path):
    path = kernel(tmp_path, DIVIDE)
    for values, wanted in [(np.int32([1, 2, 3]), "3"), (np.float32([0.5] * 4), "i32")]:
        said = error("run", path, *input_flags(tmp_path, {"a": values}), "--set", "n=1")
        assert "in-a.npy" in said and wanted in said
    assert "--set n=" in error("run", path, *input_flags(tmp_path, {"a": np.int32([1, 2, 3, 4])}))


def test_pictures_that_cannot_be_used(tmp_path):
    Image.effect_noise((64, 64), 50).save(tmp_path / "cut.png")
    os.truncate(tmp_path / "cut.png", 1000)
    Image.new("L", (70000, 1)).save(tmp_path / "wide.png")
    for name, wanted in [("cut.png", "cut.png"), ("wide.png", "70000")]:
        assert wanted in error("run", kernel(tmp_path, COPY), "--in", f"src={tmp_path / name}")


def test_no_driver_and_no_display(tmp_path):
    no_driver = {"VK_ICD_FILENAMES": "/nonexistent.json", "VK_DRIVER_FILES": "/nonexistent.json"}
    assert "mesa-vulkan-drivers" in error("run", kernel(tmp_path, SCALE), *PATTERN, env=no_driver)
    assert "mesa-vulkan-drivers" in error("devices", env=no_driver)
    texel("run", kernel(tmp_path, SCALE), *PATTERN, "--device", "reference", env=no_driver)
    home = {name: str(tmp_path) for name in ["HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"]}
    assert "display" in error(env={"DISPLAY": "", "WAYLAND_DISPLAY": "", **home}).lower()


def test_a_full_disk_keeps_the_old_file(tmp_path):
    path = kernel(tmp_path, SCALE)
    (tmp_path / "out.npy").write_text("old")
    for flags in [["run", *PATTERN, "--device", "reference", "--out", "dst=out.npy"],
                  ["compile", "-o", "out.npy"]]:
        said = error(*flags, path, cwd=tmp_path,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200)))
        assert "out.npy" in said
        assert (tmp_path / "out.npy").read_text() == "old"
        assert sorted(os.listdir(tmp_path)) == ["kernel.mlir", "out.npy"]
    with open("/dev/full", "w") as full:
        done = subprocess.run([TEXEL, "compile", path], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2 and "No space left" in done.stderr


def test_a_read_only_folder(tmp_path):
    (tmp_path / "locked").mkdir(0o555)
    # Root can write anywhere until it gives up that right.
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    done = subprocess.run([*as_a_user, TEXEL, "compile", "example:blur", "-o", tmp_path / "locked/k.spvasm"],
                          capture_output=True, text=True)
    assert done.returncode == 2 and "locked/k.spvasm" in done.stderr and "read-only" in done.stderr


def test_the_kernel_is_not_overwritten(tmp_path):
    path = kernel(tmp_path, SCALE)
    assert "overwrite" in error("compile", path, "--emit", "mlir", "-o", path)
    assert path.read_text() == SCALE


def test_files_as_windows_saves_them(tmp_path):
    folder = tmp_path / "mes données, 100%"
    folder.mkdir()
    path = folder / "Échelle 画像.MLIR"
    path.write_bytes(b"\xEF\xBB\xBF" + ("// gain × pixel\n" + SCALE).replace("\n", "\r\n").encode())
    np.testing.assert_array_equal(run(folder, path, {"src": np.float32([[1, 2]])}), [[2, 4]])
    (folder / "wide.mlir").write_text(SCALE, encoding="utf-16")
    assert texel("compile", folder / "wide.mlir").stdout == texel("compile", "-", input=SCALE).stdout
    path.write_bytes(path.read_bytes().replace(b"%v, %gain", b"%v, %gian"))
    assert f"{path}:7:28: error: " in error("compile", path)
