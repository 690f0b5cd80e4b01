"""Fixes, tabs, rewriting, finding, notices and themes."""
import json

import numpy as np
from PIL import Image

from conftest import FLAT
from harness import kernel
from vulkan_drivers import use_driver
from window import wait_until


def line(state, number):
    return state["text"].split("\n")[number - 1]


def test_a_mistake_is_fixed_by_a_click_or_a_key(flat):
    flat.replace_line(10, "  %lit = arith.mulf %c, %gain : vector<4xf32>")
    flat.click("fix/10")
    assert "vector.broadcast %gain" in line(flat.settle(lambda state: not state["problems"]), 10)
    flat.replace_line(7, "  %in = memref.load %scr[%y, %x] : !In")
    flat.box("fix/7")
    flat.keys("ctrl+period")
    assert "%src[" in line(flat.settle(lambda state: not state["problems"]), 7)
    flat.keys("ctrl+z")
    flat.wait(lambda state: "%scr[" in line(state, 7))


def test_an_expression_expands(flat):
    flat.replace_line(10, "  %lit = mix(%c, %c.bgra, 0.2) * %gain")
    flat.keys("ctrl+Return")
    flat.settle(lambda state: "texel.mix" in state["text"] and not state["problems"])
    flat.wait_for_color((204, 51, 51))


def test_rename_and_format(flat):
    flat.right_click(flat.character("source", 8, 26))
    flat.click("menu/Rename…")
    flat.box("palette")
    flat.type("level\n")
    flat.settle(lambda state: state["text"] == FLAT.replace("%gain", "%level"))
    flat.replace_line(5, "%x=gpu.global_id   x")
    flat.keys("Escape", "ctrl+shift+i")
    flat.settle(lambda state: line(state, 5) == "  %x = gpu.global_id x")


def test_a_notice_goes_with_its_cause(flat, flat_file):
    flat.click(flat.character("source", 8, 26))
    flat.keys("shift+F6")
    flat.box("palette")
    flat.type("x\n")
    flat.wait(lambda state: "cannot be x" in str(state["notices"]))
    flat.type(" ")
    flat.wait(lambda state: not state["notices"])
    flat_file.unlink()
    flat.wait(lambda state: "deleted" in str(state["notices"]))
    flat_file.write_text(FLAT)
    flat.wait(lambda state: "deleted" not in str(state["notices"]))


def test_tabs_keep_their_work_and_come_back(flat, start, tmp_path):
    kernel(tmp_path, "// filler\n" * 200 + FLAT.replace("1.0, 0.2, 0.0", "0.0, 0.2, 1.0"), "blue.mlir")
    flat.keys("ctrl+r")
    flat.type("// mine\n")
    flat.keys("ctrl+o")
    flat.answer_file_dialog("blue.mlir")
    flat.settle(lambda state: state["tabs"] == ["flat.mlir", "blue.mlir"]
                and "--mode" not in state["command"])
    flat.wait_for_color((0, 51, 255))
    flat.go_to_line(205)
    flat.click("tab/flat.mlir")
    flat.wait_for_color((255, 51, 0))
    assert "source/1" in flat.settle(lambda state: state["modified"]
                                     and "--mode fetch" in state["command"])["controls"]
    flat.keys("ctrl+Tab")
    flat.box("source/205")
    flat.keys("ctrl+q")
    flat.click("Save")
    assert flat.process.wait() == 0 and (tmp_path / "flat.mlir").read_text() == "// mine\n" + FLAT

    again = start()
    state = again.settle(lambda state: state["runs"] > 0 and "source/205" in state["controls"])
    assert (state["tabs"], state["path"], state["line"]) == (["flat.mlir", "blue.mlir"],
                                                             str(tmp_path / "blue.mlir"), 205)
    again.keys("ctrl+w")
    again.settle(lambda state: state["tabs"] == ["flat.mlir"] and "--mode fetch" in state["command"])


