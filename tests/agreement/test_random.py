"""Random kernels give the same on the device, in the reference, and by stock MLIR on the CPU."""
from chains import generate_chains
from generator import generate
from random_kernels import Plan, check
from reducer import reduce


def test_random_kernels_agree(tmp_path):
    assert check(Plan(range(200), choices=2, cpu=True, folder=tmp_path)) == (200, [])


def test_chains_agree(tmp_path):
    assert check(Plan(range(25), choices=2, cpu=True, folder=tmp_path, generate=generate_chains)) == (25, [])


def test_the_reducer_keeps_only_what_fails():
    source = generate(0).source()
    last_store = next(line for line in reversed(source.splitlines()) if "memref.store" in line)
    culprit = last_store[last_store.index(" : "):]
    reduced = reduce(source, lambda text: "memref.store" in text and culprit in text, float("inf"))
    assert reduced.count("memref.store") == 1 and len(reduced.splitlines()) < 12 < len(source.splitlines())
