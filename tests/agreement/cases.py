"""Talks to compare_cases, which compiles and runs many kernels in one process."""
from __future__ import annotations

import contextlib
import json
import os
import select
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("TEXEL_COMPARE", str(ROOT / "build/tests/agreement/compare_cases"))


@dataclass
class Outcome:
    #: "LINE: message" if the case itself was refused, or what ended the process.
    error: str = ""
    #: What the reference left in each written argument, as the kernel sees it.
    outputs: dict[str, bytes] = field(default_factory=dict)
    #: For each line of choices, why the device did not give the same; empty if it did.
    faults: list[str] = field(default_factory=list)
    #: Of processor time.
    seconds: float = 0
    #: For each line of choices that compiled, whether a kernel was fused.
    fused: list[bool] = field(default_factory=list)


class Comparer:
    """A crash or a hang is the outcome of its case, and the next case starts a new process."""

    def __init__(self, timeout: float = 120) -> None:
        self.timeout = timeout
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Comparer:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            with contextlib.suppress(OSError):
                self.process.communicate()
            self.process = None

    def compile(self, source: str, flags: str = "") -> Outcome:
        return self.ask({"source": source, "flags": flags})

    def compare(self, source: str, inputs: list[dict[str, Any]], choices: list[str],
                tolerances: dict[str, float] | None = None) -> Outcome:
        """An input has a `shape`, and starts as zero unless it has `bytes` in hex or, for an image, a `seed`.
        An image may have `levels`. Outputs that have no tolerance must be equal."""
        return self.ask({
            "source": source,
            "inputs": inputs,
            "choices": choices,
            "tolerances": tolerances or {}
        })

    def peak_bytes(self) -> int:
        """The most memory that the process has held."""
        status = Path(f"/proc/{self.process.pid}/status").read_text() if self.process else "VmHWM: 0"
        return int(status.split("VmHWM:")[1].split()[0]) * 1024

    def ask(self, request: dict[str, Any]) -> Outcome:
        if not self.process:
            self.process = subprocess.Popen([PROGRAM], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        process = self.process
        assert process.stdin and process.stdout
        process.stdin.write(json.dumps(request).encode() + b"\n")
        process.stdin.flush()
        if not select.select([process.stdout], [], [], self.timeout)[0]:
            self.stop()
            return Outcome(f"no answer in {self.timeout} s")
        line = process.stdout.readline()
        if not line:
            status = process.wait()
            self.stop()
            return Outcome(f"crashed with status {status}")
        reply = json.loads(line)
        outputs = {name: bytes.fromhex(digits) for name, digits in reply.get("outputs", {}).items()}
        return Outcome(reply.get("error", ""), outputs, reply.get("faults", []), reply["seconds"],
                       reply.get("fused", []))
