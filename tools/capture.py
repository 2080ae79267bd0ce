"""Capture the unit tests' observations of nginx and MySQL from a Docker test host: `make fixtures`."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

import yaml

from testlab.docker import DockerLab
from testlab.play import Player
from testlab.system import ROOT, LabError

FOLDER = ROOT / "tests/fixtures/services"
VARIABLES = {
    "storage_pools": [{"name": "data", "layout": "directory", "mount": "/data"}],
    "nginx_profile": "tuned",
    "nginx_backlog": 65535,
    "mysql_profile": "tuned",
    "mysql_buffer_pool": "256M",
    "mysql_redo_capacity": "64M",
}


def inspect_into(name: str, variables: dict[str, Any]) -> list[dict[str, Any]]:
    """The tasks that write the host as the planners get it, with the variables that it was read under."""
    content = {"variables": variables, "host": "{{ planned.host }}"}
    return [
        {"benchlab.poc.plan": {"intent": "inspect"}, "register": "planned"},
        {
            "ansible.builtin.copy": {
                "content": "{{ captured | to_nice_json(indent=1) }}\n",
                "dest": str(FOLDER / f"docker-{name}.json"),
            },
            "vars": {"captured": content},
            "delegate_to": "localhost",
        },
    ]


def main() -> None:
    lab = DockerLab("capture").up()
    try:
        builds = lab.inventory()["all"]["vars"]["mysql_archives"]["8.0"]
        archives = {"8.0": {arch: {**it, "path": "/absent/mysql.tar.gz"} for arch, it in builds.items()}}
        stored = {**VARIABLES, "mysql_source": "archive", "mysql_archives": archives}
        provision = {"ansible.builtin.import_role": {"name": "benchlab.poc.lab"}}
        tasks = [*inspect_into("fresh", stored), provision, *inspect_into("converged", stored)]
        with tempfile.TemporaryDirectory() as scratch:
            playbook = Path(scratch, "capture.yml")
            playbook.write_text(yaml.safe_dump([{"hosts": "sut1", "gather_facts": False, "tasks": tasks}]))
            done = Player(lab, Path(scratch))(playbook, VARIABLES)
        if done.rc:
            raise LabError(done.output)
    finally:
        lab.down()


if __name__ == "__main__":
    main()
