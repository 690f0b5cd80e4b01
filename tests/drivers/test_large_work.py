"""Long loops, tables and allocations on the drivers beside the one that tests/kernels uses."""
import numpy as np
import pytest

from harness import kernel, run
from vulkan_drivers import use_driver

SIZE = 60_000


@pytest.mark.parametrize("driver", ["current-lavapipe", "swiftshader"])
def test_a_table_is_reversed_through_an_allocation(tmp_path, monkeypatch, driver):
    use_driver(driver, tmp_path, monkeypatch)
    table = np.random.default_rng(0).integers(-2**15, 2**15, SIZE, np.int16)
    source = kernel(tmp_path, f"""!A = memref<{SIZE}xi16>
      memref.global "private" constant @table : !A = dense<"0x{table.tobytes().hex()}">
      func.func @k(%dst: memref<3x{SIZE}xi16>) attributes {{texel.grid = [3]}} {{
        %x = gpu.global_id x
        %table = memref.get_global @table : !A
        %own = memref.alloca() : !A
        affine.for %i = 0 to {SIZE} {{
          %from = arith.addi %i, %x : index
          %v = memref.load %table[%from] : !A
          affine.store %v, %own[{SIZE - 1} - %i] : !A }}
        affine.for %i = 0 to {SIZE} {{
          %v = affine.load %own[%i] : !A
          memref.store %v, %dst[%x, %i] : memref<3x{SIZE}xi16> }}
        return }}""")
    expected = [np.pad(table[x:], (0, x))[::-1] for x in range(3)]
    np.testing.assert_array_equal(run(tmp_path, source, {}), expected)
