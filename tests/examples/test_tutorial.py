"""Follows docs/tutorial.md: saves its kernels, runs its commands, and checks the pictures."""
import re
import shlex

import numpy as np
from PIL import Image

from example_models import correlate
from harness import SOURCE_DIR, texel


def test_tutorial(tmp_path):
    said = ""
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", (SOURCE_DIR / "docs/tutorial.md").read_text(),
                                     re.M | re.S):
        if language == "mlir":
            with open(tmp_path / re.match(r"// (\w+\.mlir)", code)[1], "a") as file:
                file.write(code)
        elif language == "sh":
            for line in code.splitlines():
                program, *arguments = shlex.split(line)
                assert program == "texel"
                said += texel(*arguments, cwd=tmp_path).stdout
    for promised in ["texelFetch", "imageLoad", "0 of 262144 pixels differ", "passed", "GB/s"]:
        assert promised in said

    def picture(name):
        return np.asarray(Image.open(tmp_path / name).convert("RGB"), float)

    texel("run", "invert.mlir", "--in", "src=pattern:scene", "--out", "src=scene.npy", cwd=tmp_path)
    scene = np.load(tmp_path / "scene.npy")[..., :3] * 255
    assert abs(picture("inverted.png") - (255 - scene)).max() < 0.51
    sharp = np.clip(2 * scene - correlate(scene, np.full((7, 7), 1 / 49)), 0, 255)
    assert abs(picture("sharp.png") - sharp).max() < 1
    np.testing.assert_array_equal(picture("fast.png"), picture("sharp.png"))
