"""The workloads in PyTorch, under torch.compile with TF32 off."""
from __future__ import annotations

import functools
import warnings
from typing import Any, Callable

import torch
import torch._inductor.config
from torch import Tensor

import stencils
from workloads import Array, Workload

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False
warnings.filterwarnings("ignore", "TensorFloat32")
torch.backends.cudnn.benchmark = True
# Launch sizes that were picked on a busy device must not be kept.
torch._inductor.config.autotune_local_cache = False


# These two clamp an image of [y, x] or [y, x, lane] at its edges. Each effect takes the faster for it.
def padded(image: Tensor, reach_y: int, reach_x: int) -> stencils.Taps:
    height, width = image.shape[:2]
    if reach_y or reach_x:
        padding = (0, 0) * (image.dim() - 2) + (reach_x, reach_x, reach_y, reach_y)
        image = torch.nn.functional.pad(image[None, None], padding, mode="replicate")[0, 0]
    return lambda dy, dx: image[reach_y + dy:reach_y + dy + height, reach_x + dx:reach_x + dx + width]


def indexed(image: Tensor, *reach: int) -> stencils.Taps:
    def moved(axis: int, offset: int) -> Tensor:
        return (torch.arange(image.shape[axis], device=image.device) + offset).clamp(0, image.shape[axis] - 1)

    def at(dy: int, dx: int) -> Tensor:
        rows = image[moved(0, dy)] if dy else image
        return rows[:, moved(1, dx)] if dx else rows
    return at


def run_passes(effect: stencils.Effect, taps_of: Callable[..., stencils.Taps], src: Tensor) -> Tensor:
    images = {"src": src}
    for each in effect.passes:
        values = each.function(*[taps_of(images[name], *each.reach) for name in each.inputs])
        images.update(zip(each.outputs, values))
    return images["dst"]


def glow(src: Tensor) -> Tensor:
    def blur(image: Tensor, dy: int, dx: int) -> Tensor:
        at = padded(image.float(), 2 * dy, 2 * dx)
        weights = [0.0625, 0.25, 0.375, 0.25, 0.0625]
        return stencils.total([at((i - 2) * dy, (i - 2) * dx) * w for i, w in enumerate(weights)]).half()

    bright = (src.float() - 0.5).clamp(min=0).half().float()
    small = ((bright[::2, ::2] + bright[::2, 1::2] + (bright[1::2, ::2] + bright[1::2, 1::2])) * 0.25).half()
    soft = blur(blur(small, 0, 1), 1, 0)
    return (src.float() + soft.repeat_interleave(2, 0).repeat_interleave(2, 1).float()).half()


def ink(src: Tensor) -> Tensor:
    def codes(values: Tensor) -> Tensor:
        return (values * 255).round().to(torch.uint8)

    def around(image: Tensor) -> list[Tensor]:
        at = padded(image / 255, 1, 1)
        return [at(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]

    color = src / 255
    grey = around(codes(color[..., 0] * 0.2126 + color[..., 1] * 0.7152 + color[..., 2] * 0.0722))
    low = high = grey[0]
    for value in grey[1:]:
        low, high = torch.minimum(low, value), torch.maximum(high, value)
    lines = codes(stencils.total(around(codes(high - low))) / 9) / 255
    return codes(color * torch.where(torch.arange(4, device=src.device) < 3, 1 - lines[..., None], 1))


def conv_layer(src: Tensor, weights: Tensor) -> Tensor:
    return torch.conv2d(src.permute(0, 3, 1, 2), weights.permute(3, 2, 0, 1)).permute(0, 2, 3, 1)


FUNCTIONS: dict[str, Callable[..., Tensor]] = {
    **{name: functools.partial(run_passes, effect, indexed if name == "diffusion" else padded)
       for name, effect in stencils.EFFECTS.items()},
    "glow": glow, "ink": ink,
    "sum": lambda src: src.sum(), "row-sums": lambda src: src.sum(1), "column-sums": lambda src: src.sum(0),
    "histogram": lambda src: torch.histc(src, 256, 0, 1),
    "matmul": lambda src, weights: src @ weights, "conv-layer": conv_layer,
}


class Peer:
    """A workload, compiled and with its inputs on the device."""

    def __init__(self, workload: Workload, inputs: dict[str, Array]) -> None:
        self.inputs = [torch.from_numpy(values).to(DEVICE) for values in inputs.values()]
        self.function: Any = torch.compile(FUNCTIONS[workload.program], dynamic=False, fullgraph=True)
        self.output: Array = self.function(*self.inputs).cpu().numpy()

    def time(self, count: int = 12) -> list[float]:
        """Milliseconds on the device, after as many runs that warm it up. Nothing without a GPU."""
        if DEVICE != "cuda":
            return []
        marks = [torch.cuda.Event(enable_timing=True) for _ in range(2 * count + 1)]
        # While the device waits, all the launches queue up, so that Python's time is in none of the gaps.
        torch.cuda._sleep(30_000_000)
        for mark in marks:
            self.function(*self.inputs)
            mark.record()
        torch.cuda.synchronize()
        return [start.elapsed_time(end) for start, end in zip(marks[count:], marks[count + 1:])]
