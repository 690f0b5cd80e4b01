"""Parameters, modes, targets, diffs, Check and Tune."""
import json
import re
import shlex

import pytest
from PIL import Image

from commands.sample_kernels import SCALE, SERIAL
from harness import kernel, texel


def test_a_slider_changes_the_pixels_and_compiles_nothing(flat, tmp_path):
    builds = flat.state()["builds"]
    flat.drag(flat.point("parameter/gain", 0.9), flat.point("parameter/gain", 0.4))

    def gain_of(state):
        return next((float(word[5:]) for word in state["command"].split() if word.startswith("gain=")), 1)

    state = flat.settle(lambda state: gain_of(state) < 0.5)
    gain = gain_of(state)
    assert gain == pytest.approx(0.4, abs=0.03) and state["builds"] == builds
    expected = (round(255 * gain), round(51 * gain), 0)
    flat.wait_for_color(expected)

    texel(*shlex.split(state["command"])[1:], cwd=tmp_path)
    assert Image.open(tmp_path / "dst.png").getpixel((9, 9))[:3] == expected


def test_modes_switch_and_an_illegal_one_says_why(flat):
    fetch, read = "OpImageFetch", "OpImageRead"
    for mode, used, unused in ("read", read, fetch), ("fetch", fetch, read):
        flat.click(f"mode/src/{mode}")
        assert unused not in flat.settle(lambda state: used in state["spirv"])["spirv"]
        flat.wait_for_color((255, 51, 0))
    flat.keys("ctrl+6")
    flat.click("mode/dst/fetch")
    left, top = flat.point("mode/dst/fetch")
    flat.hover((left + 1, top))
    state = flat.wait(lambda state: any(re.match("tooltip/.*writ", name) for name in state["controls"]))
    assert "dst=fetch" not in state["command"]


def test_fetch_against_read_differs_only_where_the_image_is_concerned(start):
    studio = start("example:blur", "--mode", "src=fetch", "--size", "src=96x96")
    studio.settle(lambda state: state["runs"] > 0)
    studio.keys("ctrl+p", "ctrl+6")
    studio.box("workgroup")
    studio.click("mode/src/read")
    state = studio.settle(lambda state: state.get("changedSpirv") and state["timed"])
    assert state["differingPixels"] == 0
    assert all(re.search("Image|%src|UniformConstant", line) for line in state["changedSpirv"])


def test_a_changed_text_shows_as_a_wipe_and_as_a_difference(flat):
    flat.keys("ctrl+p")
    flat.replace_line(9, "  %c = arith.constant dense<[0.0, 0.4, 1.0, 1.0]> : vector<4xf32>")
    flat.settle(lambda state: state.get("differingPixels") == 64 * 64)
    flat.wait_for_color((255, 51, 0), x=0.25)
    flat.wait_for_color((0, 102, 255), x=0.75)
    flat.click("compare/Difference")
    flat.wait_for_color((255, 242, 115))
    flat.keys("ctrl+shift+u")
    flat.click("compare/B")
    flat.wait_for_color((255, 51, 0))


def test_unpinning_drops_what_was_under_way_for_a(start, flat_file, tmp_path):
    (tmp_path / "work.texel").write_text(json.dumps(
        {"version": 1, "kernel": flat_file.name, "sizes": {"src": "8x8"}, "pinned": {"text": "broken"}}))
    studio = start("work.texel")
    studio.settle(lambda state: "variant A" in str(state["problems"]))
    studio.keys("ctrl+l", "ctrl+u")
    assert not studio.settle(lambda state: "RWTexture2D" in state["shader"])["problems"]


