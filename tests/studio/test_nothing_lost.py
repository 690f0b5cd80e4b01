"""Kills, endless loops, changed files and failing disks."""
import json
import os
import signal
from pathlib import Path

import pytest
from PIL import Image

from desktop import ICONIC, NORMAL, Desktop
from harness import TEXEL, kernel
from window import wait_until

BLUE = "  %c = arith.constant dense<[0.0, 0.4, 1.0, 1.0]> : vector<4xf32>"
# The superuser writes anywhere, unless it gives that up.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
# A call that never reached the driver would look like a fault to the validation layers.
FAULTS = {"VK_LAYER_PATH": str(Path(TEXEL).parent / "tests/studio/layers"), "TEXEL_VALIDATE": "0",
          "VK_INSTANCE_LAYERS": "VK_LAYER_TEXEL_faults"}
DEVICES = [{}, {"TEXEL_STUDIO_ONE_DEVICE": "1"}]


def has_notice(word):
    return lambda state: any(word in notice for notice in state["notices"])


def test_after_a_kill_the_text_is_offered_and_not_run_unasked(start, flat, flat_file):
    flat.replace_line(9, BLUE)
    text = flat.settle()["text"]
    flat.kill()

    again = start()
    again.click("Restore")
    state = again.settle(lambda state: state["text"] == text)
    assert state["held"] and state["modified"] and state["path"] == str(flat_file) and "picture" not in state
    again.click("Run it")
    again.wait_for_color((0, 102, 255))
    again.keys("ctrl+s")
    wait_until(lambda: flat_file.read_text() == text)
    again.close()
    assert "dialog" not in start().settle()["controls"]


def test_an_endless_loop_is_stopped_at_its_line(start, tmp_path):
    studio = start(kernel(tmp_path, """!Out = memref<64x64xf32, #texel.image<>>
func.func @spin(%dst: !Out, %step: f32 {texel.default = 0.0 : f32}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %zero = arith.constant 0.0 : f32
  %end = arith.constant 0.2 : f32
  %last = scf.while (%v = %zero) : (f32) -> f32 {
    %more = arith.cmpf olt, %v, %end : f32
    scf.condition(%more) %v : f32
  } do {
  ^bb0(%w: f32):
    %next = arith.addf %w, %step : f32
    scf.yield %next : f32
  }
  memref.store %last, %dst[%y, %x] : !Out
  return
}"""))
    problem = studio.settle(lambda state: state["problems"])["problems"][0]
    assert problem.startswith("7: ") and "loop" in problem
    studio.replace_line(12, "    %next = arith.addf %w, %end : f32")
    studio.settle(lambda state: not state["problems"])
    studio.wait_for_color((51, 51, 51))


def test_a_loop_longer_than_lavapipe_allows_runs_to_its_end(start, tmp_path):
    studio = start(kernel(tmp_path, """!Out = memref<8x8xf32, #texel.image<>>
func.func @count(%dst: !Out, %turns: index {texel.default = 131072 : index}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %step = arith.constant 7.62939453125e-6 : f32
  %sum = scf.for %i = %c0 to %turns step %c1 iter_args(%so_far = %zero) -> f32 {
    %more = arith.addf %so_far, %step : f32
    scf.yield %more : f32
  }
  memref.store %sum, %dst[%y, %x] : !Out
  return
}"""))
    studio.settle(lambda state: state["problems"])
    studio.click("tab/Choices")
    studio.scroll_to("loop budget")
    studio.click("loop budget")
    studio.keys("ctrl+a")
    studio.type("200000")
    studio.keys("Return")
    studio.settle(lambda state: not state["problems"])
    studio.wait_for_color((255, 255, 255))


def test_a_compiler_that_hangs_or_dies_holds_up_nothing(flat):
    for child in flat.compilers():
        os.kill(child, signal.SIGSTOP)
    flat.keys("ctrl+End", "Return")
    flat.wait(lambda state: state["modified"] and state["busy"])
    for child in flat.compilers():
        os.kill(child, signal.SIGABRT)
        os.kill(child, signal.SIGCONT)
    assert "crash" in flat.settle()["problems"][0]
    flat.keys("Return")
    flat.settle(lambda state: not state["problems"])

    for child in flat.compilers():
        os.kill(child, signal.SIGSTOP)
    flat.replace_line(9, BLUE)
    flat.wait_for_color((0, 102, 255))


