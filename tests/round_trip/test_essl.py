"""GLSL ES, run through EGL: a short form of round_trip.py, and what only this language has to change."""
import subprocess
from pathlib import Path

import numpy as np
import pytest

import harness
import round_trip
from harness import error, kernel, run, texel
from placed import LAYOUTS, SAMPLED, SAMPLED_RESULT, TEXTURES, copier
from round_trip import MOBILE, THROUGH_GLES
from test_round_trip import check

pytestmark = pytest.mark.skipif(not Path(THROUGH_GLES).exists(), reason="built without EGL")


def test_examples():
    check("essl", round_trip.examples(MOBILE[:1]), 0.9)


def test_images():
    cases = {case.kind + case.mode: case for case in round_trip.image_matrix.covering_cases()}
    check("essl", round_trip.images(list(cases.values())), 0.4)


def test_random_kernels():
    check("essl", round_trip.random_kernels(range(10)), 0.5)


def run_text(monkeypatch, folder, text, inputs, *flags):
    """The result through EGL, of a text that glslang also takes for version 3.1."""
    file = kernel(folder, text)
    shader = kernel(folder, texel("compile", file, "--emit", "essl", "--target", "vulkan1.0").stdout,
                    "es.comp")
    assert shader.read_text().startswith("#version 310 es\n")
    subprocess.run(["glslangValidator", shader], check=True)
    monkeypatch.setattr(harness, "TEXEL", THROUGH_GLES)
    return run(folder, file, inputs, "--device", "reference", *flags)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_blocks_keep_their_offsets(monkeypatch, tmp_path, layout):
    text, values, want = copier(LAYOUTS[layout])
    np.testing.assert_array_equal(run_text(monkeypatch, tmp_path, text, {}, *values), want)


def test_samplers_join_their_textures(monkeypatch, tmp_path):
    assert (run_text(monkeypatch, tmp_path, SAMPLED, TEXTURES) == SAMPLED_RESULT).all()


def test_what_it_lacks_is_refused(tmp_path):
    file = kernel(tmp_path, SAMPLED)
    assert "no storage images of rg16f; put 'dst' in a buffer" in error("compile", file, "--emit", "essl",
                                                                        "--format",
                                                                        "dst=rg16f")
