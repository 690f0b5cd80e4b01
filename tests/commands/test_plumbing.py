"""What every command shares: reading flags and text, starting up, and passing on what it has to say."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from harness import TEXEL, error, kernel, texel
from sample_kernels import SCALE, SERIAL


def test_the_spellings_of_a_flag(tmp_path):
    path = kernel(tmp_path, SCALE, "-k.mlir")
    wanted = texel("compile", path, "--workgroup", "4x2", "--relaxed").stdout
    assert "LocalSize 4 2 1" in wanted
    for output in ["-o", "out"], ["-oout"], ["-o=out"]:
        texel("compile", "--workgroup=4x2", "--relaxed=true", *output, "--", path.name, cwd=tmp_path)
        assert (tmp_path / "out").read_text() == wanted
        (tmp_path / "out").unlink()
    assert "takes no value" in error("compile", path, "--relaxed=false")
    assert "needs a value" in error("compile", path, "--workgroup")
    assert "'4x2' is not a choice" in error("diff", path, "-b", "--relaxed 4x2")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_is_read_alike_in_a_kernel_and_its_project(tmp_path, encoding):
    def save(name, text):
        (tmp_path / name).write_bytes(("\ufeff" + text.replace("\n", "\r\n")).encode(encoding))

    save("é😀.mlir", "// é😀\n" + SCALE)
    save("work.texel", '{"version": 1,\n"kernel": "é😀.mlir"}')
    assert texel("compile", tmp_path / "work.texel").stdout == texel("compile", "-", input=SCALE).stdout


def test_only_the_studio_needs_a_window_system(tmp_path):
    libraries = subprocess.run(["ldd", TEXEL], capture_output=True, text=True, check=True).stdout
    assert "libc.so" in libraries and not re.search("X11|xcb|glfw|wayland", libraries)
    alone = shutil.copy(Path(TEXEL).resolve(), tmp_path)
    assert subprocess.run([alone, "run", "example:mandelbrot", "--size", "dst=4x4"]).returncode == 0
    said = subprocess.run([alone], capture_output=True, text=True, env={**os.environ, "DISPLAY": ""})
    assert said.returncode == 2 and "texel-studio" in said.stderr


@pytest.mark.parametrize("command", [
    ["run"], ["run", "--device", "reference"], ["check"], ["diff", "-b", "--opt none"],
    ["tune", "--budget", 0.1], ["export", "-o", "out"]])
def test_every_command_passes_on_the_notes_of_loading_a_file(tmp_path, command):
    Image.new("RGB", (4, 4), (1, 2, 3)).save(tmp_path / "in.png")
    said = texel(*command, kernel(tmp_path, SCALE), "--in", "src=in.png", cwd=tmp_path).stderr
    assert len(re.findall(r"kernel.mlir:1:\d+: note: .*\bred\b", said)) == 1, said


def test_the_help_and_completion_know_the_workarounds():
    refusal = error("compile", "example:blur", "--workarounds", "+?")
    names = re.search("with these: (.*)", refusal)[1].split(", ")
    assert "wide-division" in names
    assert re.findall(r"^  ([a-z][\w-]+)", texel("help", "--workarounds").stdout, re.M) == names
    script = texel("help", "--completion", "bash").stdout
    ask = 'COMP_WORDS=(texel run --workarounds "$0"); COMP_CWORD=3; _texel; echo "${COMPREPLY[@]}"'
    for typed, offered in ("n", ["none"]), ("-", [f"-{name}" for name in names]):
        done = subprocess.run(["bash", "-c", script + ask, typed], capture_output=True, text=True, check=True)
        assert done.stdout.split() == offered


@pytest.mark.parametrize("command", [
    ["compile"], ["run"], ["check"], ["diff", "-b", "--opt none"], ["tune", "--budget", 0.1],
    ["export", "-o", "out"]])
def test_every_command_passes_on_the_compilers_warnings_even_when_quiet(tmp_path, command):
    # To `check`, a transpose in place is also a race.
    status = 1 if command == ["check"] else 0
    said = texel(*command, kernel(tmp_path, SERIAL), "--quiet", cwd=tmp_path, status=status).stderr
    assert len(re.findall(r"kernel.mlir:4:\d+: warning: .*one invocation", said)) == 1, said
