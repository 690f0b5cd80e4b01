"""Damaged examples compile, or get an error at a line."""
from mutants import check


def test_mutants_compile_or_are_refused(tmp_path):
    counts, failures = check(range(600), tmp_path)
    assert failures == []
    assert counts["compiled"] > 20 and counts["refused"] > 20
