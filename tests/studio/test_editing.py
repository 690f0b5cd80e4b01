"""Typing, and what follows the text."""
from PIL import Image

from desktop import Desktop
from window import Screen, wait_until

BLUE = "  %c = arith.constant dense<[0.0, 0.4, 1.0, 1.0]> : vector<4xf32>"


def test_typing_changes_the_pixels_and_broken_text_keeps_the_last_picture(flat):
    flat.wait_for_color((255, 51, 0))
    flat.replace_line(9, BLUE)
    flat.wait_for_color((0, 102, 255))

    flat.replace_line(10, "  %lit = arith.mulf %c, %nothing : vector<4xf32>")
    state = flat.settle(lambda state: state["problems"])
    assert state["problems"][0].startswith("10: ") and "stale" in state["controls"]
    red, green, blue = flat.color()
    assert red == 0 and 0 < green < blue
    flat.keys("ctrl+Home")
    flat.click("row/0")
    flat.wait(lambda state: state["line"] == 10)

    flat.replace_line(10, "  %lit = arith.addf %c, %c : vector<4xf32>")
    flat.wait_for_color((0, 204, 255))
    assert "stale" not in flat.settle(lambda state: not state["problems"])["controls"]


def test_editing_keys(flat):
    original = flat.state()["text"]
    flat.keys("ctrl+h")
    flat.type("%lit\t%bright")
    flat.keys("ctrl+Return", "Escape")
    flat.wait(lambda state: state["text"] == original.replace("%lit", "%bright"))
    flat.keys("ctrl+z")
    flat.wait(lambda state: state["text"] == original and not state["modified"])

    flat.go_to_line(5)
    flat.keys("ctrl+c", "ctrl+v", "ctrl+slash", "End", "Return")
    flat.type("// a b")
    lines = flat.wait(lambda state: "// a b" in state["text"])["text"].split("\n")
    assert lines[4:7] == ["  %x = gpu.global_id x", "  // %x = gpu.global_id x", "  // a b"]


def test_hover_and_completion(flat):
    flat.hover(flat.character("source", 10, 4))
    flat.box("hover/%lit : vector<4xf32>")

    flat.go_to_line(7)
    flat.keys("End", "Return")
    flat.type("%again = memref.load %sr")
    flat.settle(lambda state: "load %sr\n" in state["text"] and "completion/%src" in str(state["controls"]))
    flat.keys("Tab")
    flat.wait(lambda state: "  %again = memref.load %src[%y, %x] : !In\n" in state["text"])


def test_code_is_linked_both_ways(flat):
    flat.go_to_line(11)
    state = flat.wait(lambda state: state["linkedLine"] == 11)
    shuffle = next(i for i, line in enumerate(state["spirv"].split("\n"), 1) if "OpVectorShuffle" in line)
    flat.box(f"spirv/{shuffle}")

    store = next(i for i, line in enumerate(state["shader"].split("\n"), 1) if "imageStore" in line)
    flat.keys("ctrl+2", "F6", "ctrl+End")
    flat.box(f"shader/{store}")
    flat.keys("ctrl+1", "ctrl+Home")
    flat.wait(lambda state: state["linkedLine"] == 1)
    flat.click(f"shader/{store}")
    flat.wait(lambda state: state["linkedLine"] == 12)

    flat.click("tab/HLSL")
    flat.wait(lambda state: "RWTexture2D" in state["shader"])
    flat.click("tab/Lowering")
    flat.click("stage/2")
    flat.box("stage")


def test_an_idle_window_draws_no_frames(flat, flat_file):
    frames = flat.settle()["framesDrawn"]
    # Its watch on the file is the clock: a reload shows that it has woken at least once.
    flat_file.write_text(flat_file.read_text() + "// more\n")
    assert flat.settle(lambda state: state["notices"])["framesDrawn"] > frames
    frames = flat.settle()["framesDrawn"]
    # The notice goes after some seconds, which takes one frame; the wakes in between take none.
    assert flat.wait(lambda state: not state["notices"])["framesDrawn"] == frames + 1


def test_the_gallery_shows_and_opens_examples(start):
    studio = start()
    studio.keys("ctrl+e")
    left, top, right, bottom = map(int, studio.box("thumbnail/grade"))
    wait_until(lambda: len(set(studio.screenshot().crop((left, top, right, bottom)).getdata())) > 100)
    studio.click("example/mandelbrot")
    studio.settle(lambda state: state["path"] == "example:mandelbrot" and state.get("picture"))


def test_panes_are_remembered(start, flat, flat_file):
    x, y = flat.point("splitter/columns", y=0.2)
    flat.drag((x, y), (x + 100, y))
    flat.wait(lambda state: abs(state["controls"]["source pane"][2] - (x + 100)) <= 2)
    flat.close()
    assert abs(start(flat_file).box("source pane")[2] - (x + 100)) <= 2


def test_no_control_is_clipped_on_a_small_or_a_large_screen(start, flat_file, tmp_path):
    for size in (1280, 720), (2560, 1440):
        screen = Screen(*size)
        studio = start(flat_file, on=screen)
        studio.settle(lambda state: state["runs"] > 0)
        studio.keys("ctrl+p")
        controls = studio.settle(lambda state: "compare/Wipe" in state["controls"])["controls"]
        panes = [box for name, box in controls.items() if name.endswith(" pane")]
        bar = [0, 0, max(box[2] for box in panes), min(box[1] for box in panes)]
        assert len(panes) == 5 and bar[2] <= size[0]
        # Lines of code and the inspector's rows scroll, and splitters lie between panes.
        for name, (left, top, right, _) in controls.items():
            if not name.startswith(("source/", "spirv/", "shader/", "splitter/")):
                assert any(a <= left and b <= top < d and right <= c for a, b, c, d in [bar, *panes]), name
        studio.close()
        screen.close()
        (tmp_path / "config/texel/studio.json").unlink()


def test_dropped_files_open_or_become_the_input_and_are_recent(start, flat_file, tmp_path):
    Image.new("RGB", (20, 10), (9, 99, 199)).save(tmp_path / "café au lait.PNG")
    studio = start("example:blur", "--size", "src=16x16")
    studio.settle(lambda state: state["runs"] > 0)
    with Desktop(studio) as desktop:
        desktop.drop(tmp_path / "café au lait.PNG")
        studio.wait_for_color((9, 99, 199))
        desktop.drop(flat_file)
        studio.wait_for_color((255, 51, 0))
    studio.keys("ctrl+n")
    for control in "File", "menu/Open recent", "recent/flat.mlir":
        studio.click(control)
    studio.wait(lambda state: state["path"] == str(flat_file))


def test_the_picture_is_saved(flat, tmp_path):
    flat.keys("ctrl+shift+e")
    flat.answer_file_dialog("orange")
    flat.settle(lambda state: state["notices"])
    assert Image.open(tmp_path / "orange.png").getcolors() == [(64 * 64, (255, 51, 0, 255))]
