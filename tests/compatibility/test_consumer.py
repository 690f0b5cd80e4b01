"""A C++ project written against a release builds and runs with today's Texel."""
import shutil

import numpy as np
import pytest

from package.programs import build, call
from surface import HERE, RELEASES


@pytest.mark.parametrize("release", RELEASES)
def test_a_project_of_a_release_builds_and_runs(prefix, release, tmp_path):
    shutil.unpack_archive(HERE / release / "export.tar.gz", tmp_path / "export")
    shutil.rmtree(tmp_path / "export/texel")
    build(HERE / "consumer", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}", f"-DRELEASE={release}",
          f"-DRELEASED_FILES={HERE / release / 'files.txt'}", f"-DEXPORTED={tmp_path / 'export'}")
    assert call(tmp_path / "build/every_header", HERE / "work.mlir") == "scale 07230203 4x2 rgba8\n"
    call(tmp_path / "build/exported", "--set", "gain=0.2", "--out", f"dst={tmp_path}/dst.npy")
    np.testing.assert_allclose(np.load(tmp_path / "dst.npy"), np.full((2, 2, 4), 51 / 255), rtol=1e-6)
