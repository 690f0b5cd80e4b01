"""A short form of round_trip.py."""
import pytest

import round_trip
from harness import shared

pytestmark = pytest.mark.parametrize("language", round_trip.ROUTES)


def check(language, results, share):
    """At least `share` of the results must be agreements, so that refusals cannot hide the rest."""
    counts = round_trip.tally(language, results)
    assert counts.faults == []
    tried = counts.agree + counts.unread + counts.refused.total()
    assert counts.agree >= max(1, share * tried), str(counts)


def test_shared_cases(language):
    shared("cases/run")
    check(language, round_trip.shared_cases(["--target desktop"]), 0.95)


def test_examples(language):
    check(language, round_trip.examples(["--target desktop"]), 1)


def test_images(language):
    cases = {case.kind + case.mode: case for case in round_trip.image_matrix.covering_cases()}
    check(language, round_trip.images(list(cases.values())), 1 if language != "hlsl" else 0.7)


def test_random_kernels(language):
    check(language, round_trip.random_kernels(range(30)), 1 if language != "hlsl" else 0.25)


def test_the_exact_layout(language):
    check(language, round_trip.random_kernels(range(1, 25, 3), "exact"), 1 if language != "hlsl" else 0.25)