def test_a_changed_file_reloads_and_asks_if_there_are_edits(flat, flat_file):
    original = flat_file.read_text()
    flat_file.write_text(original.replace("1.0, 0.2, 0.0", "0.0, 1.0, 0.2"))
    flat.wait_for_color((0, 255, 51))

    flat.replace_line(9, BLUE)
    flat_file.write_text(original)
    flat.box("Load it")
    assert BLUE in flat.state()["text"]
    flat.click("Load it")
    flat.wait_for_color((255, 51, 0))
    flat.keys("ctrl+z")
    flat.wait_for_color((0, 102, 255))


def test_a_deleted_file_can_be_saved_again(flat, flat_file):
    original = flat_file.read_text()
    flat_file.unlink()
    assert flat.wait(has_notice("deleted"))["modified"]
    flat.keys("ctrl+q")
    flat.click("Save")
    assert flat.process.wait() == 0 and flat_file.read_text() == original


def test_a_deleted_input_is_named_and_comes_back(start, tmp_path):
    Image.new("RGB", (8, 8), (9, 99, 199)).save(tmp_path / "photo.png")
    studio = start("example:blur", "--in", "src=photo.png", "--size", "src=8x8")
    studio.wait_for_color((9, 99, 199))
    (tmp_path / "photo.png").rename(tmp_path / "away.png")
    state = studio.settle(lambda state: "photo.png" in str(state["problems"]))
    assert "src=photo.png" in state["command"]
    (tmp_path / "away.png").rename(tmp_path / "photo.png")
    studio.settle(lambda state: "photo.png" not in str(state["problems"]))
    studio.wait_for_color((9, 99, 199))


def test_a_failed_copy_for_recovery_is_a_notice_and_is_made_at_logout(start, flat_file, tmp_path):
    studio = start(flat_file, "--size", "src=8x8", launcher=UNPRIVILEGED)
    studio.settle()
    [folder] = (tmp_path / "state/texel/recovery").iterdir()
    folder.chmod(0o500)
    studio.type("x")
    text = studio.settle(has_notice("will not survive"))["text"]
    folder.chmod(0o700)
    studio.close()
    assert (folder / "text.mlir").read_text() == text


def test_a_full_disk_and_a_read_only_folder_lose_nothing(start, flat_file, tmp_path):
    (tmp_path / "full.mlir").symlink_to("/dev/full")
    (tmp_path / "locked").mkdir(0o555)
    studio = start(flat_file, launcher=UNPRIVILEGED)
    studio.replace_line(9, BLUE)
    for path, word in (("full.mlir", "space"), ("locked/flat.mlir", "ermission")):
        studio.keys("ctrl+shift+s")
        studio.answer_file_dialog(path)
        state = studio.wait(has_notice(word))
        assert state["modified"] and BLUE in state["text"] and state["path"] == str(flat_file)
    studio.keys("ctrl+s")
    wait_until(lambda: BLUE in flat_file.read_text())


@pytest.mark.parametrize("devices", DEVICES)
def test_a_failed_allocation_is_a_message(start, flat_file, tmp_path, devices):
    studio = start(flat_file, "--size", "src=64x64", env=FAULTS | devices)
    studio.wait_for_color((255, 51, 0))
    (tmp_path / "no-memory").touch()
    # Memory for the same size would be reused.
    studio.replace_line(2, "!Out = memref<500x500xvector<4xf32>, #texel.image<format = rgba8>>")
    studio.replace_line(9, BLUE)
    studio.settle(lambda state: "memory" in str(state["problems"]))
    # Larger text needs memory too. The window then draws nothing, and can still save.
    studio.keys("ctrl+equal")
    studio.wait(has_notice("memory"))
    studio.keys("ctrl+s")
    wait_until(lambda: BLUE in flat_file.read_text())
    (tmp_path / "no-memory").unlink()
    studio.keys("Escape", "F5")
    studio.settle(lambda state: not state["problems"])
    studio.wait_for_color((0, 102, 255), 0.05, 0.05)


