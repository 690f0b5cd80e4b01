"""Random programs on vectors of any shape give what numpy does, on the device and in the reference."""
import re

import pytest

from vector_programs import Program, faults

SEEDS = range(40)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program_agrees(tmp_path, seed):
    assert faults(seed, tmp_path) == []


def test_the_programs_use_the_whole_dialect():
    used = {name for seed in SEEDS for name in re.findall(r"vector\.(\w+) ", Program(seed).source)}
    assert used >= set("""bitcast broadcast compressstore contract create_mask deinterleave expandload extract
        extract_strided_slice gather insert insert_strided_slice interleave load mask maskedload maskedstore
        multi_reduction outerproduct reduction scan scatter shape_cast shuffle store transfer_read
        transfer_write transpose""".split())
