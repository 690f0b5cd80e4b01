"""Thumbnails, legends, plots, variants and exports."""
import json

import numpy as np
from PIL import Image

from harness import kernel, texel
from test_preview import copy_kernel, greys

IMAGE = "memref<8x8xvector<4xf32>, #texel.image>"
HALVING = f"""func.func @halve(%from: {IMAGE}, %to: {IMAGE}) {{
  %x = gpu.global_id x
  %y = gpu.global_id y
  %gains = arith.constant dense<[0.5, 1.0, 1.0, 1.0]> : vector<4xf32>
  %color = memref.load %from[%y, %x] : {IMAGE}
  %less = arith.mulf %color, %gains : vector<4xf32>
  memref.store %less, %to[%y, %x] : {IMAGE}
  return
}}
func.func @effect(%src: {IMAGE}, %dst: {IMAGE}) attributes {{texel.pipeline}} {{
  %between = memref.alloc() : {IMAGE}
  func.call @halve(%src, %dst) : ({IMAGE}, {IMAGE}) -> ()
  func.call @halve(%dst, %between) : ({IMAGE}, {IMAGE}) -> ()
  func.call @halve(%between, %dst) : ({IMAGE}, {IMAGE}) -> ()
  return
}}
"""
COUNTER = """!Count = memref<1x1xf32>
func.func @count(%before: !Count {texel.previous = "now"}, %now: !Count) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %old = memref.load %before[%c0, %c0] : !Count
  %new = arith.addf %old, %one : f32
  memref.store %new, %now[%c0, %c0] : !Count
  return
}
"""


def test_the_picture_after_each_launch(start, tmp_path):
    studio = start(kernel(tmp_path, HALVING), *greys(tmp_path, np.ones((8, 8))))
    studio.settle(lambda state: state["runs"] > 0)
    studio.click("tab/Launches")
    for name, red in [("0: dst", 128), ("1: between", 64), ("2: dst", 32)]:
        studio.click(f"thumbnail/{name}")
        studio.settle(lambda state: state["picture"] == name)
        studio.wait_for_color((red, 255, 255))
        assert abs(studio.screenshot().getpixel(studio.point(f"thumbnail/{name}", 0.5, 0.4))[0] - red) <= 1


def test_the_legend_bytes_and_a_plot(start, tmp_path):
    studio = start(copy_kernel(tmp_path, 2), *greys(tmp_path, [[0.2, 0.4, 0.6], [-2, 3, 6]]))
    studio.box("legend/0 to 1")
    studio.keys("ctrl+4")
    studio.type("np")
    studio.box("legend/-2 to 6")
    studio.box("plot/row 1, from -2 to 6")
    studio.type("n8")
    studio.box("legend/0 to 255")
    studio.hover(studio.point("picture area", 0.5, 0.25))
    studio.wait(lambda state: state["readout"] == "1, 0: 102 102 102 255")
    studio.box("plot/row 0, from 51 to 255")


def test_a_cube_map_as_a_cross(start, tmp_path):
    levels = np.arange(1, 7) * 0.125
    studio = start(copy_kernel(tmp_path, 3, "kind = cube"),
                   *greys(tmp_path, np.ones((6, 4, 4)) * levels[:, None, None]))
    studio.right_click("canvas")
    studio.click("menu/Cube map as a cross")
    studio.box("face/+X")
    for face, level in zip(["+X", "-X", "+Y", "-Y", "+Z", "-Z"], levels):
        studio.hover(f"face/{face}")
        studio.wait(lambda state: state["readout"].startswith(face) and f": {level} " in state["readout"])
    assert studio.box("face/+Y")[3] == studio.box("face/+Z")[1]
    assert studio.box("face/-X")[2] == studio.box("face/+Z")[0]


def test_variants_in_a_table(flat, tmp_path):
    flat.keys("ctrl+alt+p", "ctrl+r", "ctrl+r", "ctrl+r", "ctrl+alt+p")
    flat.click(flat.point("parameter/gain", 0.5))
    command = flat.settle(lambda state: "gain=0." in state["command"])["command"]
    gain = float(command.split("gain=")[1].split()[0])
    assert flat.control("variant/1/error ") == "0"
    assert abs(float(flat.control("variant/2/error ")) - (1 - gain)) < 0.01
    flat.click("variant/0/pin")
    flat.settle(lambda state: state.get("differingPixels") == 64 * 64)
    flat.keys("ctrl+alt+s")
    flat.answer_file_dialog("work.texel")
    flat.wait(lambda state: "Saved" in str(state["notices"]))
    saved = json.loads((tmp_path / "work.texel").read_text())
    assert [each["choices"] for each in saved["variants"]] == ["", "--mode buffer"]
    assert saved["pinned"]["parameters"] == {}
    texel("diff", tmp_path / "work.texel", status=1)
    flat.click("variant/0/use")
    flat.settle(lambda state: state.get("differingPixels") == 0)


def test_pinning_leaves_a_simulation_where_it_is(start, tmp_path):
    studio = start(kernel(tmp_path, COUNTER))
    before = studio.wait(lambda state: state["frame"] > 20)["frame"]
    studio.keys("ctrl+p")
    assert studio.wait(lambda state: "differingPixels" in state)["frame"] >= before
    studio.keys("F9")
    state = studio.settle(lambda state: not state["playing"])
    assert state["differingPixels"] == 0 and studio.control("element/0,0=") == str(state["frame"] + 1)


def test_code_pictures_and_the_report_are_exported(flat, tmp_path):
    def export(key, name):
        flat.keys(key)
        flat.answer_file_dialog(name)
        flat.settle(lambda state: any(notice.startswith("Saved") and name in notice
                                      for notice in state["notices"]))

    export("ctrl+alt+e", "code")
    assert {path.suffix for path in (tmp_path / "code").rglob("*")} >= {".spv", ".hlsl", ".metal", ".hpp"}
    export("ctrl+shift+e", "picture.png")
    assert Image.open(tmp_path / "picture.png").getpixel((3, 3)) == (255, 51, 0, 255)
    flat.keys("ctrl+p", "ctrl+r", "ctrl+r")
    flat.settle(lambda state: state.get("changedSpirv"))
    export("ctrl+alt+d", "report.html")
    assert "OpImageRead" in (tmp_path / "report.html").read_text()
