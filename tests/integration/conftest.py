import os
import subprocess
import sys
from pathlib import Path

import pytest

COLLECTIONS = Path(__file__).parents[2] / ".venv" / "collections"


@pytest.fixture
def play(tmp_path):
    """Runs one of the collection's playbooks from an empty folder, and gives its exit code and output."""

    def run(playbook, *arguments):
        command = [Path(sys.executable).with_name("ansible-playbook"), f"benchlab.poc.{playbook}", *arguments]
        environment = {**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(COLLECTIONS)}
        done = subprocess.run(command, cwd=tmp_path, env=environment, input="", capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    return run
