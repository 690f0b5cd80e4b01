"""Saved DDS and JPEG files, block compressors, numbered inputs, and diffs against stored pictures."""
import struct
import subprocess

import numpy as np
import pytest
from PIL import Image

from harness import error, kernel, report, run, texel

COPY = """\
!In = memref<?x?xvector<4xf32>, #texel.image>
!Out = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>
func.func @copy(%src: !In, %dst: !Out, %gain: f32 {texel.default = 1.0 : f32}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %color = memref.load %src[%y, %x] : !In
  %gains = vector.broadcast %gain : f32 to vector<4xf32>
  %scaled = arith.mulf %color, %gains : vector<4xf32>
  memref.store %scaled, %dst[%y, %x] : !Out
  return
}
"""

# Each BC4 block is flat, with the red of its first texel.
FLAT_BC4 = """\
!In = memref<?x?xf32, #texel.image<format = r8>>
func.func @flat(%src: !In, %words: memref<?xvector<2xi32>>) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %i = gpu.global_id x
  %width = memref.dim %src, %c1 : !In
  %padded = arith.addi %width, %c3 : index
  %columns = arith.divui %padded, %c4 : index
  %column = arith.remui %i, %columns : index
  %row = arith.divui %i, %columns : index
  %x = arith.muli %column, %c4 : index
  %y = arith.muli %row, %c4 : index
  %red = memref.load %src[%y, %x] : !In
  %top = arith.constant 255.0 : f32
  %scaled = arith.mulf %red, %top : f32
  %whole = math.roundeven %scaled : f32
  %code = arith.fptoui %whole : f32 to i32
  %zero = arith.constant 0 : i32
  %block = vector.from_elements %code, %zero : vector<2xi32>
  memref.store %block, %words[%i] : memref<?xvector<2xi32>>
  return
}
"""


def smooth(height=22, width=37):
    y, x = np.mgrid[:height, :width]
    channels = [x * 6, 250 - x * 5 - y, np.where(x > 17, 200, y * 3), np.full_like(x, 255)]
    return np.stack(channels, -1).astype(np.uint8)


def saved(path, pixels):
    Image.fromarray(pixels).save(path)
    return path


def psnr(a, b):
    return 10 * np.log10(255 ** 2 / np.mean((a[..., :3].astype(float) - b[..., :3]) ** 2))


def magick(path, height, width):
    raw = subprocess.run(["convert", path, "-depth", "8", "rgba:-"], capture_output=True, check=True).stdout
    return np.frombuffer(raw, np.uint8).reshape(height, width, 4)


@pytest.mark.parametrize("device", ["0", "reference"])
def test_other_libraries_decode_the_bc1_example(tmp_path, device):
    source = smooth()
    files = {name: tmp_path / f"blocks.{name}" for name in ["dds", "ktx2", "png", "npy"]}
    said = report("run", "example:bc1", "--in", f"src={saved(tmp_path / 'src.png', source)}",
                  "--device", device, *[f"--out=blocks={path}" for path in files.values()])
    decoded = np.asarray(Image.open(files["dds"]))
    assert decoded.shape == source.shape and (decoded[..., 3] == 255).all()
    assert psnr(source, decoded) > 36
    assert said["encodings"][0]["psnr"] == pytest.approx(psnr(source, decoded), abs=0.3)
    for other in [magick(files["dds"], 22, 37), np.asarray(Image.open(files["png"]))]:
        assert abs(other.astype(int) - decoded).max() <= 1
    blocks = np.load(files["npy"])
    assert blocks.shape == (6, 10, 2)
    assert files["dds"].read_bytes()[128:] == blocks.tobytes()
    ktx2 = files["ktx2"].read_bytes()
    # VK_FORMAT_BC1_RGBA_UNORM_BLOCK, a type size of 1, and the picture's own size.
    assert struct.unpack_from("<4I", ktx2, 12) == (133, 1, 37, 22) and ktx2.endswith(blocks.tobytes())


def test_a_flag_makes_a_flat_buffer_a_compressed_picture(tmp_path):
    file, source = kernel(tmp_path, FLAT_BC4), smooth()[..., 0]
    flags = ["--in", f"src={saved(tmp_path / 'src.png', source)}", "--out", f"words={tmp_path}/flat.png"]
    assert "words as bc4, against src: PSNR" in texel("run", file, *flags, "--encodes", "words=bc4").stdout
    want = source[::4, ::4].repeat(4, 0).repeat(4, 1)[:22, :37]
    np.testing.assert_array_equal(Image.open(tmp_path / "flat.png"), want)
    assert "rows are not known" in error("run", file, *flags, "--encodes", "words=bc4", "--size", "words=7")
    assert "needs an output" in error("run", file, *flags, "--encodes", "src=bc4")
    assert "compressed format" in error("run", file, *flags, "--encodes", "words=rgba8")
    assert "vector<4xi32>" in error("run", "example:bc1", "--in", "src=pattern:bars", "--encodes=blocks=bc7")


