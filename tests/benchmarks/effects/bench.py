#!/usr/bin/env python3
"""Times whole effects, reductions and contractions beside hand-merged versions, a copy and torch.compile.

All versions of a row take the same input, are timed in turn, and have their outputs compared. It prints a
Markdown table of median milliseconds on the device. The status is 1 if an output differs or a version fails.
"""
from __future__ import annotations

import argparse
import dataclasses
import importlib.util
import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from workloads import HERE, Array, Workload, workloads

TEXEL, MERGED, TORCH, COPY = "Texel", "Merged", "torch.compile", "Copy"
# How the file of each of a workload's texts is named.
SUFFIXES = {"text": "", "merged": "-merged"}


class Timer:
    """A texel_timer, which keeps the versions of one row on the device."""

    def __init__(self, program: str, device: str) -> None:
        self.process = subprocess.Popen([program, device], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        text=True)

    def ask(self, *words: object) -> list[str]:
        assert self.process.stdin and self.process.stdout
        print(*words, sep="\t", file=self.process.stdin, flush=True)
        status, *answer = self.process.stdout.readline().rstrip("\n").split("\t")
        if status != "ok":
            raise RuntimeError(" ".join(answer) or "texel_timer has stopped")
        return answer

    def close(self) -> None:
        self.process.communicate()


class Row:
    def __init__(self, workload: Workload, options: argparse.Namespace, folder: Path) -> None:
        """Compiles each of Texel's versions, and runs it once."""
        self.workload = workload
        self.inputs = workload.inputs()
        self.timer = Timer(options.timer, options.device)
        self.peer: Any = None
        self.outputs: dict[str, Array] = {}
        self.launches: dict[str, int] = {}
        self.samples: dict[str, list[float]] = {}
        self.problems: list[str] = []
        folder.mkdir()
        for name, values in self.inputs.items():
            np.save(folder / f"{name}.npy", values)
        versions = {TEXEL: (workload.text, workload.flags), MERGED: (workload.merged, "--fuse off"),
                    COPY: (workload.copy, ""),
                    **{flags: (workload.text, f"{workload.flags} {flags}") for flags in options.flags}}
        for version, (text, flags) in versions.items():
            if text:
                self.load(version, text, flags, folder)
        shutil.rmtree(folder)

    def load(self, version: str, text: str, flags: str, folder: Path) -> None:
        source, output = folder / f"{self.workload.program}.mlir", folder / "dst"
        source.write_text(text)
        try:
            answer = self.timer.ask("load", source, flags, output,
                                    *(f"{name}={folder / name}.npy" for name in self.inputs))
        except RuntimeError as error:
            self.problems.append(f"{version} failed: {error}")
            return
        self.launches[version] = int(answer[0])
        counts = self.workload.program == "histogram" and version != COPY
        self.outputs[version] = np.fromfile(output, np.int32 if counts else self.inputs["src"].dtype)

    def compare(self) -> None:
        """Holds each output to Texel's, and the copy to the input."""
        src = self.inputs["src"]
        for version, output in self.outputs.items():
            if version == TEXEL or TEXEL not in self.outputs:
                continue
            expected = src if version == COPY else self.outputs[TEXEL]
            pair = [values.reshape(-1).astype(np.float32) for values in (output, expected)]
            if margin := self.workload.margin * (version == MERGED):
                pair = [values.reshape(src.shape)[margin:-margin, margin:-margin] for values in pair]
            error = np.abs(pair[0] - pair[1]).max() / np.abs(pair[1]).max()
            if not error <= self.workload.tolerance:
                self.problems.append(f"{version} differs by {error:.2g} of the largest value")
        self.outputs.clear()

    def time(self, warm_up: float) -> None:
        for version, samples in zip(self.launches, self.timer.ask("time", warm_up)):
            self.samples.setdefault(version, []).extend(map(float, samples.split()))
        if self.peer:
            self.samples.setdefault(TORCH, []).extend(self.peer.time())

    def median(self, version: str) -> float | None:
        return statistics.median(self.samples[version]) if self.samples.get(version) else None

    def ratio(self, version: str) -> float | None:
        ours, theirs = self.median(TEXEL), self.median(version)
        return ours / theirs if ours and theirs else None

    def spread(self) -> float:
        quartiles = [statistics.quantiles(samples) for samples in self.samples.values() if samples]
        return max(((high - low) / 2 / median for low, median, high in quartiles), default=0)


def make_peer(workload: Workload, inputs: dict[str, Array]) -> Any:
    import peers
    return peers.Peer(workload, inputs)


def fill_torch_cache(workload: Workload) -> None:
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    make_peer(workload, workload.inputs())


