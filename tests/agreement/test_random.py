"""Random kernels give the same on the device, in the reference, and by stock MLIR on the CPU."""
from random_kernels import Plan, check


def test_random_kernels_agree(tmp_path):
    assert check(Plan(range(200), choices=2, cpu=True, folder=tmp_path)) == (200, [])
