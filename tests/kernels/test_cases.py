"""The shared folder's kernels with known values, through its own runner."""
import subprocess
import sys

import pytest

from harness import TEXEL, shared


@pytest.mark.parametrize("folder, extra", [
    ("basic", []), ("basic", ["--with=--device reference"]), ("types", []), ("images", []),
    ("exact", []), ("upstream", [])])
def test_cases(folder, extra):
    done = subprocess.run([sys.executable, shared("cases/run"), TEXEL, shared(f"cases/{folder}"), *extra],
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.endswith(" passed, 0 failed\n")
