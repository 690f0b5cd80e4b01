"""The project, the settings and the unsaved text that a release's studio wrote open whole."""
import json
import shutil

import numpy as np
import pytest

from harness import texel
from studio.window import Screen, Studio, wait_until
from surface import HERE, RELEASES


@pytest.fixture(params=RELEASES)
def stored(request, tmp_path):
    return shutil.copytree(HERE / request.param / "stored", tmp_path / "stored")


@pytest.fixture
def start(stored):
    screen, studios = Screen(), []

    def start_studio(*arguments):
        studios.append(Studio(screen, stored, *arguments))
        return studios[-1]

    yield start_studio
    try:
        for studio in studios:
            studio.close()
    finally:
        screen.close()


def saved_project(studio, path):
    studio.keys("ctrl+alt+s")
    studio.answer_file_dialog(path)
    wait_until(path.exists)
    return json.loads(path.read_text())


def test_a_project_runs_as_it_did(stored):
    texel("run", stored / "work.texel", "--out", f"dst={stored}/dst.npy")
    # White, times the table's 3 and the gain of 0.5, in an rgba32f image of which the grid covers 6 columns.
    wanted = np.zeros((4, 8, 4), np.float32)
    wanted[:, :6] = 1.5
    np.testing.assert_array_equal(np.load(stored / "dst.npy"), wanted)


def test_the_studio_keeps_all_of_a_project_and_of_the_settings(start, stored):
    released = json.loads((stored / "studio.json").read_text())
    (stored / "config/texel").mkdir(parents=True)
    settings = (stored / "studio.json").rename(stored / "config/texel/studio.json")
    studio = start("work.texel")
    assert "[numthreads(4, 2, 1)]" in studio.settle(lambda state: state["runs"] > 0)["shader"]
    project = json.loads((stored / "work.texel").read_text())
    assert saved_project(studio, stored / "again.texel").items() >= project.items()
    studio.close()
    released["recentFiles"][:0] = [str(stored / "again.texel"), str(stored / "work.texel")]
    assert json.loads(settings.read_text()).items() >= released.items()


def test_unsaved_text_is_restored_with_its_project(start, stored):
    text = (stored / "recovery/text.mlir").read_text()
    project = json.loads((stored / "recovery/project.texel").read_text())
    (stored / "state/texel/recovery").mkdir(parents=True)
    (stored / "recovery").rename(stored / "state/texel/recovery/killed")
    studio = start()
    studio.click("Restore")
    state = studio.settle(lambda state: state["text"] == text)
    assert "// never saved" in text and state["modified"] and state["path"] == "example:grade"
    assert saved_project(studio, stored / "text.texel").items() >= project.items()
