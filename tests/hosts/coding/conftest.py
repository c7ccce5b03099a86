import pytest

from fake_coding import Claude, Codex, coding_box


@pytest.fixture
def box(tmp_path):
    return coding_box(tmp_path)


@pytest.fixture(params=[Claude, Codex])
def agent(request, box):
    return request.param(box)
