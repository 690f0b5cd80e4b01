"""`texel run`: inputs, outputs, frames and the debugger."""
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from harness import TEXEL, error, input_flags, kernel, report, run, texel
from sample_kernels import ACCUMULATE, COPY, COUNT, DIVIDE, SCALE

SRC = np.arange(6, dtype=np.float32).reshape(2, 3)
DEVICES = pytest.mark.parametrize("device", ["0", "reference"])


@pytest.fixture
def scale(tmp_path):
    return [kernel(tmp_path, SCALE), *input_flags(tmp_path, {"src": SRC})]


def test_print_and_json(scale):
    printed = texel("run", *scale, "--print", "dst", "--set", "arg2=0.5").stdout
    assert printed == "dst: 2x3xf32\n0 0.5 1\n1.5 2 2.5\n"
    result = report("run", *scale, "--print", "dst", "--mode", "src=read", "--bench")
    assert result["values"]["dst"] == (SRC * 2).tolist()
    assert result["kernels"][0]["modes"]["src"] == "read"
    assert result["device"] == report("devices")["devices"][0]["name"]
    assert result["bench"]["bytes_moved"] == 2 * SRC.nbytes


def test_size_and_grid(tmp_path):
    got = run(tmp_path, kernel(tmp_path, SCALE), {"src": SRC + 1}, "--size", "dst=4x3", "--grid", "2x3")
    np.testing.assert_array_equal(got, [[2, 4, 0, 0], [8, 10, 0, 0], [0, 0, 0, 0]])


@DEVICES
def test_frames_feed_back_and_are_numbered(tmp_path, device):
    texel("run", kernel(tmp_path, ACCUMULATE), *input_flags(tmp_path, {"last": np.float32([10, 20])}),
          "--frames", 4, "--device", device, "--out", f"dst={tmp_path}/a%02d.npy",
          "--out", f"dst={tmp_path}/b###.npy", "--out", f"dst={tmp_path}/last.npy")
    for name, sixtieths in [("a00", 0), ("a01", 1), ("a02", 3), ("b003", 6), ("last", 6)]:
        want = np.array([10, 20]) + sixtieths / 60
        np.testing.assert_allclose(np.load(tmp_path / f"{name}.npy"), want, 1e-6)


def test_an_intermediate_can_be_saved(tmp_path):
    got = run(tmp_path, "example:auto_exposure", {"src": np.full((3, 5, 4), 0.25, np.float32)}, out="mean")
    np.testing.assert_allclose(got, 0.25, 1e-6)


