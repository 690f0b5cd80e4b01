"""No command writes over what it reads, over its other outputs or over a user's files, or leaves litter."""
import json
import os
import shutil
import signal
import subprocess

import numpy as np
import pytest

from harness import SOURCE_DIR, TEXEL, error, kernel, texel
from sample_kernels import ACCUMULATE, SCALE

COMPATIBILITY = SOURCE_DIR / "tests/compatibility"
# On the reference, since a device adds nothing here.
RUN = ["run", "--device", "reference"]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def work(tmp_path, monkeypatch):
    """A project with an input and a profile, and other names for its files."""
    monkeypatch.chdir(tmp_path)
    kernel(tmp_path, SCALE, "scale.mlir")
    np.save("in1.npy", np.float32([[1, 2]]))
    shutil.copy(SOURCE_DIR / "assets/profiles/builtin.json", "profile.json")
    profile = next(iter(json.loads((tmp_path / "profile.json").read_text())["profiles"]))
    (tmp_path / "work.texel").write_text(json.dumps({
        "version": 1, "kernel": "scale.mlir", "inputs": {"src": "in1.npy"},
        "choices": f"--target profile.json:{profile}"}))
    os.symlink("scale.mlir", "soft.npy")
    os.link("in1.npy", "hard.npy")
    os.symlink(".", "here")
    os.symlink("new.npy", "dangling.npy")
    return tmp_path


@pytest.mark.parametrize("line, victim", [
    (["diff", "-b", "--opt none", "--html", "scale.mlir"], "the kernel"),
    (["diff", "-b", "--opt none", "--html", "here/work.texel"], "the project"),
    (["diff", "-b", "--opt none", "--html", "hard.npy"], "the input of 'src'"),
    (["compile", "--emit", "mlir", "-o", "here/"], "the kernel"),
    (["compile", "--json", "-o", "./profile.json"], "the target's profile"),
    (["compile", "-o", "work.texel"], "the project"),
    ([*RUN, "--out", "dst=soft.npy"], "the kernel"),
    ([*RUN, "--out", "dst=here/in1.npy"], "the input of 'src'"),
    ([*RUN, "--out", "src=in1.npy"], "the input of 'src'"),
    ([*RUN, "--frames", 3, "--out", "dst=in%d.npy"], "the input of 'src'"),
    (["run", "--probe", "v=hard.npy"], "the input of 'src'"),
    ([*RUN, "--out", "dst=new.npy", "--out", "src=here/./new.npy"], "--out dst"),
    ([*RUN, "--out", "dst=new.npy", "--out", "src=dangling.npy"], "--out dst"),
    ([*RUN, "--frames", 12, "--out", "dst=f##.npy", "--out", "src=f%d.npy"], "--out dst"),
    ([*RUN, "--frames", 3, "--out", "dst=f%d.npy", "--out", "src=f2.npy"], "--out src"),
    (["run", "--out", "dst=new.npy", "--probe", "v=new.npy"], "--out dst")])
def test_an_output_over_another_file_of_the_command_is_refused(work, line, victim):
    before = contents(work)
    said = error(*line, "work.texel")
    assert "overwrite" in said and victim in said
    assert contents(work) == before


def test_a_kernel_on_standard_input_is_kept(work):
    with open("scale.mlir") as source:
        assert "the kernel" in error("compile", "-", "-o", "scale.mlir", stdin=source)


def test_what_keeps_nothing_may_be_named_twice(work):
    os.symlink("/dev/null", "null.npy")
    texel(*RUN, "work.texel", "--out", "dst=null.npy", "--out", "src=null.npy")


def test_an_output_may_carry_on_its_own_state(work):
    np.save("state.npy", np.float32([1, 2]))
    texel(*RUN, kernel(work, ACCUMULATE), "--in", "last=state.npy", "--set", "time=5",
          "--out", "dst=state.npy")
    in_place = SOURCE_DIR / "tests/package/consumer/scale.mlir"
    texel(*RUN, in_place, "--in", "arg0=state.npy", "--out", "values=state.npy")
    assert np.load("state.npy").tolist() == [12, 14]


@pytest.mark.parametrize("name, written", [
    ("f%03d", ["f000", "f001"]), ("f%d", ["f0", "f1"]), ("%2d-f", ["00-f", "01-f"]),
    ("f###", ["f000", "f001"]),
    ("f#", ["f0", "f1"]), ("take#2", ["take#2"]), ("C#-final", ["C#-final"]), ("100%done", ["100%done"]),
    ("a%20dog", ["a%20dog"]), ("50%", ["50%"]), ("f%%d", ["f%%d"]),
    ("take#2-##", ["take#2-00", "take#2-01"]), ("100%done-##", ["100%done-00", "100%done-01"]),
    ("v##-%02d", ["v##-00", "v##-01"]), ("50%%-%d", ["50%-0", "50%-1"]), ("5%%%d", ["5%0", "5%1"]),
    ("é#%d", ["é#0", "é#1"])])
