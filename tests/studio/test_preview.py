"""Every kind of image in the preview, and the mouse as a kernel's input."""
import numpy as np
import pytest

from harness import kernel

DEVICES = [{}, {"TEXEL_STUDIO_ONE_DEVICE": "1"}]


def copy_kernel(folder, rank, settings=""):
    indices = ", ".join(["%z", "%y", "%x"][-rank:])
    return kernel(folder, f"""
        !Image = memref<{"?x" * rank}vector<4xf32>, #texel.image<{settings}>>
        func.func @copy(%src: !Image, %dst: !Image) {{
          %x = gpu.global_id x
          %y = gpu.global_id y
          %z = gpu.global_id z
          %v = memref.load %src[{indices}] : !Image
          memref.store %v, %dst[{indices}] : !Image
          return
        }}""")


def greys(folder, values):
    """Saves opaque greys as the input, and gives its flags."""
    values = np.asarray(values, np.float32)
    np.save(folder / "src.npy", np.stack([values, values, values, np.ones_like(values)], -1))
    return "--in", "src=src.npy"


@pytest.mark.parametrize("env", DEVICES)
def test_the_preview_shows_layers_channels_and_exact_values(start, tmp_path, env):
    layers = np.zeros((3, 2, 2, 4), np.float32)
    layers[..., 3] = 1
    layers[0, ..., 0], layers[1, ..., 1], layers[2, ..., 2] = 0.2, 0.4, 0.6
    layers[2, 1, 1, 2] = np.nan
    np.save(tmp_path / "layers.npy", layers)
    studio = start(copy_kernel(tmp_path, 3, "kind = array"), "--in", "src=layers.npy", env=env)
    studio.wait_for_color((51, 0, 0), 0.05, 0.05)
    studio.click(studio.point("Layer", 0.5))
    studio.wait_for_color((0, 102, 0), 0.05, 0.05)
    studio.type("ee")
    studio.wait_for_color((0, 204, 0), 0.05, 0.05)
    studio.type("EE.b")
    studio.wait_for_color((153, 153, 153), 0.05, 0.05)
    red, green, blue = studio.color(0.95, 0.95)
    assert red == blue > 170 and green == 0
    studio.hover(studio.point("picture area", 0.75, 0.25))
    studio.wait(lambda state: state["readout"] == "1, 0: 0 0 0.6 1")


@pytest.mark.parametrize("env", DEVICES)
def test_an_image_of_one_dimension(start, tmp_path, env):
    studio = start(copy_kernel(tmp_path, 1), *greys(tmp_path, np.arange(200) / 255), env=env)
    studio.wait_for_color([50] * 3, 50.5 / 200)
    studio.wait_for_color([150] * 3, 150.5 / 200, 0.9)


@pytest.mark.parametrize("env", DEVICES)
@pytest.mark.parametrize("settings, picker", [("", "Slice"), ("kind = multisample", "Sample")])
def test_slices_and_samples_are_picked_and_traced(start, tmp_path, settings, picker, env):
    values = np.arange(4 * 8 * 8).reshape(4, 8, 8)
    studio = start(copy_kernel(tmp_path, 3, settings), *greys(tmp_path, values / 256), env=env)
    x, y = 2.5 / 8, 1.5 / 8
    for picture, z in ("src", 0), ("src", 3), ("dst", 1), ("dst", 2):
        studio.click(f"tab/{picture}")
        studio.settle(lambda state: state["picture"] == picture)
        studio.click(studio.point(picker, (z + 0.5) / 4))
        studio.wait_for_color([round(values[z, 1, 2] * 255 / 256)] * 3, x, y)
    studio.click(studio.point("picture area", x, y))
    assert f"[{values[2, 1, 2] / 256}, " in studio.settle(lambda state: "step" in state)["step"]


@pytest.mark.parametrize("env", DEVICES)
def test_levels_are_picked(start, tmp_path, env):
    values = np.kron([[0, 0.25], [0.5, 0.75]], np.ones((8, 8)))
    studio = start(copy_kernel(tmp_path, 2), *greys(tmp_path, values), "--mips", "src", env=env)
    studio.click("tab/src")
    studio.wait_for_color([191] * 3, 0.9, 0.9)
    studio.click(studio.point("Level", 0.95))
    studio.wait_for_color([96] * 3, 0.9, 0.9)
    studio.type("<")
    studio.hover(studio.point("picture area", 0.75, 0.25))
    studio.wait(lambda state: state["readout"] == "1, 0: 0.25 0.25 0.25 1")


# Adds the button to the texel under the pointer.
BRUSH = """
    !Image = memref<8x8xf32, #texel.image<>>
    func.func @brush(%dst: !Image, %mouse: vector<3xi32> {texel.feed = "mouse"},
                     %before: !Image PREVIOUS) {
      %x = gpu.global_id x
      %y = gpu.global_id y
      %column = arith.index_cast %x : index to i32
      %row = arith.index_cast %y : index to i32
      %at:3 = vector.to_elements %mouse : vector<3xi32>
      %inColumn = arith.cmpi eq, %column, %at#0 : i32
      %inRow = arith.cmpi eq, %row, %at#1 : i32
      %here = arith.andi %inColumn, %inRow : i1
      %button = arith.sitofp %at#2 : i32 to f32
      %old = memref.load %before[%y, %x] : !Image
      %lit = arith.addf %old, %button : f32
      %new = arith.select %here, %lit, %old : f32
      memref.store %new, %dst[%y, %x] : !Image
      return
    }"""


def test_the_mouse_is_fed_and_a_trace_holds_it_still(start, tmp_path):
    np.save(tmp_path / "before.npy", np.full((8, 8), 0.25, np.float32))
    studio = start(kernel(tmp_path, BRUSH.replace("PREVIOUS", "")), "--in", "before=before.npy")
    studio.hover(studio.point("picture area", 5.5 / 8, 2.5 / 8))
    studio.xdotool("mousedown", 1)
    studio.wait(lambda state: state["readout"] == "5, 2: 1.25")
    studio.xdotool("mouseup", 1)
    assert "step" not in studio.settle(lambda state: state["readout"] == "5, 2: 0.25")

    studio.xdotool("keydown", "ctrl", "click", 1, "keyup", "ctrl")
    runs = studio.settle(lambda state: state.get("step", "").endswith("store = 0.25"))["runs"]
    studio.hover(studio.point("picture area", 1.5 / 8, 1.5 / 8))
    assert studio.settle(lambda state: state["readout"].startswith("1, 1"))["runs"] == runs


def test_a_short_click_reaches_a_simulation(start, tmp_path):
    studio = start(kernel(tmp_path, BRUSH.replace("PREVIOUS", '{texel.previous = "dst"}')))
    for x in 1, 3, 5:
        studio.click(studio.point("picture area", (x + 0.5) / 8, 2.5 / 8))
        studio.wait_for_color((255, 255, 255), (x + 0.5) / 8, 2.5 / 8)
    studio.keys("F9")
    studio.settle(lambda state: not state["playing"])
    assert [studio.color((x + 0.5) / 8, 2.5 / 8)[0] for x in range(6)] == [0, 255] * 3
