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
TOKEN = re.compile(r'"[^"\n]*"|[%@!#^]?[\w.$]+|->|\S')
FLAGS = ["", "", "--target vulkan1.0", "--mode buffer", "--mode read --opt none", "--coarsen 2x2"]
#: What to replace, and with what.
STRANGERS = [
    (r"(?<![\w.%])\d+(?![\w.])", ["0", "1", "3", "-1", "255", "65536", "2147483647", "-2147483648"]),
    (r"\d+\.\d+", ["0.0", "-0.0", "1.0e38", "1.0e-45"]),
    (r"(?<=[x <(])f(16|32)\b", ["f16", "bf16", "f32", "f64"]),
    (r"(?<=[x <(])i(8|16|32)\b", ["i1", "i7", "i8", "i16", "i33", "i64", "index"]),
    (r"(?<=[<x])(\?|\d+)(?=x)", ["?", "0", "1", "2", "3", "5", "100000"]),
    (r"(?<=format = )\w+", ["r8", "r16f", "rg8_snorm", "r32ui", "rgb10_a2", "srgba8", "d16", "bc1", "bc6h"]),
    (r"(edge|filter|kind) = \w+", ["edge = wrap", "edge = mirror", "filter = nearest", "kind = array",
                                   "kind = cube", "kind = multisample", "mode = buffer", "mode = fetch"]),
]


def sort_of(token: str) -> str:
    """Tokens of one sort can often trade places and still parse, and so reach the passes."""
    if token[0].isdigit():
        return "float" if "." in token else "integer"
    if token[0].isalpha():
        return token.split(".")[0] if "." in token else "word"
    return token[0]


def substitute(text: str, rng: random.Random) -> str:
    """Puts a stranger in the place of one token, or of a type wherever it stands."""
    pattern, strangers = rng.choice([choice for choice in STRANGERS if re.search(choice[0], text)])
    found = rng.choice(list(re.finditer(pattern, text)))
    if rng.random() < 0.5:
        return text[:found.start()] + rng.choice(strangers) + text[found.end():]
    stranger = rng.choice(strangers)
    return re.sub(pattern, lambda other: stranger if other[0] == found[0] else other[0], text)


def mutate(text: str, rng: random.Random) -> str:
    text = re.sub("//.*", "", text)
    tokens = list(TOKEN.finditer(text))
    token = rng.choice(tokens)
    start, end = token.span()
    how = rng.choice(["delete", "delete", "shorten", "cut", "swap", "swap next", "swap alike", "swap alike",
                      "copy alike", "substitute", "substitute", "drop line"])
    if how == "delete":
        return text[:start] + text[end:]
    if how == "drop line":
        return text[:text.rfind("\n", 0, start) + 1] + text[text.find("\n", start):]
    if how in ("shorten", "cut"):
        return text[:rng.randrange(start, end)] + (text[end:] if how == "shorten" else "")
    if how == "substitute":
        return substitute(text, rng)
    if how.endswith("alike"):
        token = rng.choice([word for word in tokens if len(word[0]) > 1 or word[0].isalnum()])
        alike = [other for other in tokens if sort_of(other[0]) == sort_of(token[0]) and other[0] != token[0]]
        other = rng.choice(sorted(alike, key=lambda other: abs(other.start() - token.start()))[:12] or tokens)
    else:
        other = rng.choice(tokens) if how == "swap" else tokens[min(tokens.index(token) + 1, len(tokens) - 1)]
    if how == "copy alike" or other is token:
        return text[:token.start()] + other[0] + text[token.end():]
    a, b = sorted([token, other], key=lambda token: token.start())
    return text[:a.start()] + b[0] + text[a.end():b.start()] + a[0] + text[b.end():]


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
