"""Each part includes only what it may know."""
import re

import pytest

from harness import SOURCE_DIR

MLIR = r"mlir/|compiler/(dialect|frontend|passes|host)/"
WINDOW = r"GLFW/|imgui"
FORBIDDEN = {
    "compiler": rf"vulkan/|{WINDOW}|viewer/|app/",
    "compiler/core": rf"{MLIR}|compiler/(?!core/)",
    "compiler/dialect": r"compiler/(?!core/|dialect/)",
    "compiler/frontend": r"compiler/(passes|host|emit|driver)/",
    "compiler/passes": r"compiler/(host|driver|import)/",
    "compiler/host": r"compiler/(emit|driver|import)/",
    "compiler/emit": MLIR,
    "compiler/target": MLIR,
    "compiler/import": rf"{MLIR}|compiler/(?!core/|import/)",
    "compiler/reference": r"compiler/(passes|host|emit|driver|import)/",
    "viewer": r"mlir/|compiler/(?!core/)|app/",
    "viewer/image": rf"vulkan/|{WINDOW}",
    "viewer/gpu": WINDOW,
    "app": MLIR,
    "app/model": rf"vulkan/|{WINDOW}|app/(cli|studio)/",
}


@pytest.mark.parametrize("part", FORBIDDEN)
def test_a_part_keeps_to_itself(part):
    files = [path for path in (SOURCE_DIR / part).rglob("*") if path.suffix in (".cpp", ".h")]
    assert files
    pattern = re.compile(rf'^#include [<"]({FORBIDDEN[part]}).*', re.M)
    assert [(str(path), found[0]) for path in files for found in pattern.finditer(path.read_text())] == []
