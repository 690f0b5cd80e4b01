import os
import subprocess
from pathlib import Path

import numpy as np
import pytest


class Converter:
    """Runs ConvertFile.cpp's program on a path, a pattern's name or a file's bytes."""

    def __init__(self, folder):
        self.folder = folder
        self.messages = ""

    def run(self, source, out, shape="?x?", element="f32", lanes=4, format="rgba32f", kind="plain",
            mips=False):
        if isinstance(source, bytes):
            # The name says nothing true about the content.
            (self.folder / "entrée 1.PNG").write_bytes(source)
            source = self.folder / "entrée 1.PNG"
        command = [os.environ["TEXEL_CONVERT"], source, self.folder / out, shape, element, str(lanes),
                   format, kind]
        done = subprocess.run(command + ["mips"] * mips, capture_output=True, text=True, errors="replace",
                              timeout=60)
        self.messages = done.stderr
        return done.returncode

    def save(self, source, out, **argument):
        assert self.run(source, out, **argument) == 0, self.messages
        return (self.folder / out).read_bytes()

    def values(self, source, **argument):
        self.save(source, "out.npy", **argument)
        return np.load(self.folder / "out.npy")

    def refusal(self, source, out="refused.npy", **argument):
        assert self.run(source, out, **argument) == 2, self.messages
        assert not (self.folder / out).exists()
        return self.messages


@pytest.fixture
def convert(tmp_path):
    return Converter(tmp_path)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def data():
    folder = Path(os.environ.get("TEXEL_SHARED_DIR", "shared"), "data")
    if not folder.is_dir():
        pytest.skip(f"{folder} is missing")
    return folder
