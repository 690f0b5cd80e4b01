"""Random programs of several passes give the reference's bits when fused."""
from random_programs import check


def test_fused_programs_agree(tmp_path):
    tally = check(range(120), tmp_path)
    assert (tally.programs, tally.faults) == (120, [])
    assert tally.fused >= 90