def test_a_minimised_or_resized_window_comes_back(flat, flat_file, tmp_path):
    window = flat.window()
    with Desktop(flat) as desktop:
        flat.hover("source")
        desktop.set_state(ICONIC)
        flat.xdotool("windowunmap", "--sync", window)
        text = flat_file.read_text().replace("1.0, 0.2, 0.0", "0.0, 1.0, 0.2")
        flat_file.write_text(text)
        # It draws nothing now, so its copy for recovery is what shows that it still works.
        wait_until(lambda: any(copy.read_text() == text for copy in tmp_path.glob("state/**/text.mlir")))
        # An event that waits for the window to come back must not keep it awake.
        flat.xdotool("mousemove", 5, 5, "key", "--window", window, "Down")
        wait_until(flat.asleep)
        flat.xdotool("windowmap", "--sync", window)
        desktop.set_state(NORMAL)
    flat.wait_for_color((0, 255, 51))
    for size in (20, 20), (1000, 600):
        flat.xdotool("windowsize", window, *size)
    flat.wait(lambda state: state["controls"].get("inspector pane", [0] * 4)[2] == 1000)
    flat.wait_for_color((0, 255, 51))


@pytest.mark.parametrize("devices", DEVICES)
def test_a_lost_device_is_rebuilt(start, flat_file, tmp_path, devices):
    studio = start(flat_file, "--size", "src=64x64", env=FAULTS | devices)
    studio.wait_for_color((255, 51, 0))
    for part in "compute", "window":
        studio.keys("Escape")
        studio.settle(lambda state: not state["notices"])
        (tmp_path / f"lose-{part}").touch()
        studio.keys("F5", "Down")
        studio.settle(has_notice("rebuilt"))
        studio.keys("F5")
        studio.settle(lambda state: not state["problems"])
        studio.wait_for_color((255, 51, 0))
    studio.replace_line(9, BLUE)
    studio.wait_for_color((0, 102, 255))


@pytest.fixture(params=["flat.mlir", "example:grade"])
def changed_project(request, start, flat_file, tmp_path):
    """A studio whose project has a changed choice, and whose text has no change."""
    project = tmp_path / "work.texel"
    project.write_text(json.dumps({"version": 1, "kernel": request.param, "sizes": {"src": "8x8"}}))
    studio = start("work.texel")
    assert not studio.settle(lambda state: state["runs"] > 0)["projectModified"]
    studio.keys("ctrl+r")
    assert not studio.settle(lambda state: state["projectModified"])["modified"]
    return studio, project


def test_leaving_a_changed_project_asks_first(changed_project):
    studio, project = changed_project
    studio.keys("ctrl+w")
    studio.click("Cancel")
    assert "--mode fetch" in studio.wait(lambda state: "dialog" not in state["controls"])["command"]
    studio.keys("ctrl+q")
    studio.click("Save")
    assert studio.process.wait() == 0 and json.loads(project.read_text())["choices"] == "--mode fetch"


def test_a_changed_project_is_offered_after_a_logout(changed_project, start):
    studio, project = changed_project
    studio.close()
    again = start()
    again.click("Restore")
    assert not again.settle(lambda state: state["projectModified"])["modified"]
    again.keys("ctrl+s")
    again.wait(lambda state: not state["projectModified"])
    assert json.loads(project.read_text())["choices"] == "--mode fetch"
    again.xdotool("key", "ctrl+q")
    assert again.process.wait() == 0


def test_a_project_is_not_saved_over_its_kernel(flat, flat_file):
    original = flat_file.read_text()
    flat.keys("ctrl+alt+s")
    flat.answer_file_dialog(flat_file)
    flat.click("Save")
    flat.wait(has_notice("cannot both be"))
    assert flat_file.read_text() == original