def test_dds_and_jpeg_open_elsewhere(tmp_path):
    source = smooth()
    source[3, 4, 3] = 7
    said = texel("run", kernel(tmp_path, COPY), "--in", f"src={saved(tmp_path / 'src.png', source)}",
                 "--out", f"dst={tmp_path}/out.DDS", "--out", f"dst={tmp_path}/out.jpg").stderr
    np.testing.assert_array_equal(Image.open(tmp_path / "out.DDS"), source)
    np.testing.assert_array_equal(magick(tmp_path / "out.DDS", 22, 37), source)
    assert psnr(source, np.asarray(Image.open(tmp_path / "out.jpg"))) > 40
    assert "out.jpg' has no alpha" in said


def numbered(folder, numbers):
    frames = [np.roll(smooth(5, 7), number, axis=1) for number in numbers]
    for number, frame in zip(numbers, frames):
        saved(folder / f"shot {number:04}.png", frame)
    return frames, ["--in", f"src={folder}/shot %04d.png"]


@pytest.mark.parametrize("device", ["0", "reference"])
def test_each_frame_reads_its_own_file(tmp_path, device):
    frames, flags = numbered(tmp_path, [998, 999, 1000, 1002])
    said = texel("run", kernel(tmp_path, COPY), *flags, "--out", f"dst={tmp_path}/out-##.png",
                 "--device", device).stderr
    assert "shot 1001.png' is missing" in said
    assert sorted(path.name for path in tmp_path.glob("out-*")) == [f"out-0{i}.png" for i in range(3)]
    for index in range(3):
        np.testing.assert_array_equal(Image.open(tmp_path / f"out-0{index}.png"), frames[index])


def test_a_sequence_that_does_not_serve_is_refused(tmp_path):
    _, flags = numbered(tmp_path, [0, 1, 2])
    file = kernel(tmp_path, COPY)
    assert "shot 0003.png', which is missing" in error("run", file, *flags, "--frames", 4)
    assert "would overwrite a frame" in error("run", file, *flags, "--out", f"dst={tmp_path}/shot %04d.png")
    saved(tmp_path / "shot 0002.png", smooth(6, 7))
    for command in [["run"], ["check"], ["diff", "-b", "--mode read"]]:
        assert "give all frames one size" in error(*command, file, *flags, "--frames", 3)


def test_a_file_with_a_percent_sign_is_no_sequence(tmp_path):
    numbered(tmp_path, [0, 1])
    literal = saved(tmp_path / "shot %04d.png", smooth(3, 3))
    got = run(tmp_path, kernel(tmp_path, COPY), {}, "--in", f"src={literal}")
    np.testing.assert_allclose(got, smooth(3, 3) / 255, atol=1e-6)


def test_diff_holds_a_result_to_a_stored_picture(tmp_path):
    source = smooth()
    command = ["diff", kernel(tmp_path, COPY), "--in", f"src={saved(tmp_path / 'src.png', source)}"]
    assert "0 of 814 pixels differ" in texel(*command, saved(tmp_path / "same.png", source[..., :3])).stdout
    changed = source.copy()
    changed[2, 3, 1] -= 5
    stored = saved(tmp_path / "changed.png", changed)
    output = report(*command, "--expect", f"dst={stored}", status=1)["outputs"][0]
    assert (output["differing"], output["first_differing"]) == (1, 2 * 37 + 3)
    assert output["largest_error"] == pytest.approx(5 / 255)
    texel(*command, stored, "--tolerance", 0.019, status=1)
    texel(*command, stored, "--tolerance", 0.02)
    assert "the file 37x21" in texel(*command, saved(tmp_path / "short.png", source[1:]), status=1).stdout
    assert "does not write" in error(*command, "--expect", f"src={stored}")
    assert "absent.png" in error(*command, tmp_path / "absent.png")


@pytest.mark.parametrize("extension", ["png", "exr", "ktx2", "dds", "npy"])
def test_what_a_run_saved_is_the_same_as_its_result(tmp_path, extension):
    stored = tmp_path / f"stored.{extension}"
    flags = [kernel(tmp_path, COPY), "--in", "src=pattern:scene", "--size", "src=20x12",
             "--format", "dst=rgba32f", "--set", "gain=1.3"]
    texel("run", *flags, "--out", f"dst={stored}")
    assert ("would clamp them" in texel("diff", *flags, stored).stderr) == (extension == "png")
    texel("diff", *flags, stored, "--set", "gain=1.31", status=1)


def test_diff_holds_each_frame_to_its_picture(tmp_path):
    frames, flags = numbered(tmp_path, [1, 2, 3])
    for index, frame in enumerate(frames):
        saved(tmp_path / f"want{index}.png", frame)
    command = ["diff", kernel(tmp_path, COPY), *flags, "--expect", f"{tmp_path}/want%d.png"]
    assert report(*command)["frames"] == 3
    saved(tmp_path / "want1.png", frames[0])
    assert report(*command, status=1)["files"][0]["frame"] == 1
