"""Passes keep all their state in the IR: run one to a process, they give what the compiler gives."""
import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import EXAMPLES, SOURCE_DIR, TEXEL, texel

PLUGIN = Path(TEXEL).parent / "lib/TexelPlugin.so"
RUNTIME = os.environ.get("TEXEL_ASAN_RUNTIME")


def passes_of(folder):
    """A pipeline's passes, in order."""
    names = dict(re.findall(r'def (\w+) : Texel_Pass<"([\w-]+)"', (folder / "Passes.td").read_text()))
    text = (folder / "Pipeline.cpp").read_text()
    for constant, made in re.findall(r"PassMaker (k\w+) = (.*);", text):
        text = re.sub(rf"\b{constant},", made, text)
    used = re.findall(r"pass<(\w+)Base", text.split("kPipeline[] =")[1])
    assert set(used) == set(names)
    return [f"texel-{names[name]}" for name in used]


def opt(text, *flags):
    command = [Path(os.environ["TEXEL_MLIR_TOOLS"]) / "mlir-opt", f"--load-dialect-plugin={PLUGIN}",
               f"--load-pass-plugin={PLUGIN}", "--mlir-print-local-scope", *flags]
    done = subprocess.run(command, input=text, capture_output=True, text=True,
                          env={**os.environ, **({"LD_PRELOAD": RUNTIME} if RUNTIME else {})})
    assert done.returncode == 0, f"{flags}: {done.stderr}"
    return done.stdout


def run(pipeline):
    return f"--pass-pipeline=builtin.module({pipeline})"


def one_by_one(source, folder, options):
    first, *rest = passes_of(SOURCE_DIR / "compiler" / folder)
    text = opt(None, source, run(f"{first}{{{options}}}"), "--mlir-print-debuginfo")
    for name in rest:
        text = opt(text, run(name), "--mlir-print-debuginfo")
    return opt(text)


@pytest.mark.parametrize("example, options", [
    ("blur", "coarsen=1x2 mode=src=read hoist=on"), ("shared_blur", "target=vulkan1.0"),
    ("tone_map", "cap=+Float16 relaxed")])
def test_the_passes_over_a_kernel(example, options):
    source = EXAMPLES / f"{example}.mlir"
    flags = [f"--{option}" for option in options.split()]
    # Read back, it has numbers for the source's names too.
    wanted = opt(texel("compile", source, "--emit", "mlir", *flags).stdout).strip().splitlines()[1:-1]
    inside = one_by_one(source, "passes", options).strip().splitlines()[1:-1]
    assert len(inside) > 20
    assert [line.strip() for line in inside] == [line.strip() for line in wanted]


@pytest.mark.parametrize("example", ["bloom", "convolution"])
def test_the_passes_over_a_program(example):
    source = EXAMPLES / f"{example}.mlir"
    whole = opt(None, source, run("texel-to-program{mode=buffer}"))
    assert "texel.dispatch" in whole
    assert one_by_one(source, "host", "mode=buffer") == whole


def test_the_declared_options_are_choices():
    definitions = "".join(path.read_text() for path in (SOURCE_DIR / "compiler").glob("*/Pass*.td"))
    options = set(re.findall(r'(?:Choice|Switch)<"(\w+)"', definitions))
    assert options and options <= set(re.findall(r"--(\w+)", texel("help", "compile").stdout))
