"""Texel as other projects get it: from its Debian package, or fetched."""
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from examples.example_models import grade
from harness import SOURCE_DIR
from programs import build, call

BUILD_DIR = Path(os.environ.get("TEXEL_BUILD_DIR", SOURCE_DIR / "build"))
SCALE = Path(__file__).parent / "consumer/scale.mlir"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The package, unpacked where it was not meant to go."""
    folder = tmp_path_factory.mktemp("package")
    call("cpack", "--config", BUILD_DIR / "CPackConfig.cmake", "-B", folder)
    package, = folder.glob("texel_*.deb")
    call("dpkg-deb", "--extract", package, folder / "root")
    return folder / "root/usr"


def check_consumer(folder, *options):
    source = shutil.copytree(Path(__file__).parent / "consumer", folder / "a project")
    build(source, folder / "build", *options)
    assert call(folder / "build/run_kernel").endswith("1.5 3 4.5\n")
    assert call(folder / "build/use_compiler", source / "scale.mlir") == "scale 07230203\n"

    (source / "scale.mlir").write_text((source / "scale.mlir").read_text().replace("mulf", "muli"))
    assert "scale.mlir:4:" in call(folder / "build/use_compiler", source / "scale.mlir", status=2)
    assert "scale.mlir:4:" in call("cmake", "--build", folder / "build", status=1)


def test_the_packaged_program_runs_an_example(prefix, tmp_path):
    call(prefix / "bin/texel", "run", prefix / "share/texel/examples/grade.mlir", "--in", "src=pattern:scene",
         "--size", "src=8x6", "--out", "src=in.npy", "--out", "dst=out.npy", cwd=tmp_path)
    wanted = np.clip(grade(np.load(tmp_path / "in.npy")), 0, 1)
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), wanted, rtol=0, atol=1 / 255)


def test_the_packaged_programs_take_a_shader(prefix, tmp_path):
    (tmp_path / "squares.comp").write_text("""#version 450
        layout(binding = 0) buffer B { uint squares[5]; };
        void main() { uint x = gl_GlobalInvocationID.x; squares[x] = x * x; }""")
    call(prefix / "bin/texel", "run", "squares.comp", "--out", "squares=out.npy", cwd=tmp_path)
    assert np.load(tmp_path / "out.npy").tolist() == [0, 1, 4, 9, 16]
    call(prefix / "bin/texelc", tmp_path / "squares.comp", tmp_path, "squares")
    assert "OpIMul" in call("spirv-dis", tmp_path / "squares.spv")


def test_the_package_depends_on_the_libraries_that_its_programs_link(prefix):
    package, = prefix.parents[1].glob("texel_*.deb")
    depends = re.findall(r"(?:^|, )([\w.+-]+)", call("dpkg-deb", "--field", package, "Depends"))
    headers = call("objdump", "-p", *prefix.glob("bin/*"))
    needed = set(re.findall(r"NEEDED +(lib(?!Texel|clang_rt)\S+)", headers))
    assert "libglfw.so.3" in needed and "libvulkan1" in depends
    for library in needed:
        owners = re.findall(r"^([\w.+-]+):", call("dpkg", "--search", f"*/{library}"), re.M)
        assert set(owners) & set(depends), library


def test_the_package_serves_a_desktop_and_a_shell(prefix):
    share = prefix / "share"
    assert "Icon=texel\n" in (share / "applications/texel.desktop").read_text()
    assert (share / "icons/hicolor/scalable/apps/texel.svg").exists()
    assert "export" in (share / "man/man1/texel.1").read_text()
    script = share / "bash-completion/completions/texel"
    assert "texel" in call("bash", "-c", 'source "$0" && complete -p texel', script)


def test_texelc_takes_choices_as_the_program_does(prefix, tmp_path):
    texelc = [prefix / "bin/texelc", SCALE, tmp_path, "scale"]
    call(*texelc, "--grid=7", "--workgroup", "32", "--passes", "cse, canonicalize")
    assert "LocalSize 32 1 1" in call("spirv-dis", tmp_path / "scale.spv")
    assert "takes no value" in call(*texelc, "--relaxed=0", status=2)
    assert "--grid" in call(*texelc, "--grid", status=2)


def test_texelc_reads_utf16_as_the_program_does(prefix, tmp_path):
    (tmp_path / "wide.mlir").write_text(SCALE.read_text(), encoding="utf-16")
    for name, source in ("wide", tmp_path / "wide.mlir"), ("plain", SCALE):
        call(prefix / "bin/texelc", source, tmp_path, name)
    assert (tmp_path / "wide.spv").read_bytes() == (tmp_path / "plain.spv").read_bytes()


def test_texelc_refuses_what_the_plugin_has_lowered(prefix, tmp_path):
    plugin, = prefix.rglob("TexelPlugin.so")
    call("env", f"LD_PRELOAD={os.environ.get('TEXEL_ASAN_RUNTIME', '')}", "mlir-opt-22",
         f"--load-dialect-plugin={plugin}", f"--load-pass-plugin={plugin}", SCALE,
         "--pass-pipeline=builtin.module(texel-to-spirv)", "-o", tmp_path / "lowered.mlir")
    assert "no interface" in call(prefix / "bin/texelc", tmp_path / "lowered.mlir", tmp_path, "k", status=2)


def test_find_package(prefix, tmp_path):
    check_consumer(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")


@pytest.mark.skipif("TEXEL_TEST_FETCH" not in os.environ, reason="builds the compiler; set TEXEL_TEST_FETCH")
def test_fetch_content(tmp_path):
    commit = call("git", "-C", SOURCE_DIR, "rev-parse", "HEAD").strip()
    check_consumer(tmp_path, f"-DTEXEL_GIT=file://{SOURCE_DIR}", f"-DTEXEL_GIT_TAG={commit}",
                   "-DTEXEL_APP=OFF", "-DCMAKE_CXX_FLAGS=")
