"""The three Vulkan drivers that need no GPU. `scripts/setup test` installs them."""
import json
from pathlib import Path

import pytest

from harness import SOURCE_DIR, report

#: Each driver's library, and how `texel devices` starts its name.
DRIVERS = {
    "lavapipe": ("/usr/lib", "*-linux-gnu/libvulkan_lvp.so", "llvmpipe"),
    "current-lavapipe": (SOURCE_DIR, "build/drivers/lavapipe/lib/libvulkan_lvp.so", "llvmpipe"),
    "swiftshader": ("/usr/lib", "chromium/libvk_swiftshader.so", "SwiftShader"),
}


def use_driver(name, folder, monkeypatch):
    """Makes it the only driver of the programs that this test starts, and gives its line of `texel devices`.
    Without it, the test is skipped."""
    root, pattern, device = DRIVERS[name]
    library = next(Path(root).glob(pattern), None)
    if not library:
        pytest.skip(f"NOT TESTED on {name}: there is no {root}/{pattern}; see scripts/setup")
    manifest = folder / f"{name}.json"
    manifest.write_text(json.dumps(
        {"file_format_version": "1.0.0", "ICD": {"library_path": str(library), "api_version": "1.3.0"}}))
    for variable in ("VK_DRIVER_FILES", "VK_ICD_FILENAMES"):
        monkeypatch.setenv(variable, str(manifest))
    found, = report("devices")["devices"]
    assert found["name"].startswith(device)
    return found
