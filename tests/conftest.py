import os

import pytest
from hypothesis import HealthCheck, settings

from fake_coding import Claude
from fake_host import JsonlHost, SqliteHost
from support import SHARED, Box

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

HOST_VARIABLES = ("OPENCLAW_", "CLAUDE", "CODEX_", "COPILOT_", "OPENCODE", "XDG_")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)  # in this repository, a command would be in its project
    # Tests that run in this process must not reach the developer's own hosts or server.
    for name in list(os.environ):
        if name.startswith((*HOST_VARIABLES, "EMBEDDING_", "MEM_BRIDGE_")):
            monkeypatch.delenv(name)


@pytest.fixture
def box(tmp_path):
    return Box(tmp_path)


@pytest.fixture(params=[JsonlHost, SqliteHost])
def host(request, box):
    return request.param(box)


@pytest.fixture
def claude(box):
    agent = Claude(box)
    agent.connect()
    return agent


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return SHARED
