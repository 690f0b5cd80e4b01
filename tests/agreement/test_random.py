"""Random kernels give the same on the device, in the reference, and by stock MLIR on the CPU."""
import pytest

from random_kernels import Plan, check

LAVAPIPE_FAULT = "/k177.mlir [--target"


def test_random_kernels_agree(tmp_path):
    count, faults = check(Plan(range(200), choices=2, cpu=True, folder=tmp_path))
    assert count == 200 and [fault for fault in faults if LAVAPIPE_FAULT not in fault] == []
    if faults:
        pytest.xfail(f"a known wrong result on lavapipe, described in docs/reference.md: {faults}")
