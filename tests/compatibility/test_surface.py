"""Every command, flag, JSON key, installed file, declaration and pass of a release is still there."""
import re

import pytest

from harness import texel
from package.programs import call
from surface import HERE, PARTS, RELEASES, opt


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("part", PARTS)
def test_nothing_released_is_gone(prefix, release, part):
    released = set((HERE / release / f"{part}.txt").read_text().splitlines())
    assert released
    gone = sorted(released - set(PARTS[part](prefix)))
    assert not gone, "\n".join([f"{release} had these {part}:", *gone])


def test_the_flags_outside_the_table_of_commands():
    assert re.fullmatch(r"texel \d+\.\d+\.\d+\n", texel("--version").stdout)
    for flag in "-h", "--help":
        assert "texel compile" in texel(flag).stdout and "--out" in texel("run", flag).stdout


def lowered(prefix, pipeline):
    plugin, = prefix.rglob("TexelPlugin.so")
    return call(*opt(plugin), HERE / "work.mlir", f"--pass-pipeline=builtin.module({pipeline})")


@pytest.mark.parametrize("options, present, absent", [
    ("mode=src=read", "ImageRead", "ImageFetch"),
    ("mode=buffer mode=src=fetch", "sampled_image", "ImageWrite"),
    ("mode=src=buffer,dst=buffer", "StorageBuffer", "spirv.image"),
    ("workgroup=4x2 coarsen=1x1", '"LocalSize", 4, 2, 1', "Uniform>"),
    ("uniform=table", "Uniform>", "ImageRead"),
    ("format=dst=rgba16f mode=dst=read", "Rgba16f", "Rgba8"),
    ("relaxed", "FMul", "no_contraction"),
    ("relaxed=true unchecked=true", "FMul", "no_contraction"),
    ("target=vulkan1.0 cap=+Int16,-Int8 unsupported=error opt=size stage=off gather=off hoist=on "
     "lowering=texel unchecked", "no_contraction", "gpu.")])
def test_mlir_opt_takes_the_released_spellings_of_the_choices(prefix, options, present, absent):
    text = lowered(prefix, f"texel-to-spirv{{kernel=scale {options}}}")
    assert "spirv.module" in text and present in text and absent not in text


@pytest.mark.parametrize("release", RELEASES)
def test_each_released_pass_takes_those_options(prefix, release):
    options = "{kernel=scale target=vulkan1.1 mode=fetch mode=dst=read cap=+Int16,-Int8 relaxed}"
    names = (HERE / release / "passes.txt").read_text().split()
    # The nested module does not exist, so the passes are set up and never run out of their order.
    inner = ",".join(name + options for name in names)
    pipeline = f"texel-describe{options},builtin.module({inner}),texel-fold-views{options}"
    assert "texel.load" in lowered(prefix, pipeline)
