#!/usr/bin/env python3
"""Runs LLVM's MLIR integration tests, unchanged, against their own CHECK lines.

usage: integration.py LLVM-PROJECT/mlir/test/Integration [--only WORD] [-- FLAGS OF texel run]

A file that MLIR 22 itself cannot parse, or that Texel refuses as out of scope, is listed and not counted.
One that expects the value of an access out of range, or values that its transform script has changed, counts
against the passes. The status is 1 if any file gives a wrong value, or a folder has too few passes.
"""
import argparse
import collections
import enum
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# The share of each folder's files in scope that must pass. Subfolders are for particular processors.
FOLDERS = {"GPU/Vulkan": 1.0, "Dialect/Linalg/CPU": 0.8, "Dialect/Vector/CPU": 0.8}
OUT_OF_SCOPE = re.compile(r"take the '(tosa|sparse_tensor|llvm)' dialect|scalable vector|8 bits or fewer")
LLVM_PATH = os.pathsep.join(["/usr/lib/llvm-22/bin", os.environ["PATH"]])


class Verdict(enum.Enum):
    PASSED = "passed"
    WRONG = "wrong"
    REFUSED = "refused"
    UNDEFINED = "undefined in MLIR"
    TRANSFORMED = "changed by its script"
    OUT_OF_SCOPE = "out of scope"
    NOT_MLIR_22 = "not MLIR 22"


def capture(*command, text=None):
    program = shutil.which(command[0], path=LLVM_PATH) or command[0]
    return subprocess.run([program, *command[1:]], input=text, capture_output=True, text=True,
                          errors="replace")


def first_error(said):
    return next((line.split("error: ", 1)[1] for line in said.splitlines() if "error: " in line), said[:200])


def entry_flags(text):
    """The function that the RUN lines give mlir-runner."""
    for name, value in re.findall(r"^// *DEFINE: *(%\{\w+\}) *= *(\w+) *$", text, re.M):
        text = text.replace(name, value)
    named = re.search(r"^// *(?:RUN|DEFINE):.* -e[ =](\w+)", text, re.M)
    return ["--kernel", named[1]] if named else []


def passes_once_transformed(texel, path, flags):
    with tempfile.NamedTemporaryFile(suffix=".mlir") as transformed:
        capture("mlir-opt", path, "--transform-interpreter", "-o", transformed.name)
        ran = capture(texel, "run", transformed.name, *entry_flags(path.read_text()), *flags)
    return capture("FileCheck", path, text=ran.stdout).returncode == 0


def judge(texel, path, flags):
    """The verdict, and its cause."""
    parsed = capture("mlir-opt", path, "-o", os.devnull)
    if parsed.returncode != 0:
        return Verdict.NOT_MLIR_22, first_error(parsed.stderr)
    if re.search(r"RUN:.*-generate-runtime-verification", path.read_text()):
        return Verdict.REFUSED, "it checks the messages of -generate-runtime-verification, not values"
    command = [texel, "run", path, *entry_flags(path.read_text())]
    ran = capture(*command, *flags)
    if ran.returncode != 0:
        cause = first_error(ran.stderr)
        # A program's own assertion checks its values.
        return (Verdict.WRONG if cause.startswith("assertion failed") else
                Verdict.OUT_OF_SCOPE if OUT_OF_SCOPE.search(cause) else Verdict.REFUSED), cause
    checked = capture("FileCheck", path, text=ran.stdout)
    if checked.returncode == 0:
        return Verdict.PASSED, ""
    if "transform scripts are not run" in ran.stderr and passes_once_transformed(texel, path, flags):
        return Verdict.TRANSFORMED, "it passes only after mlir-opt --transform-interpreter"
    # Texel gives zero there, and a CPU whatever lies next in memory.
    outside = re.search(r":(\d+):\d+: note: (.* is out of range for .*?), so",
                        capture(*command, "--device", "reference").stderr)
    return (Verdict.UNDEFINED, f"line {outside[1]}: {outside[2]}") if outside else (
        Verdict.WRONG, first_error(checked.stderr))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("flags", nargs="*")
    parser.add_argument("--only", default="", help="the files whose paths have this word")
    parser.add_argument("--texel", default=os.environ.get("TEXEL", Path(__file__).parents[2] / "build/texel"))
    options = parser.parse_intermixed_args()
    summary = []
    met = True
    for folder, share in FOLDERS.items():
        counts = collections.Counter()
        for path in sorted((options.folder / folder).glob("*.mlir")):
            if options.only in f"{folder}/{path.name}":
                verdict, cause = judge(options.texel, path, options.flags)
                counts[verdict] += 1
                if verdict != Verdict.PASSED:
                    print(f"{folder}/{path.name}: {verdict.value}: {cause}", flush=True)
        counted = counts.total() - counts[Verdict.OUT_OF_SCOPE] - counts[Verdict.NOT_MLIR_22]
        met &= counts[Verdict.WRONG] == 0 and counts[Verdict.PASSED] >= share * counted
        if counts:
            others = "".join(f", {counts[verdict]} {verdict.value}"
                             for verdict in list(Verdict)[1:] if counts[verdict])
            summary.append(f"{folder}: {counts[Verdict.PASSED]} of {counted} passed{others}")
    if not summary:
        parser.error(f"{options.folder} has no such tests; give llvm-project's mlir/test/Integration")
    print(*summary, sep="\n")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
