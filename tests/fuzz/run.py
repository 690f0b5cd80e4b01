#!/usr/bin/python3
"""Fuzzes Texel's own parsers, one after another. First: cmake --build build --target fuzz_parsers"""
import argparse
import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PARSERS = ["npy", "ktx2", "dds", "radiance", "profiles", "bmp-tga", "exif", "spirv"]


def compiled(shader: Path) -> bytes:
    with tempfile.NamedTemporaryFile() as binary:
        subprocess.run(["glslangValidator", "-V", "--target-env", "vulkan1.1", shader, "-o", binary.name],
                       check=True, capture_output=True)
        return Path(binary.name).read_bytes()


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("parsers", nargs="*", help=f"of {', '.join(PARSERS)}; by default all")
    options.add_argument("--seconds", type=int, default=600, help="for each parser")
    options.add_argument("--program", type=Path, default=ROOT / "build/tests/fuzz/fuzz_parsers")
    arguments = options.parse_args()
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(ROOT / "tests/image_files"))
    seeds: dict[str, list[bytes]] = importlib.import_module("fuzz_seeds").seeds(ROOT)
    seeds["spirv"] = [compiled(shader) for shader in (ROOT / "tests/shaders").glob("*.comp")]
    failed = False
    for parser in arguments.parsers or PARSERS:
        corpus = arguments.program.parent / "corpus" / parser
        corpus.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(seeds[parser]):
            (corpus / f"seed{number}").write_bytes(seed)
        done = subprocess.run(
            [arguments.program, corpus, f"-max_total_time={arguments.seconds}", "-malloc_limit_mb=64",
             "-timeout=60", f"-artifact_prefix={corpus}-"],
            env={**os.environ, "TEXEL_FUZZ": parser}, capture_output=True, text=True, errors="replace")
        lines = done.stderr.splitlines()
        print(f"{parser}:", "\n".join(lines[-60:] if done.returncode else lines[-1:]), flush=True)
        failed |= done.returncode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