def test_a_capability_switch_changes_the_code_and_not_the_values(start, tmp_path):
    studio = start(kernel(tmp_path, """
        func.func @bytes(%dst: memref<8xi8>) {
          %x = gpu.global_id x
          %byte = arith.index_cast %x : index to i8
          %hundred = arith.constant 100 : i8
          %wrapped = arith.muli %byte, %hundred : i8
          memref.store %wrapped, %dst[%x] : memref<8xi8>
          return
        }"""))
    studio.settle(lambda state: "OpCapability Int8" in state.get("spirv", ""))
    studio.box("element/2,0=-56")
    studio.keys("ctrl+7")
    studio.click("Int8")
    studio.settle(lambda state: "OpCapability Int8" not in state["spirv"])
    studio.box("element/2,0=-56")
    studio.choose("target", "vulkan1.0")
    studio.settle(lambda state: "Version: 1.0" in state["spirv"] and not state["problems"])
    studio.box("element/3,0=44")


def test_check_and_tune(flat):
    flat.click("Check")
    assert flat.wait(lambda state: "checkPassed" in state)["checkPassed"]
    flat.click("Tune")
    flat.box("Stop")
    state = flat.settle(lambda state: "differingPixels" in state)
    assert state["tuneWinner"] in state["command"] and state["differingPixels"] == 0
    assert "candidate/0" in state["controls"]


def test_controls_menus_and_the_palette_work_by_keyboard(flat):
    flat.keys("ctrl+6", "Down", "Right", "Right", "Return")
    flat.settle(lambda state: "--mode src=read" in state["command"])
    flat.keys("F1")
    flat.type("reset choices\n")
    flat.settle(lambda state: "--mode" not in state["command"])
    flat.keys("ctrl+1", "alt+f", "Down", "Return")
    assert not flat.wait(lambda state: "menu/New" not in state["controls"])["modified"]


def test_a_workaround_is_switched_diffed_and_saved(start, tmp_path):
    studio = start(kernel(tmp_path, """
        func.func @divide(%dst: memref<8xi64>, %by: i64 {texel.default = -7 : i64}) {
          %x = gpu.global_id x
          %wide = arith.index_cast %x : index to i64
          %large = arith.constant 700 : i64
          %product = arith.muli %wide, %large : i64
          %quotient = arith.divsi %product, %by : i64
          memref.store %quotient, %dst[%x] : memref<8xi64>
          return
        }"""))
    studio.settle(lambda state: state["runs"] > 0)
    studio.keys("ctrl+6", "ctrl+m")
    studio.scroll_to("workarounds/all")
    studio.click("workarounds/all")
    studio.settle(lambda state: "--workarounds=all" in state["command"] and "OpSDiv" not in state["spirv"])
    studio.keys("ctrl+p")
    studio.scroll_to("workaround/wide-division")
    studio.box("workaround/wide-division/line 7")
    studio.click("workaround/wide-division")
    state = studio.settle(lambda state: state.get("changedSpirv") and state["timed"])
    assert state["differingPixels"] == 0
    assert any(re.match(r"\+.*OpSDiv", line) for line in state["changedSpirv"])
    studio.keys("ctrl+alt+s")
    studio.answer_file_dialog("work.texel")
    studio.wait(lambda state: any("Saved" in notice for notice in state["notices"]))
    saved = json.loads((tmp_path / "work.texel").read_text())
    assert saved["choices"] == "--workarounds=all,-wide-division"
    assert saved["pinned"]["choices"] == "--workarounds=all"
    studio.click("workaround/wide-division")
    studio.settle(lambda state: "-wide-division" not in state["command"] and state["changedSpirv"] == [])


def test_warnings_of_both_variants_and_notes_on_files_are_problems(start, tmp_path):
    Image.new("RGB", (4, 4), (1, 2, 3)).save(tmp_path / "in.png")
    studio = start(kernel(tmp_path, SCALE), "--in", "src=in.png")
    studio.settle(lambda state: re.search(r"\bred\b", str(state["problems"])))
    studio.close()
    studio = start(path := kernel(tmp_path, SERIAL))
    studio.settle(lambda state: re.search("4: .*one invocation", str(state["problems"])))
    studio.keys("ctrl+p")
    path.write_text(SERIAL.replace("ins(%dst", "ins(%other"))
    studio.settle(lambda state: re.search("variant A: .*one invocation", str(state["problems"])))
