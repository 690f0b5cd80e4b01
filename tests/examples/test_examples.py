"""Every example against numpy, on the device and on the reference."""
import subprocess

import numpy as np
import pytest

import example_models as model
from harness import EXAMPLES, input_flags, run, shared, texel
from image_files.file_formats import ktx2_levels

STEP = 1 / 255
NAMES = sorted(path.stem for path in EXAMPLES.glob("*.mlir"))


def picture(height=21, width=37):
    return (np.random.default_rng(7).integers(0, 256, (height, width, 4)) / 255).astype(np.float32)


def few_lights():
    src = np.zeros((21, 37, 4), np.float32)
    src[[2, 15, 18], [5, 30, 9]] = 1
    return src


def floor(height, width):
    return np.linspace(0.1, 0.9, height * width, dtype=np.float32).reshape(height, width)


def case(name, src=None, steps=1):
    src = picture() if src is None else src
    return {"src": src}, [], lambda: getattr(model, name)(src.astype(float)), steps


# Inputs, flags, the right picture, and the error allowed in steps of 8 bits. Hardware filters coarsely.
PICTURES = {
    **{name: case(name) for name in ["grade", "blur", "sobel", "warp", "dither", "shared_blur", "byte_table",
                                     "auto_exposure"]},
    "tone_map": case("tone_map", picture().astype(np.float16)),
    "color_lookup": case("color_lookup", steps=1.5),
    "cube_map": case("cube_map", picture(16, 32), 2),
    "mip_blur": case("mip_blur", picture(32, 64), 4),
    "bloom": case("bloom", steps=1.5),
    "jump_flood": case("jump_flood", few_lights()),
    "shadow": ({"depth": picture()[..., 0]}, [], lambda: model.shadow(picture()[..., 0]), 1),
    "light_culling": ({"src": picture(45, 70), "depth": floor(45, 70)}, [],
                      lambda: model.light_culling(picture(45, 70), floor(45, 70)), 1),
    "mandelbrot": ({}, ["--size", "dst=48x32"], lambda: model.mandelbrot(32, 48), 1),
    "reaction_diffusion": ({}, ["--size", "dst=24x16", "--size", "state=24x16", "--frames", 2],
                           lambda: model.reaction_diffusion(16, 24, 2), 1),
}


@pytest.fixture(params=["0", "reference"])
def device(request):
    return ["--device", request.param]


def test_every_example_has_a_test():
    """That of bc1 is in tests/commands/test_files.py."""
    others = ["histogram", "life", "convolution", "network", "bc1", "depth_pyramid", "ggx_prefilter"]
    assert sorted([*PICTURES, *others]) == NAMES


@pytest.mark.parametrize("name", PICTURES)
def test_picture(tmp_path, name, device):
    inputs, flags, right, steps = PICTURES[name]
    want = np.clip(right(), 0, 1)
    assert want[..., :3].std() > 0.04, "a flat picture proves nothing"
    got = run(tmp_path, f"example:{name}", inputs, *flags, *device)
    np.testing.assert_allclose(got, want, rtol=0, atol=steps * STEP)


def test_histogram(tmp_path, device):
    got = run(tmp_path, "example:histogram", {"src": picture()}, *device, out="bins")
    np.testing.assert_array_equal(got, model.histogram(picture()))


def test_life(tmp_path, device):
    got = run(tmp_path, "example:life", {}, "--size", "dst=37x21", "--frames", 5, *device)
    assert got[..., 0].any()
    np.testing.assert_array_equal(got[..., 0], model.life(21, 37, 5))


def test_convolution(tmp_path, device):
    got = run(tmp_path, "example:convolution", {"src": picture()}, *device)
    np.testing.assert_allclose(got, model.convolution(picture()), atol=1e-5)


def test_network(tmp_path, device):
    src = picture()[..., :3]
    painted, areas = model.network(src.astype(float))
    got = run(tmp_path, "example:network", {"src": src}, *device, "--out", f"result1={tmp_path}/areas.npy",
              out="result0")
    np.testing.assert_allclose(got, painted, atol=2e-5)
    np.testing.assert_allclose(np.load(tmp_path / "areas.npy"), areas, rtol=2e-5)


@pytest.mark.parametrize("shape", [(21, 37), (1, 7), (16, 5)])
def test_depth_pyramid(tmp_path, shape, device):
    depth = picture(*shape)[..., 0]
    texel("run", "example:depth_pyramid", *input_flags(tmp_path, {"depth": depth}), *device,
          "--out", f"result0={tmp_path}/pyramid.ktx2")
    levels = ktx2_levels(tmp_path / "pyramid.ktx2", np.float32)
    assert [level.tolist() for level in levels] == [want.ravel().tolist()
                                                    for want in model.depth_pyramid(depth)]


def test_ggx_prefilter(tmp_path, device):
    """A lobe keeps a sky that is linear in the direction linear, and shrinks its slope by the mean cosine."""
    def sky(side, slope):
        directions = model.cube_directions(side)
        return np.concatenate([0.5 + 0.5 * slope * directions, np.ones_like(directions[..., :1])], -1)

    texel("run", "example:ggx_prefilter", *input_flags(tmp_path, {"src": sky(32, 1).astype(np.float32)}),
          *device,
          "--set", "side=16", "--set", "samples=256", "--out", f"result0={tmp_path}/sky.ktx2")
    levels = ktx2_levels(tmp_path / "sky.ktx2", np.float16)
    assert len(levels) == 5
    # Wider lobes read coarser levels of the source.
    for number, tolerance in enumerate([0.005, 0.01, 0.02, 0.03, 0.03]):
        want = sky(16 >> number, model.ggx_mean_cosine(number / 4))
        np.testing.assert_allclose(levels[number].reshape(want.shape), want, rtol=0, atol=tolerance)


@pytest.mark.parametrize("name", ["byte_table", "tone_map"])
def test_narrow_types_are_emulated(tmp_path, name):
    inputs, _, right, _ = PICTURES[name]
    got = run(tmp_path, f"example:{name}", inputs, "--target", "vulkan1.0")
    np.testing.assert_allclose(got, np.clip(right(), 0, 1), rtol=0, atol=STEP)


@pytest.mark.parametrize("name", NAMES)
def test_glslang_accepts_the_glsl(tmp_path, name):
    texel("compile", EXAMPLES / f"{name}.mlir", "--emit", "glsl", "-o", f"{tmp_path}/")
    shaders = sorted(tmp_path.glob("*.comp"))
    assert shaders
    for shader in shaders:
        done = subprocess.run(["glslangValidator", "--target-env", "vulkan1.1", shader], cwd=tmp_path,
                              capture_output=True, text=True)
        assert done.returncode == 0, done.stdout


def test_blur_of_a_photograph(tmp_path):
    from PIL import Image
    photo = shared("data/jpeg/Landscape_1.jpg")
    want = model.blur(np.asarray(Image.open(photo).convert("RGB"), np.float32))
    for mode in ["fetch", "read"]:
        texel("run", "example:blur", "--in", f"src={photo}", "--mode", f"src={mode}",
              "--out", f"dst={tmp_path}/blurred.png")
        assert abs(np.asarray(Image.open(tmp_path / "blurred.png"))[..., :3] - want).max() <= 1
