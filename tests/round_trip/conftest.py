import pytest

import harness
from harness import kernel
from round_trip import LANGUAGES, THROUGH


@pytest.fixture(params=LANGUAGES)
def run(request, tmp_path, monkeypatch):
    """Runs a kernel's emitted text."""
    monkeypatch.setenv("TEXEL_THROUGH", request.param)
    monkeypatch.setattr(harness, "TEXEL", THROUGH)
    return lambda text, inputs, *flags: harness.run(tmp_path, kernel(tmp_path, text), inputs, *flags)
