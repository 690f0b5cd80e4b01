"""The benchmark runs, and the versions of each row agree. No time is judged."""
import subprocess
import sys
from pathlib import Path

from harness import TEXEL


def bench(*flags):
    return subprocess.run([sys.executable, Path(__file__).with_name("bench.py"), "--side", "64", "--no-torch",
                           "--rounds", "1", "--warm-up", "0", "--timer", Path(TEXEL).with_name("texel_timer"),
                           *flags], capture_output=True, text=True, timeout=300)


def test_every_row_agrees():
    done = bench()
    assert done.returncode == 0, done.stderr
    assert sum(line.startswith("| ") for line in done.stdout.splitlines()) == 16


def test_a_version_that_differs_is_reported(tmp_path):
    assert bench("--rows", "grade-chain", "--write", tmp_path).returncode == 0
    merged = tmp_path / "grade-chain-merged.mlir"
    merged.write_text(merged.read_text().replace("1.5", "1.501"))
    done = bench("--rows", "grade-chain", "--workloads", tmp_path)
    assert done.returncode == 1 and "grade-chain: Merged differs" in done.stderr
