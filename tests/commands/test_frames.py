"""check, diff and tune over several frames."""
import pytest

from harness import error, kernel, report, texel
from sample_kernels import ACCUMULATE

# Divides by zero in frame 3.
LATE_FAULT = """\
func.func @late(%dst: memref<4xi32>, %frame: i32 {texel.feed = "frame"}) {
  %x = gpu.global_id x
  %three = arith.constant 3 : i32
  %left = arith.subi %three, %frame : i32
  %share = arith.divsi %three, %left : i32
  memref.store %share, %dst[%x] : memref<4xi32>
  return
}
"""

# Writes 1.5 in frame 2, which rgba8 clamps, and else 0.
FLASH = """\
!Out = memref<2x2xvector<4xf32>, #texel.image<format = rgba32f>>
func.func @flash(%dst: !Out, %frame: i32 {texel.feed = "frame"}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %two = arith.constant 2 : i32
  %now = arith.cmpi eq, %frame, %two : i32
  %bright = arith.constant dense<1.5> : vector<4xf32>
  %dark = arith.constant dense<0.0> : vector<4xf32>
  %color = arith.select %now, %bright, %dark : vector<4xf32>
  memref.store %color, %dst[%y, %x] : !Out
  return
}
"""

# Counts the frames by feedback, and asserts that they stay under 3.
COUNTER = """\
func.func @counter(%dst: memref<?xi32>, %last: memref<?xi32> {texel.previous = "dst"}) {
  %x = gpu.global_id x
  %before = memref.load %last[%x] : memref<?xi32>
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %few = arith.cmpi slt, %before, %three : i32
  cf.assert %few, "too many"
  %count = arith.addi %before, %one : i32
  memref.store %count, %dst[%x] : memref<?xi32>
  return
}
"""

# In frame 1 alone, all invocations race on one element, so the result depends on the schedule.
LATE_RACE = """\
func.func @race(%dst: memref<4xi32>, %frame: i32 {texel.feed = "frame"}) {
  %x = gpu.global_id x
  %one = arith.constant 1 : i32
  %now = arith.cmpi eq, %frame, %one : i32
  %first = arith.constant 0 : index
  %at = arith.select %now, %first, %x : index
  %before = memref.load %dst[%at] : memref<4xi32>
  %after = arith.addi %before, %one : i32
  memref.store %after, %dst[%at] : memref<4xi32>
  return
}
"""


@pytest.mark.parametrize("choices", [[], ["--specialize", "frame"]])
def test_check_finds_a_fault_in_a_later_frame(tmp_path, choices):
    path = kernel(tmp_path, LATE_FAULT)
    early = report("check", path, "--frames", 3, *choices)
    assert early["frames"] == 3 and {(row["result"], row["frame"]) for row in early["rows"]} == {("same", 2)}
    [finding] = report("check", path, "--frames", 5, *choices, status=1)["findings"]
    assert (finding["kind"], finding["line"]) == ("division_by_zero", 5) and "frame 3" in finding["message"]


def test_check_feeds_each_frame_to_the_next_and_does_not_sample_it(tmp_path):
    flags = [kernel(tmp_path, COUNTER), "--size", "dst=4000", "--sample", 64]
    passed = report("check", *flags, "--frames", 3)
    assert not passed["sampled"] and passed["rows"][0]["outputs"][0]["compared"] == 4000
    said = texel("check", *flags, "--frames", 9, status=1).stderr
    assert "too many" in said and "frame 3" in said


def test_diff_sees_a_difference_in_any_frame(tmp_path):
    flags = ["diff", kernel(tmp_path, FLASH), "-b", "--format dst=rgba8"]
    assert report(*flags, "--frames", 2)["first_differing_frame"] is None
    found = report(*flags, "--frames", 5, status=1)
    assert (found["frames"], found["frame"], found["first_differing_frame"]) == (5, 2, 2)
    assert found["outputs"][0]["differing"] == 4 and found["outputs"][0]["largest_error"] == 0.5
    assert "frame 2" in texel(*flags, "--frames", 5, "--html", tmp_path / "diff.html", status=1).stdout
    assert "frame 2" in (tmp_path / "diff.html").read_text()


@pytest.mark.parametrize("command", [["diff", "-b", "--coarsen 2"], ["tune", "--budget", 0.5]])
def test_diff_and_tune_feed_each_frame_to_the_next(tmp_path, command):
    flags = [*command, kernel(tmp_path, COUNTER), "--size", "dst=64"]
    assert report(*flags, "--frames", 3)["frames"] == 3
    assert "(frame 3)" in error(*flags, "--frames", 4)
    assert "from 1" in error(*flags, "--frames", 0)


def test_tune_rejects_what_differs_only_in_an_earlier_frame(tmp_path):
    flags = ["tune", kernel(tmp_path, LATE_RACE), "--coarsen", 4, "--budget", 0.5]
    assert not report(*flags)["rejected"]
    rejected = report(*flags, "--frames", 3)["rejected"]
    assert rejected and all("(frame 1)" in candidate["problem"] for candidate in rejected)


def test_a_specialised_feed_follows_the_frames(tmp_path):
    flags = [kernel(tmp_path, ACCUMULATE), "--size", "dst=4", "--frames", 4]
    assert report("diff", *flags, "-b", "--specialize time")["same"]
    assert not report("tune", *flags, "--specialize", "time", "--budget", 0.5)["rejected"]
