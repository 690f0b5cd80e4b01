#!/usr/bin/env python3
"""Counts what a reviewer would not accept in the text that kernels are emitted as."""
from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
TEXEL = os.environ.get("TEXEL", str(ROOT / "build/texel"))

NUMBER = r"-?(?:0x[0-9A-Fa-f]+|\d+\.?\d*(?:e-?\d+)?)(?:ull|ul|ll|lf|[ufl])?"
VECTOR = rf"\w*[234]\({NUMBER}(?:, {NUMBER})*\)"
CONSTANT = rf"(?:{NUMBER}|{VECTOR})"
PATTERNS = {
    "nameless": r"\b_m?\d+",
    # A vector or a narrow number has no literal but its constructor.
    "cast of a constant": rf"\b(?:u?int|float|bool|double|u?long)\({NUMBER}\)"
                          rf"|\b(?:[biu]?vec|u?int|float)[234]\({VECTOR}\)"
                          rf"|\bu?int\d+_t\(u?int\d+_t\({NUMBER}\)\)",
    "test of a constant": rf"\bis(?:nan|inf)\({CONSTANT}\)|\b(?:true|false) \?",
    "endless for": r"for \(;;\)",
}


def has_long_float(line: str) -> bool:
    """Whether a float has more digits than numpy needs to tell it from its neighbours."""
    def digits(text: str) -> int:
        return len(re.sub(r"e.*|[.-]", "", text).strip("0"))

    return any(digits(text) > digits(np.format_float_scientific((np.float64 if wide else np.float32)(text)))
               for text, wide in re.findall(r"\b(\d+\.\d+(?:e[-+]?\d+)?)(lf|L)?", line))


def faults(text: str) -> Counter[str]:
    """Lines by their faults, and under `lines` all that hold code."""
    counts: Counter[str] = Counter()
    for line in text.splitlines():
        if line.strip(" {};") and not line.startswith("//"):
            counts.update(["lines",
                           *(name for name, pattern in PATTERNS.items() if re.search(pattern, line))])
            counts.update(["long float"] * has_long_float(line))
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", type=Path, default=sorted(ROOT.glob("assets/examples/*.mlir")))
    parser.add_argument("--choices", default="")
    options = parser.parse_args()
    for language in ("glsl", "hlsl", "msl"):
        texts = [subprocess.run([TEXEL, "compile", path, "--emit", language, *options.choices.split()],
                                capture_output=True, text=True).stdout for path in options.kernels]
        print(language, dict(faults("".join(texts))))
    return 0


if __name__ == "__main__":
    sys.exit(main())
