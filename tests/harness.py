"""Drives the texel program from pytest. Files go in the folder that a test passes, such as tmp_path."""
from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import pytest

SOURCE_DIR = Path(os.environ.get("TEXEL_SOURCE_DIR", Path(__file__).resolve().parents[1]))
TEXEL = os.environ.get("TEXEL", str(SOURCE_DIR / "build" / "texel"))
EXAMPLES = SOURCE_DIR / "assets" / "examples"
os.environ.setdefault("TEXEL_VALIDATE", "1")

Array = npt.NDArray[Any]


def texel(*arguments: object, status: int = 0, env: dict[str, str] | None = None,
          **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs the program and asserts its exit status. `env` adds to the environment."""
    command = [TEXEL, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=300,
                          env={**os.environ, **(env or {})}, **options)
    assert done.returncode == status, f"{command}: {done.returncode}\n{done.stdout[-2000:]}{done.stderr}"
    return done


def report(*arguments: object, status: int = 0) -> Any:
    """The command's --json report."""
    return json.loads(texel(*arguments, "--json", status=status).stdout)


def error(*arguments: object, **options: Any) -> str:
    """What a command that must fail with status 2 says."""
    said = texel(*arguments, status=2, **options).stderr
    assert "error: " in said and "internal error" not in said and "crashed" not in said, said
    return said


def kernel(folder: Path, text: str, name: str = "kernel.mlir") -> Path:
    path = folder / name
    path.write_text(text)
    return path


def input_flags(folder: Path, inputs: dict[str, Array]) -> list[str]:
    """Saves the arrays, and gives their --in flags."""
    flags = []
    for name, values in inputs.items():
        np.save(folder / f"in-{name}.npy", values)
        flags += ["--in", f"{name}={folder}/in-{name}.npy"]
    return flags


def run(folder: Path, file: Path | str, inputs: dict[str, Array], *flags: object, out: str = "dst") -> Array:
    """Runs a kernel on arrays, and gives what the argument `out` then holds."""
    result = folder / f"out-{out}.npy"
    result.unlink(missing_ok=True)
    texel("run", file, *input_flags(folder, inputs), *flags, "--out", f"{out}={result}")
    values: Array = np.load(result)
    return values


def shared(relative: str) -> Path:
    """A file of the optional shared folder. Without it, the test is skipped."""
    path = Path(os.environ.get("TEXEL_SHARED_DIR", SOURCE_DIR.parent / "shared")) / relative
    if not path.exists():
        pytest.skip(f"the shared folder lacks {relative}")
    return path
