import os

import pytest

from harness import SOURCE_DIR
from package.programs import call


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """Today's Texel, installed."""
    folder = tmp_path_factory.mktemp("installed")
    call("cmake", "--install", os.environ.get("TEXEL_BUILD_DIR", SOURCE_DIR / "build"), "--prefix", folder)
    return folder
