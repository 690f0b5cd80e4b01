#!/usr/bin/env python3
"""Deletes, swaps and truncates tokens of the examples.

Each mutant must compile to SPIR-V that passes validation, or get an error at a line, within the caps below.
"""
from __future__ import annotations

import argparse
import random
import re
import sys
from collections import Counter
from pathlib import Path

from cases import ROOT, Comparer

MAX_SECONDS = 2
MAX_BYTES = 1 << 30
TOKEN = re.compile(r'//.*|"[^"\n]*"|[%@!#^]?[\w.$]+|->|\S')
FLAGS = ["", "", "--target vulkan1.0", "--mode buffer", "--mode read --opt none"]


def sort_of(token: str) -> str:
    """Tokens of one sort can often trade places and still parse, and so reach the passes."""
    if token[0].isdigit():
        return "float" if "." in token else "integer"
    if token[0].isalpha():
        return token.split(".")[0] if "." in token else "word"
    return token[0]


def mutate(text: str, rng: random.Random) -> str:
    tokens = [token for token in TOKEN.finditer(text) if not token[0].startswith("//")]
    token = rng.choice(tokens)
    start, end = token.span()
    how = rng.choice([
        "delete", "delete", "shorten", "cut", "swap", "swap next", "swap alike", "swap alike", "copy alike",
        "copy alike"
    ])
    if how == "delete":
        return text[:start] + text[end:]
    if how in ("shorten", "cut"):
        return text[:rng.randrange(start, end)] + (text[end:] if how == "shorten" else "")
    if how.endswith("alike"):
        token = rng.choice([word for word in tokens if len(word[0]) > 1 or word[0].isalnum()])
        near = sorted(
            (other for other in tokens if sort_of(other[0]) == sort_of(token[0]) and other[0] != token[0]),
            key=lambda other: abs(other.start() - token.start()))
        other = rng.choice(near[:12] or tokens)
    else:
        other = rng.choice(tokens) if how == "swap" else tokens[min(tokens.index(token) + 1, len(tokens) - 1)]
    if how == "copy alike" or other is token:
        return text[:token.start()] + other[0] + text[token.end():]
    first, second = sorted([token, other], key=lambda token: token.start())
    return text[:first.start()] + second[0] + text[first.end():second.start()] + first[0] + text[second.end(
    ):]


def check(seeds: range, folder: Path) -> tuple[Counter[str], list[str]]:
    """How many compiled and how many were refused, and the failures."""
    examples = [path.read_text() for path in sorted((ROOT / "assets/examples").glob("*.mlir"))]
    counts: Counter[str] = Counter()
    failures = []
    slowest, largest = 0.0, 0
    with Comparer(timeout=60) as comparer:
        for seed in seeds:
            rng = random.Random(seed)
            text, flags = mutate(examples[seed % len(examples)], rng), rng.choice(FLAGS)
            outcome = comparer.compile(text, flags)
            slowest, largest = max(slowest, outcome.seconds), max(largest, comparer.peak_bytes())
            located = re.match(r"[1-9]\d*: ", outcome.error)
            fault = ""
            if outcome.error and (not located
                                  or re.search("internal error|failed to legalize", outcome.error)):
                fault = outcome.error
            elif outcome.seconds > MAX_SECONDS or comparer.peak_bytes() > MAX_BYTES:
                fault = f"took {outcome.seconds:.1f} s and {comparer.peak_bytes() >> 20} MiB"
                comparer.stop()
            counts["failed" if fault else "refused" if outcome.error else "compiled"] += 1
            if fault:
                folder.mkdir(parents=True, exist_ok=True)
                (folder / f"mutant{seed}.mlir").write_text(text)
                failures.append(f"{folder}/mutant{seed}.mlir [{flags}]: {fault}")
                print(failures[-1], flush=True)
    print(f"{dict(counts)}; at most {slowest:.2f} s and {largest >> 20} MiB")
    return counts, failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=20000)
    parser.add_argument("--out", type=Path, default=Path("mismatches"), help="the folder for failures")
    options = parser.parse_args()
    return int(bool(check(range(options.first, options.first + options.count), options.out)[1]))


if __name__ == "__main__":
    sys.exit(main())