def test_every_tab_is_offered_after_a_kill(flat, start):
    flat.type("// one\n")
    flat.keys("ctrl+n")
    flat.type("// two\n")
    flat.settle(lambda state: state["text"].startswith("// two\n"))
    flat.kill()
    again = start()
    again.click("Restore")
    again.wait(lambda state: state["text"].startswith("// two\n"))
    again.click("Restore")
    assert again.wait(lambda state: state["text"].startswith("// one\n"))["tabs"] == ["untitled.mlir",
                                                                                      "flat.mlir"]


def test_long_lines_wrap(flat):
    def height_of_line_4(state):
        return state["controls"]["source/5"][1] - state["controls"]["source/4"][1]

    single = height_of_line_4(flat.state())
    flat.keys("alt+z")
    flat.wait(lambda state: height_of_line_4(state) == 2 * single)
    flat.go_to_line(4)
    flat.keys("Down")
    assert flat.settle()["line"] == 4
    flat.keys("Down")
    assert flat.settle()["line"] == 5


def test_find_in_generated_code_and_in_a_diff(flat):
    flat.click("shader")
    flat.keys("ctrl+f")
    flat.box("find")
    flat.type("imageStore")
    flat.box(f"found/1 of {flat.state()['shader'].count('imageStore')}")
    flat.keys("Escape", "ctrl+p", "ctrl+r", "ctrl+r", "ctrl+r")
    flat.settle(lambda state: state.get("changedSpirv") and "buffer" in state["command"])
    flat.click("shader")
    flat.keys("ctrl+f")
    flat.box("found/1 of 1")


def test_another_language_starts_at_its_top(start):
    studio = start("example:sobel", "--size", "src=16x16")
    studio.settle(lambda state: state["runs"] > 0)
    studio.click("shader")
    studio.keys("ctrl+End")
    studio.wait(lambda state: "shader/1" not in state["controls"])
    studio.keys("ctrl+l")
    studio.settle(lambda state: "numthreads" in state["shader"])
    numbers = [int(name[7:]) for name in studio.state()["controls"] if name[7:].isdigit()
               and "shader/" in name]
    assert min(numbers) < 30


def test_a_jpeg_becomes_the_input(start, tmp_path):
    Image.new("RGB", (16, 8), (0, 0, 0)).save(tmp_path / "first.JPG")
    Image.new("RGB", (24, 8), (9, 9, 9)).save(tmp_path / "second.jpeg")
    studio = start("first.JPG")
    studio.settle(lambda state: "first.JPG" in state["command"] and not state["problems"])
    studio.keys("ctrl+o")
    studio.answer_file_dialog("second.jpeg")
    assert len(studio.settle(lambda state: "second.jpeg" in state["command"])["tabs"]) == 1


def test_other_scripts_have_glyphs(start, tmp_path):
    """Two characters that were both drawn as the replacement mark would look alike."""
    studio = start(kernel(tmp_path, "\n// 漢\n// 字\n// א\n// ב\n" + FLAT))

    def drawn():
        screen = studio.screenshot()
        return len({screen.crop(studio.box(f"source/{number}")).tobytes() for number in (2, 3, 4, 5)}) == 4

    wait_until(drawn)


def test_the_light_theme_is_remembered(flat, tmp_path):
    flat.keys("ctrl+alt+l")
    wait_until(lambda: np.asarray(flat.screenshot().crop(flat.box("source"))).mean() > 200)
    flat.wait_for_color((255, 51, 0))
    flat.close()
    assert json.loads((tmp_path / "config/texel/studio.json").read_text())["lightTheme"]


def test_one_device_draws_while_another_computes(start, flat_file, tmp_path, monkeypatch):
    names = ["swiftshader", "lavapipe"]
    for name in names:
        use_driver(name, tmp_path, monkeypatch)
    manifests = ":".join(str(tmp_path / f"{name}.json") for name in names)
    studio = start(flat_file, "--size", "src=16x16", "--device", "swiftshader", "--display-device",
                   "llvmpipe",
                   env={"VK_DRIVER_FILES": manifests, "VK_ICD_FILENAMES": manifests})
    studio.wait_for_color((255, 51, 0))
    assert "SwiftShader" in studio.state()["device"] and "llvmpipe" in studio.state()["displayDevice"]
