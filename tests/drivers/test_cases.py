"""The shared folder's kernels with known values, on the drivers beside the one that tests/kernels uses."""
import subprocess
import sys

import pytest

from harness import TEXEL, shared
from vulkan_drivers import use_driver


@pytest.mark.parametrize("folder", ["basic", "types", "images", "exact"])
@pytest.mark.parametrize("driver", ["current-lavapipe", "swiftshader"])
def test_cases(tmp_path, monkeypatch, driver, folder):
    use_driver(driver, tmp_path, monkeypatch)
    done = subprocess.run([sys.executable, shared("cases/run"), TEXEL, shared(f"cases/{folder}")],
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.endswith(" passed, 0 failed\n")