def measure(batch: list[Workload], options: argparse.Namespace) -> list[Row]:
    """Prepares the rows side by side, and then times them one at a time."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(batch)) as threads, \
            ProcessPoolExecutor(len(batch), multiprocessing.get_context("spawn")) as processes:
        distinct = {workload.program: workload for workload in batch if options.torch and len(batch) > 1}
        for workload in distinct.values():
            processes.submit(fill_torch_cache, workload)
        made = [threads.submit(Row, workload, options, Path(folder, str(number)))
                for number, workload in enumerate(batch)]
        if options.torch:
            importlib.import_module("peers")
        rows = [row.result() for row in made]
    with ThreadPoolExecutor(len(batch)) as threads:
        for row in rows:
            if options.torch:
                row.peer = make_peer(row.workload, row.inputs)
                row.outputs[TORCH] = row.peer.output
        list(threads.map(Row.compare, rows))
    for turn in range(options.rounds):
        for row in rows:
            row.time(options.warm_up if turn == 0 and row is rows[0] else 0.02)
    for row in rows:
        row.timer.close()
        row.peer, row.inputs = None, {}
    return rows


def print_table(rows: list[Row], more: list[str]) -> None:
    def line(cells: list[str]) -> None:
        print("| " + " | ".join(cells) + " |")

    def figure(number: float | None, digits: int) -> str:
        return "" if number is None else f"{number:.{digits}f}"

    versions, peers = [TEXEL, MERGED, TORCH, COPY, *more], [MERGED, TORCH, COPY]
    line(["Workload", "Launches", *versions, "Texel / merged", "Texel / torch", "Texel / copy"])
    print("|---|" + "--:|" * (1 + len(versions) + len(peers)))
    for row in rows:
        line([row.workload.name, str(row.launches.get(TEXEL, "")),
              *(figure(row.median(version), 3) for version in versions),
              *(figure(row.ratio(version), 2) for version in peers)])
    print()
    if ratios := [ratio for row in rows if row.workload.merged and (ratio := row.ratio(COPY))]:
        print(f"The effects take {statistics.geometric_mean(ratios):.2f} times a copy in the geometric mean.")
    widest = max(rows, key=Row.spread)
    print(f"The widest spread is {widest.spread():.1%}, in {widest.workload.name}.")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", metavar="A,B", help="only these workloads")
    parser.add_argument("--side", type=int, default=8192, help="the side of an r32f picture (8192)")
    parser.add_argument("--flags", action="append", default=[], help="one more column: --flags='--fuse off'")
    parser.add_argument("--workloads", type=Path, metavar="FOLDER",
                        help="a NAME.mlir or NAME-merged.mlir there replaces the built-in one")
    parser.add_argument("--write", type=Path, metavar="FOLDER", help="only write the programs there")
    parser.add_argument("--no-torch", dest="torch", action="store_false",
                        default=importlib.util.find_spec("torch") is not None)
    parser.add_argument("--timer", default=shutil.which("texel_timer") or HERE / "../../../build/texel_timer",
                        help="the program texel_timer, with texel beside it")
    parser.add_argument("--device", default="", help="as for texel")
    parser.add_argument("--rounds", type=int, default=3, help="how often each row is timed (3)")
    parser.add_argument("--warm-up", type=float, default=3, metavar="SECONDS")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(),
                        help="how many rows are held at once, each with up to 6 GB (the number of cores)")
    options = parser.parse_args()
    if options.workloads and not options.workloads.is_dir():
        parser.error(f"there is no folder {options.workloads}")
    if not options.write and not shutil.which(options.timer):
        parser.error(f"there is no program {options.timer}; build it first")
    options.chosen = workloads(options.side)
    if options.rows:
        known = dict.fromkeys(workload.program for workload in options.chosen)
        if unknown := set(options.rows.split(",")) - known.keys():
            parser.error(f"there is no workload {unknown.pop()}; there are {', '.join(known)}")
        options.chosen = [each for each in options.chosen if each.program in options.rows.split(",")]
    return options


def replaced(workload: Workload, folder: Path) -> Workload:
    files = {key: folder / f"{workload.program}{suffix}.mlir" for key, suffix in SUFFIXES.items()}
    texts = {key: file.read_text() for key, file in files.items() if file.exists()}
    return dataclasses.replace(workload, **texts)


def main() -> int:
    options = parse_options()
    chosen = [replaced(each, options.workloads) if options.workloads else each for each in options.chosen]
    if options.write:
        options.write.mkdir(parents=True, exist_ok=True)
        for workload in chosen:
            for key, suffix in SUFFIXES.items():
                if text := getattr(workload, key):
                    (options.write / f"{workload.program}{suffix}.mlir").write_text(text)
        return 0
    rows = [row for first in range(0, len(chosen), options.jobs)
            for row in measure(chosen[first:first + options.jobs], options)]
    print_table(rows, options.flags)
    problems = [f"{row.workload.name}: {problem}" for row in rows for problem in row.problems]
    print(*problems, sep="\n", end="\n" * bool(problems), file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