def test_the_place_for_a_frames_number(tmp_path, name, written):
    folder = tmp_path / "##-%04d"
    folder.mkdir()
    texel(*RUN, kernel(tmp_path, ACCUMULATE), "--size", "dst=1", "--frames", 2,
          "--out", f"dst={folder}/{name}.npy")
    assert sorted(path.stem for path in folder.iterdir()) == written
    assert np.load(folder / f"{written[-1]}.npy") == np.float32(1 / 60)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_in_the_middle_of_a_write_leaves_the_old_file_and_no_other(work, ending):
    (work / "out").mkdir()
    process = subprocess.Popen([TEXEL, *RUN, "scale.mlir", "--in", "src=pattern:noise", "--size",
                                "src=256x256", "--frames", "100000", "--out", "src=out/%d.png"],
                               preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL))
    try:
        # Stopped, so that the file is still half written when the signal comes.
        while True:
            assert process.poll() is None
            if list(work.glob("out/.*")):
                process.send_signal(signal.SIGSTOP)
                os.waitpid(process.pid, os.WUNTRACED)
                if list(work.glob("out/.*")):
                    break
                process.send_signal(signal.SIGCONT)
        process.send_signal(ending)
        process.send_signal(signal.SIGCONT)
        assert process.wait(60) == -ending
    finally:
        process.kill()
    assert all(path.read_bytes().endswith(b"IEND\xaeB`\x82") for path in (work / "out").iterdir())


EXPORT = ["export", COMPATIBILITY / "work.mlir", "--kernel", "scale", "--in", "src=pattern:bars", "--size",
          "src=2x2", "--in", "table=pattern:zero", "-o"]
EXPORTED = ["scale.spv", "scale.comp", "scale.hlsl", "scale.metal", "scale.hpp", "interface.json", "main.cpp",
            "CMakeLists.txt", "texel/VulkanHost.hpp", "inputs/src.bin"]


@pytest.fixture(params=["nothing", "today's", "0.1"])
def folder(request, tmp_path):
    """With that export in it, made under other choices and inputs."""
    if request.param == "today's":
        texel(*EXPORT, tmp_path, "--mode", "buffer", "--in", "src=pattern:white")
    elif request.param != "nothing":
        shutil.unpack_archive(COMPATIBILITY / request.param / "export.tar.gz", tmp_path)
    return tmp_path


def test_an_export_replaces_an_earlier_one(folder, tmp_path_factory):
    texel(*EXPORT, fresh := tmp_path_factory.mktemp("fresh"), "--workgroup", "2x2")
    texel(*EXPORT, folder, "--workgroup", "4x4", "--header-only")
    texel(*EXPORT, folder, "--workgroup", "2x2")
    assert contents(folder) == contents(fresh) and all((folder / name).exists() for name in EXPORTED)
    subprocess.run(["sha256sum", "--quiet", "--check", ".texel-export"], cwd=folder, check=True)


def test_a_users_own_files_need_force(folder):
    for name in EXPORTED:
        path = folder / name
        path.parent.mkdir(exist_ok=True)
        exported = path.read_bytes() if path.exists() else None
        path.write_text("mine")
        before = contents(folder)
        said = error(*EXPORT, folder)
        assert f"'{path}'" in said and "--force" in said and contents(folder) == before
        path.write_bytes(exported) if exported else path.unlink()
    (folder / "main.cpp").write_text("mine")
    texel(*EXPORT, folder, "--force")
    assert "Generated by Texel" in (folder / "main.cpp").read_text()


@pytest.mark.parametrize("folder", ["today's", "0.1"], indirect=True)
@pytest.mark.parametrize("name", ["main.cpp", "CMakeLists.txt", "texel/Example.hpp"])
def test_an_edited_export_is_a_users_own(folder, name):
    with open(folder / name, "a") as file:
        file.write("\n")
    assert name in error(*EXPORT, folder)


def test_a_shader_beside_an_export_is_a_users_own(tmp_path):
    (tmp_path / "scale.comp").write_text("#version 450\nvoid main() {}\n")
    for earlier in [*EXPORT, tmp_path, "--header-only"], ["export", "example:grade", "-o", tmp_path]:
        texel(*earlier)
        texel(*EXPORT, tmp_path, "--header-only", "--workgroup", "2x2")
        assert "scale.comp" in error(*EXPORT, tmp_path)


def test_not_even_force_overwrites_the_kernel(tmp_path):
    path = kernel(tmp_path, SCALE, "scale.hpp")
    assert "the kernel" in error("export", path, "-o", tmp_path, "--force") and path.read_text() == SCALE
