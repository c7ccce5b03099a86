import os
import shutil
import subprocess

import pytest

from fake_coding import Claude, Codex, coding_box


@pytest.fixture(params=[Claude, Codex])
def agent(request, box):
    agent = request.param(box)
    agent.connect()
    return agent


@pytest.fixture
def bare(tmp_path):
    return coding_box(tmp_path)


@pytest.fixture
def git(tmp_path):
    """Run git in a folder of the scratch home."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    env = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}

    def run(folder, *args):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        settings = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
        command = ["git", *settings, "-c", "protocol.file.allow=always", *map(str, args)]
        subprocess.run(command, cwd=tmp_path / folder, env=env, capture_output=True, check=True)

    return run


@pytest.fixture
def repository(tmp_path, git):
    """Make a repository with a first commit of its own."""

    def make(folder):
        git(folder, "init", "-b", "main")
        git(folder, "commit", "--allow-empty", "-m", folder)
        return tmp_path / folder

    return make