def test_probe(tmp_path, scale):
    texel("run", *scale, "--probe", f"%scaled={tmp_path}/scaled.npy", "--probe", f"x:3={tmp_path}/x.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "scaled.npy"), SRC * 2)
    np.testing.assert_array_equal(np.load(tmp_path / "x.npy"), [[0, 1, 2]] * 2)
    assert "nothing" in error("run", *scale, "--probe", f"nothing={tmp_path}/n.npy")
    texel("run", kernel(tmp_path, COUNT), "--set", "stop=10",
          "--probe", f"next={tmp_path}/n.npy", "--iteration", 2)
    assert np.load(tmp_path / "n.npy").item() == 6


def test_trace(scale):
    trace = report("run", *scale, "--trace", "2,1")["trace"]
    assert trace["invocation"] == [2, 1, 0]
    assert {(step["line"], step["name"], step["value"]) for step in trace["steps"]} >= {
        (5, "v", "5"), (6, "scaled", "10")}
    assert [(read["memref"], read["element"]) for read in trace["reads"]] == [("src", [2, 1, 0])]
    text = texel("run", *scale, "--trace", "0,0", "--set", "gain=inf").stdout
    assert "the first NaN is %scaled, on line 6" in text


@DEVICES
def test_assert_and_printf(tmp_path, device):
    path = kernel(tmp_path, DIVIDE.replace("  %q =", """\
  gpu.printf "v is %d\\n", %v : i32
  %small = arith.cmpi slt, %v, %n : i32
  cf.assert %small, "v is too large"
  %q ="""))
    flags = ["run", path, *input_flags(tmp_path, {"a": np.int32([1, 2, 30, 4])}), "--device", device,
             "--out", f"dst={tmp_path}/dst.npy"]
    assert re.search(r"kernel.mlir:6:\d+: error: .*v is too large", error(*flags, "--set", "n=10"))
    assert not (tmp_path / "dst.npy").exists()
    assert f"{path}:4: (2, 0, 0): v is 30\n" in texel(*flags, "--set", "n=100").stdout


def test_printing_is_capped_over_all_frames(tmp_path):
    path = kernel(tmp_path, ACCUMULATE.replace("  return", '  gpu.printf "here"\n  return'))
    result = report("run", path, "--size", "dst=200", "--frames", 3)
    assert (len(result["messages"]), result["messages_dropped"]) == (256, 600 - 256)


def test_a_long_loop_is_right_or_an_error(tmp_path):
    done = subprocess.run([TEXEL, "run", kernel(tmp_path, COUNT), "--set", "stop=400000", "--print", "dst"],
                          capture_output=True, text=True)
    if done.returncode == 0:
        assert done.stdout == "dst: 1xi32\n400000\n"
    else:
        assert done.returncode == 2 and done.stdout == ""
        assert re.search(r"kernel.mlir:4:\d+: error: .*loop", done.stderr)


def test_timeout(tmp_path):
    assert "--timeout" in error("run", kernel(tmp_path, COUNT), "--set", "stop=7", "--device", "reference",
                                "--timeout", 0.3)
    assert "--timeout" in error("run", kernel(tmp_path, ACCUMULATE), "--frames", 4_000_000_000,
                                "--timeout", 0.3)


def test_a_killed_run_leaves_no_child(tmp_path):
    # The child shares standard error, which therefore closes only when both have gone.
    process = subprocess.Popen([TEXEL, "run", kernel(tmp_path, COUNT), "--set", "stop=7", "--unchecked",
                                "--device", "reference", "--timeout", "0"], stderr=subprocess.PIPE)
    assert b"--unchecked" in process.stderr.readline()
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(0.3)
    process.kill()
    assert process.communicate(timeout=60)[1] == b""


def peak_bytes(*arguments):
    """Without the validation layers, which hold memory of their own."""
    process = subprocess.Popen([TEXEL, *map(str, arguments)], env={**os.environ, "TEXEL_VALIDATE": "0"})
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss * 1024


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitiser holds memory of its own")
class TestMemory:
    def test_frames_hold_it_flat(self):
        few, many = (peak_bytes("run", "example:life", "--size", "dst=16x16", "--frames", n)
                     for n in (500, 10_000))
        assert many - few < 4e6

    def test_a_large_copy(self, tmp_path, monkeypatch):
        monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", None)
        # In a process of its own, since a child's peak starts from its parent's size.
        subprocess.run([sys.executable, "-c", "import sys; from PIL import Image; "
                        "Image.new('RGBA', (16384, 8192), (1, 2, 3, 4)).save(sys.argv[1], compress_level=1)",
                        tmp_path / "in.png"], check=True)
        peak = peak_bytes("run", kernel(tmp_path, COPY), "--in", f"src={tmp_path}/in.png",
                          "--out", f"dst={tmp_path}/out.png")
        assert peak < 3 * 2 * 16384 * 8192 * 4 + 200e6
        assert Image.open(tmp_path / "out.png").getcolors() == [(16384 * 8192, (1, 2, 3, 4))]


@pytest.mark.parametrize("element, color, wanted", [
    ("4xf32", "#ff8800", [1, 136 / 255, 0, 1]), ("4xf32", "#FF880040", [1, 136 / 255, 0, 64 / 255]),
    ("3xf32", "#f80", [1, 136 / 255, 0]), ("4xf16", "#1234", [17 / 255, 34 / 255, 51 / 255, 68 / 255]),
    ("4xi32", "#ff8800", [255, 136, 0, 255]), ("3xi8", "#ff7f00", [-1, 127, 0]),
    ("3xf32", "#ff880040", None), ("4xf32", "#ff88z0", None), ("4xf32", "#ff880", None), ("4xf32", "#", None),
    ("2xf32", "#ff8800", None), ("4xi1", "#ff8800", None)])
def test_a_colour_sets_a_vector(tmp_path, element, color, wanted):
    path = kernel(tmp_path, f"""func.func @k(%dst: memref<1xvector<{element}>>, %tint: vector<{element}>) {{
      %x = gpu.global_id x
      memref.store %tint, %dst[%x] : memref<1xvector<{element}>>
      return
    }}""")
    flags = ["--set", f"tint={color}", "--device", "reference"]
    if wanted is None:
        assert "colour" in error("run", path, *flags)
    else:
        values = run(tmp_path, path, {}, *flags)
        np.testing.assert_array_equal(values, np.array([wanted], values.dtype))
