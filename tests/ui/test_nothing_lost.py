"""Kills, endless loops, changed files and failing disks."""
import os
import signal
from pathlib import Path

import pytest

from desktop import ICONIC, NORMAL, Desktop
from harness import TEXEL, kernel
from window import wait_until

BLUE = "  %c = arith.constant dense<[0.0, 0.4, 1.0, 1.0]> : vector<4xf32>"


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


def test_a_compiler_that_hangs_or_dies_holds_up_nothing(flat):
    for child in flat.compilers():
        os.kill(child, signal.SIGSTOP)
    flat.keys("ctrl+End", "Return")
    flat.wait(lambda state: state["modified"] and state["busy"])
    for child in flat.compilers():
        os.kill(child, signal.SIGSEGV)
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


def test_a_full_disk_and_a_read_only_folder_lose_nothing(start, flat_file, tmp_path):
    (tmp_path / "full.mlir").symlink_to("/dev/full")
    (tmp_path / "locked").mkdir(0o555)
    # The superuser writes anywhere, unless it gives that up.
    launcher = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    studio = start(flat_file, launcher=launcher)
    studio.replace_line(9, BLUE)
    for path, word in (("full.mlir", "space"), ("locked/flat.mlir", "ermission")):
        studio.keys("ctrl+shift+s")
        studio.answer_file_dialog(path)
        state = studio.wait(has_notice(word))
        assert state["modified"] and BLUE in state["text"] and state["path"] == str(flat_file)
    studio.keys("ctrl+s")
    wait_until(lambda: BLUE in flat_file.read_text())


def test_a_failed_allocation_is_a_message(start, tmp_path):
    text = """!Out = memref<8000x16384xvector<4xf32>, #texel.image<>>
func.func @fill(%dst: !Out) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %c = arith.constant dense<[0.2, 0.4, 0.6, 1.0]> : vector<4xf32>
  memref.store %c, %dst[%y, %x] : !Out
  return
}"""
    studio = start(kernel(tmp_path, text), "--device", "llvmpipe", launcher=["prlimit", f"--data={3 << 29}"])
    assert "memory" in studio.settle(lambda state: state["problems"])["problems"][0]
    studio.replace_line(1, "!Out = memref<16x16xvector<4xf32>, #texel.image<>>")
    studio.settle(lambda state: not state["problems"])
    studio.wait_for_color((51, 102, 153), 0.1, 0.1)


def test_a_minimised_or_resized_window_comes_back(flat, flat_file, tmp_path):
    window = flat.window()
    with Desktop(flat) as desktop:
        desktop.set_state(ICONIC)
        flat.xdotool("windowunmap", "--sync", window)
        text = flat_file.read_text().replace("1.0, 0.2, 0.0", "0.0, 1.0, 0.2")
        flat_file.write_text(text)
        # It draws nothing now, so its copy for recovery is what shows that it still works.
        wait_until(lambda: any(copy.read_text() == text for copy in tmp_path.glob("state/**/text.mlir")))
        flat.xdotool("windowmap", "--sync", window)
        desktop.set_state(NORMAL)
    flat.wait_for_color((0, 255, 51))
    for size in (20, 20), (1000, 600):
        flat.xdotool("windowsize", window, *size)
    flat.wait(lambda state: state["controls"].get("inspector pane", [0] * 4)[2] == 1000)
    flat.wait_for_color((0, 255, 51))


@pytest.mark.parametrize("devices", [{}, {"TEXEL_STUDIO_ONE_DEVICE": "1"}])
def test_a_lost_device_is_rebuilt(start, flat_file, tmp_path, devices):
    # A submit that never reached the driver would look like a fault to the validation layers.
    studio = start(flat_file, "--size", "src=64x64", env={
        "VK_LAYER_PATH": str(Path(TEXEL).parent / "tests/ui/layers"), "TEXEL_VALIDATE": "0",
        "VK_INSTANCE_LAYERS": "VK_LAYER_TEXEL_lose_device", **devices})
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
