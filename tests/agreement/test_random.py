"""Random kernels give the same on the device, in the reference, and by stock MLIR on the CPU."""
from cases import Comparer
from chains import generate_chains
from generator import generate
from random_kernels import Plan, check
from reducer import reduce


def test_random_kernels_agree(tmp_path):
    assert check(Plan(range(200), choices=2, cpu=True, folder=tmp_path)) == (200, [])


def test_chains_agree(tmp_path):
    assert check(Plan(range(25), choices=2, cpu=True, folder=tmp_path, generate=generate_chains)) == (25, [])


def test_the_reducer_keeps_only_what_fails():
    source = next(source for seed in range(50) if "scf.while" in (source := generate(seed).source()))
    with Comparer() as comparer:
        reduced = reduce(source, lambda text: "scf.while" in text and not comparer.compile(text).error, 600)
    assert "scf.while" in reduced and len(reduced.splitlines()) < 25 < len(source.splitlines())
