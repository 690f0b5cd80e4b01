import pytest

from harness import kernel
from window import Screen, Studio

# Line 9 holds the colour.
FLAT = """\
!In  = memref<?x?xvector<4xf32>, #texel.image<edge = clamp>>
!Out = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>

func.func @flat(%src: !In, %dst: !Out, %gain: f32 {texel.default = 1.0 : f32, texel.range = [0.0, 1.0]}) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %in = memref.load %src[%y, %x] : !In
  %g = vector.broadcast %gain : f32 to vector<4xf32>
  %c = arith.constant dense<[1.0, 0.2, 0.0, 1.0]> : vector<4xf32>
  %lit = arith.mulf %c, %g : vector<4xf32>
  %out = vector.shuffle %lit, %in [0, 1, 2, 7] : vector<4xf32>, vector<4xf32>
  memref.store %out, %dst[%y, %x] : !Out
  return
}
"""


@pytest.fixture(scope="session")
def screen():
    server = Screen()
    yield server
    server.close()


@pytest.fixture
def start(screen, tmp_path):
    """Starts a studio, and waits for its first frame."""
    studios = []

    def start_studio(*arguments, on=screen, **options):
        studios.append(Studio(on, tmp_path, *arguments, **options))
        studios[-1].wait(lambda state: state["framesDrawn"] > 0)
        return studios[-1]

    yield start_studio
    for studio in studios:
        studio.close()


@pytest.fixture
def flat_file(tmp_path):
    """A kernel that gives orange, (255, 51, 0), times its parameter."""
    return kernel(tmp_path, FLAT, "flat.mlir")


@pytest.fixture
def flat(start, flat_file):
    studio = start(flat_file, "--in", "src=pattern:checker", "--size", "src=64x64")
    studio.settle(lambda state: state["runs"] > 0)
    return studio
