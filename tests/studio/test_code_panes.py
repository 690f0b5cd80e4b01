"""The diff of meaning, the kernel picker and machine code."""
import json

from harness import EXAMPLES

SMALL = ["--size", "state=16x16", "--size", "dst=16x16"]
SOURCE = (EXAMPLES / "reaction_diffusion.mlir").read_text().split("\n")


def line_of(text):
    return next(number for number, line in enumerate(SOURCE, 1) if text in line)


def choose_kernel(studio, name):
    studio.click("code/kernel")
    controls = studio.wait(lambda state: f"code/kernel/{name}" in str(state["controls"]))["controls"]
    studio.click(next(control for control in controls if control.startswith(f"code/kernel/{name}")))
    studio.wait(lambda state: state["kernel"] == name)


def test_one_kernel_is_shown_and_follows_the_cursor(start):
    studio = start("example:reaction_diffusion", *SMALL, "--fuse", "off")
    studio.wait(lambda state: state["runs"] > 0)
    studio.keys("F9")
    studio.go_to_line(line_of("%uvv = "))
    studio.wait(lambda state: state["kernel"] == "react")
    studio.keys("ctrl+k")
    studio.wait(lambda state: state["kernel"] == "draw")
    choose_kernel(studio, "sow")


def test_a_diff_explains_itself_fills_the_window_and_steps(start, tmp_path):
    (tmp_path / "work.texel").write_text(json.dumps(
        {"version": 1, "kernel": "example:reaction_diffusion", "choices": "--fuse off --mode react.from=read",
         "pinned": {"choices": "--fuse off"}}))
    studio = start("work.texel", *SMALL)
    load = line_of("%here = memref.load")
    state = studio.wait(lambda state: state.get("explanations") and state["kernel"] == "react")
    assert [(each["line"], each["text"][:40]) for each in state["explanations"]] == [
        (load, "In `react`, `from` is read, not fetched:")]
    studio.keys("F9", "F2")
    state = studio.wait(lambda state: "source pane" not in state["controls"])
    left, _, right, _ = state["controls"]["spirv pane"]
    assert right - left == 1280 and "shader pane" not in state["controls"]
    studio.click("explanation/0")
    studio.wait(lambda state: state["linkedLine"] == load)
    studio.box(f"spirv/source {load}")
    for key, change in ("F12", 1), ("F12", 2), ("shift+F12", 1):
        studio.keys(key)
        studio.box(f"spirv/change {change}")

    choose_kernel(studio, "sow")
    studio.keys("F12")
    studio.wait(lambda state: state["kernel"] == "react" and "spirv/change 1" in state["controls"])
    studio.keys("ctrl+l")
    studio.box("shader")
    studio.keys("ctrl+3")
    studio.settle(lambda state: state.get("changedIrLines"))
    studio.click("stage/0")
    studio.settle(lambda state: state["changedIrLines"] == 0)
    studio.keys("F2")
    studio.box("source pane")


def test_machine_code_is_a_pane_and_a_diff(flat):
    flat.keys("ctrl+8")
    flat.choose("machine/gpu", "navi21   RX 6800")
    state = flat.settle(lambda state: "s_endpgm" in state.get("machineCode", ""))
    assert "--gpu navi21" in state["command"] and not state["problems"]
    flat.box("machine/1")
    flat.keys("ctrl+p")
    flat.settle(lambda state: state.get("changedMachineLines") == 0)
    flat.replace_line(10, "  %lit = arith.divf %c, %g : vector<4xf32>")
    assert flat.settle(lambda state: "v_rcp_f32" in state.get("machineCode", ""))["changedMachineLines"] > 0
