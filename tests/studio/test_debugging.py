"""Probes, traces, prints, frames and projects."""
import numpy as np
import pytest

from harness import kernel

SUM = """\
!Image = memref<?x?xf32, #texel.image<edge = clamp>>
func.func @sum(%src: !Image, %dst: !Image) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0.0 : f32
  %total = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %zero) -> f32 {
    %sx = arith.addi %x, %i : index
    %texel = memref.load %src[%y, %sx] : !Image
    %next = arith.addf %sum, %texel : f32
    scf.yield %next : f32
  }
  %root = math.sqrt %total : f32
  memref.store %root, %dst[%y, %x] : !Image
  return
}
"""
VALUES = np.arange(64, dtype=np.float32).reshape(8, 8) / 256


@pytest.fixture
def sums(start, tmp_path):
    values = VALUES.copy()
    values[6, 6] = np.nan
    np.save(tmp_path / "values.npy", values)
    studio = start(kernel(tmp_path, SUM), "--in", "src=values.npy")
    studio.settle(lambda state: state["runs"] > 0)
    return studio


def texel_at(studio, x, y):
    return studio.point("picture area", (x + 0.5) / 8, (y + 0.5) / 8)


def test_probe_a_value_in_one_iteration(sums):
    sums.click("Probe")
    sums.click(sums.character("source", 12, 6))
    sums.settle(lambda state: state["picture"] == "%next")
    sums.hover(texel_at(sums, 2, 3))
    sums.wait(lambda state: state["readout"] == f"2, 3: {VALUES[3, 2:5].sum()}")
    sums.click("iteration")
    sums.type("1\n")
    sums.hover(texel_at(sums, 2, 3))
    sums.wait(lambda state: state["readout"] == f"2, 3: {VALUES[3, 2:4].sum()}")
    sums.wait_for_color([round(255 * VALUES[3, 2:4].sum())] * 3, 2.5 / 8, 3.5 / 8)


def test_click_a_pixel_and_step_through_it(sums):
    total = VALUES[3, 2:5].sum()
    sums.click(texel_at(sums, 2, 3))
    place, value = sums.settle(lambda state: "step" in state)["step"].split(" = ")
    assert place == "16: store" and float(value) == pytest.approx(np.sqrt(total))
    sums.keys("shift+F10", "shift+F10")
    sums.wait(lambda state: state["step"] == f"9: total = {total}")
    sums.keys("F10")
    sums.wait(lambda state: state["step"].startswith("15: root"))
    sums.click("tab/src")
    sums.box("texels read/3")

    sums.click("tab/dst")
    sums.settle(lambda state: state["picture"] == "dst")
    sums.click(texel_at(sums, 5, 6))
    sums.settle(lambda state: "nan" in state["step"].lower())
    sums.click("First NaN")
    sums.wait(lambda state: state["step"].lower() == "11: texel = nan")


def test_prints_and_assertions_name_their_lines(start, tmp_path):
    studio = start(kernel(tmp_path, """func.func @talk(%dst: memref<4xi32>) {
          %x = gpu.global_id x
          %i = arith.index_cast %x : index to i32
          gpu.printf "at %d", %i : i32
          %three = arith.constant 3 : i32
          %fine = arith.cmpi ne, %i, %three : i32
          cf.assert %fine, "not three"
          memref.store %i, %dst[%x] : memref<4xi32>
          return
        }"""))
    state = studio.settle(lambda state: state["messages"])
    assert "4: at 2" in state["messages"]
    assert state["problems"][0].startswith("7: ") and "not three" in state["problems"][0]


def test_play_pause_step_and_reset(start, tmp_path):
    studio = start(kernel(tmp_path, """
        func.func @count(%before: memref<1xi32> {texel.previous = "dst"}, %dst: memref<1xi32>) {
          %x = gpu.global_id x
          %old = memref.load %before[%x] : memref<1xi32>
          %five = arith.constant 5 : i32
          %new = arith.addi %old, %five : i32
          memref.store %new, %dst[%x] : memref<1xi32>
          return
        }"""))
    studio.wait(lambda state: state["frame"] > 3)
    studio.click("Play or pause")
    frame = studio.settle(lambda state: not state["playing"])["frame"]
    studio.box(f"element/0,0={5 * (frame + 1)}")
    studio.click("Reset to frame 0")
    studio.box("element/0,0=5")
    studio.keys("shift+F9", "shift+F9")
    studio.box("element/0,0=15")
    assert "--frames 3" in studio.settle()["command"]


def test_a_pipeline_lists_its_launches_and_shows_an_intermediate(start):
    studio = start("example:bloom", "--size", "src=64x64")
    studio.settle(lambda state: state["runs"] > 0)
    studio.click("tab/Launches")
    studio.box("pass/1")
    studio.keys("ctrl+4")
    studio.type("[")
    studio.settle(lambda state: state["picture"] not in ("src", "dst"))


def test_click_a_pixel_of_a_pipeline(start, tmp_path):
    np.save(tmp_path / "values.npy", VALUES)
    studio = start(kernel(tmp_path, """!Image = memref<?x?xf32, #texel.image<>>
        func.func private @twice(%from: !Image, %to: !Image) {
          %x = gpu.global_id x
          %y = gpu.global_id y
          %v = memref.load %from[%y, %x] : !Image
          %doubled = arith.addf %v, %v : f32
          memref.store %doubled, %to[%y, %x] : !Image
          return
        }
        func.func @effect(%src: !Image, %dst: !Image) attributes {texel.pipeline} {
          %c2 = arith.constant 2 : index
          %c4 = arith.constant 4 : index
          %c8 = arith.constant 8 : index
          %last = scf.for %size = %c4 to %c8 step %c2 iter_args(%before = %src) -> !Image {
            %level = memref.alloc(%size, %size) : !Image
            func.call @twice(%before, %level) : (!Image, !Image) -> ()
            scf.yield %level : !Image
          }
          func.call @twice(%last, %dst) : (!Image, !Image) -> ()
          return
        }"""), "--in", "src=values.npy")
    studio.keys("ctrl+4")
    for picture, size, factor, key in ("dst", 8, 8, "["), ("level", 4, 2, "]"), ("level#2", 6, 4, "]"):
        studio.settle(lambda state: state.get("picture") == picture)
        studio.click(studio.point("picture area", 2.5 / size, 1.5 / size))
        studio.settle(lambda state: state.get("step") == f"7: store = {factor * VALUES[1, 2]}")
        studio.type(key)


def test_a_saved_project_gives_the_same_pixels(start, flat, tmp_path):
    flat.click(flat.point("parameter/gain", 0.6))
    flat.click("mode/src/read")
    flat.settle(lambda state: "gain=" in state["command"] and "src=read" in state["command"])
    color = flat.color()
    assert 140 < color[0] < 165
    flat.keys("ctrl+p", "ctrl+alt+s")
    flat.answer_file_dialog("my work")
    flat.wait(lambda state: any("Saved" in notice for notice in state["notices"]))
    flat.close()

    again = start("my work.texel")
    assert "OpImageRead" in again.settle(lambda state: state.get("differingPixels") == 0)["spirv"]
    again.wait_for_color(color, x=0.75)
