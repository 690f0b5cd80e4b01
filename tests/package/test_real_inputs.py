"""Files and profiles against what the Vulkan driver itself says."""
import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose

from image_files.file_formats import dds
from harness import EXAMPLES, kernel, run, texel

COPY = """
!In = memref<?x?xvector<4xf32>, #texel.image<format = FORMAT>>
!Out = memref<?x?xvector<4xf32>, #texel.image>
func.func @copy(%src: !In, %dst: !Out) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %value = memref.load %src[%y, %x] : !In
  memref.store %value, %dst[%y, %x] : !Out
  return
}
"""


@pytest.mark.parametrize("format, dxgi, error", [("bc6h", 95, 0), ("bc6h_signed", 96, 0), ("bc7", 98, 1e-6),
                                                 ("bc5_snorm", 84, 2.01 / 127)])
def test_random_blocks_decode_as_on_the_device(tmp_path, format, dxgi, error):
    (tmp_path / "in.dds").write_bytes(dds(np.random.default_rng(1).bytes(4096 * 16), 256, 256, dxgi=dxgi))
    file = kernel(tmp_path, COPY.replace("FORMAT", format))
    flags = ["--in", f"src={tmp_path}/in.dds", "--mode", "src=fetch"]
    ours = run(tmp_path, file, {}, *flags, "--target", "vulkan1.1")
    assert_allclose(ours, run(tmp_path, file, {}, *flags), rtol=0, atol=error)


@pytest.mark.skipif(not shutil.which("vulkaninfo"), reason="vulkaninfo is missing")
def test_a_vulkaninfo_dump_gives_the_devices_own_code(tmp_path):
    subprocess.run(["vulkaninfo", "--json"], cwd=tmp_path, capture_output=True, check=True)
    dump, = tmp_path.glob("*.json")
    flags = ["compile", EXAMPLES / "tone_map.mlir", "--device", 0, "--workgroup", "8x8", "--coarsen", "1x1"]
    # A profile names no driver, so it gets every work-around.
    flags += ["--workarounds", "all"]
    assert texel(*flags, "--target", dump).stdout == texel(*flags, "--target", "device").stdout
