"""Runs playbooks on a test lab, always through the guard."""

from __future__ import annotations

import importlib.util
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from . import guard
from .lab import Lab
from .system import ROOT, LabError, children

PROGRAMS = Path(sys.executable).parent
Variables = Mapping[str, Any]


def environment(*, mitogen: bool = False) -> dict[str, str]:
    """The caller's environment without its Ansible settings, which could redirect a connection."""
    settings = {name: value for name, value in os.environ.items() if not name.startswith("ANSIBLE_")}
    settings.update(ANSIBLE_CONFIG=str(ROOT / "ansible.cfg"), LC_ALL="C.UTF-8", PYTHONUNBUFFERED="1")
    if mitogen:
        package = importlib.util.find_spec("ansible_mitogen")
        if not package or not package.origin:
            raise LabError("Mitogen is not installed. Run `make setup`.")
        settings["ANSIBLE_STRATEGY_PLUGINS"] = str(Path(package.origin).parent / "plugins/strategy")
        settings["ANSIBLE_STRATEGY"] = "mitogen_linear"
    return settings


def resolve_inventory(*sources: Path, playbook_dir: Path = ROOT) -> dict[str, dict[str, Any]]:
    """Every host with its variables, as Ansible merges them."""
    command = [str(PROGRAMS / "ansible-inventory"), "--list", f"--playbook-dir={playbook_dir}"]
    command += [f"--inventory={source}" for source in sources]
    listing = subprocess.run(command, env=environment(), input="", capture_output=True, text=True, check=False)
    if listing.returncode:
        raise LabError(f"Ansible cannot read the inventory:\n{listing.stderr}")
    return guard.effective_hosts(listing.stdout)


def check_inventory(lab: Lab, *sources: Path, playbook: str = "", extra_vars: Variables | None = None) -> None:
    """Hold the inventory, as Ansible resolves it for this playbook, against what the lab created."""
    lab.require_up()
    created = {host: lab.connection(host) for host in lab.hosts}
    # Ansible also reads the variables that lie beside a playbook.
    folders = {ROOT / "playbooks", Path(playbook).resolve().parent}
    beside = [folder for folder in folders if (folder / "group_vars").exists() or (folder / "host_vars").exists()]
    for folder in beside or [ROOT]:
        hosts = resolve_inventory(*sources, playbook_dir=folder)
        guard.check({host: {**variables, **(extra_vars or {})} for host, variables in hosts.items()}, created)


def playbook_command(playbook: str | Path, inventory: Path) -> list[str]:
    """A bare name is one of the collection's playbooks; anything else is a path."""
    target = f"benchlab.poc.{playbook}" if re.fullmatch(r"\w+", str(playbook)) else str(Path(playbook).resolve())
    return [str(PROGRAMS / "ansible-playbook"), target, "-i", str(inventory)]


def parse_recap(output: str) -> dict[str, dict[str, int]]:
    _, found, recap = output.rpartition("PLAY RECAP")
    lines = re.findall(r"^(\S+)\s+: (ok=.*)$", recap if found else "", re.MULTILINE)
    return {host: {name: int(count) for name, count in re.findall(r"(\w+)=(\d+)", counts)} for host, counts in lines}


@dataclass(frozen=True)
class Result:
    rc: int
    output: str = field(repr=False)
    recap: dict[str, dict[str, int]]
    cwd: Path

    @property
    def changed(self) -> int:
        """Changed tasks on all hosts. A run that never reached its recap has no count, rather than 0."""
        if not self.recap:
            raise LabError(f"The playbook printed no recap:\n{self.output}")
        return sum(counts["changed"] for counts in self.recap.values())


@dataclass(frozen=True)
class Running:
    process: subprocess.Popen[bytes]
    log: Path
    cwd: Path

    @property
    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def send(self, request: signal.Signals) -> None:
        """Signal the playbook's process group, as a terminal does on Ctrl-C. Its workers have groups of their own."""
        if self.process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, request)

    def kill(self) -> None:
        """End the playbook and its workers. Under Mitogen, a worker that is left behind waits forever."""
        if self.process.poll() is None:
            self.send(signal.SIGSTOP)
            for worker in children(self.process.pid):
                with suppress(ProcessLookupError):
                    os.kill(worker, signal.SIGKILL)
            self.send(signal.SIGKILL)

    def wait(self, timeout: float = 1800) -> Result:
        try:
            rc = self.process.wait(timeout)
        except subprocess.TimeoutExpired:
            raise LabError(f"The playbook did not end within {timeout:.0f} s:\n{self.output}") from None
        finally:
            self.kill()
        return Result(rc, self.output, parse_recap(self.output), self.cwd)


@dataclass(frozen=True)
class Player:
    """Call it to run a playbook in `cwd` with an inventory of the lab's hosts and the given variables."""

    lab: Lab
    cwd: Path
    mitogen: bool = False
    collections: Path | None = None  # a folder that is searched before the checkout
    callback: str = "ansible.builtin.default"  # which prints every message in full

    def start(
        self,
        name: str | Path,
        variables: Variables | None = None,
        check: bool = False,
        *,
        host_vars: Mapping[str, Variables] | None = None,
        extra_vars: Variables | None = None,
        args: Sequence[str] = (),
        clients: bool = True,
        demo: bool = False,
        mitogen: bool | None = None,
    ) -> Running:
        """Start without waiting.

        `check` means --check --diff. `clients=False` leaves lab_clients out. `demo=True` adds the variables of the
        lab's own inventory folder, which win over `variables`.
        """
        content = self.lab.inventory()
        content["all"]["vars"].update(variables or {})
        for group in content["all"]["children"].values():
            for host, own in group["hosts"].items():
                own.update((host_vars or {}).get(host, {}))
        if not clients:
            del content["all"]["children"]["lab_clients"]

        scratch = Path(tempfile.mkdtemp(prefix="play-", dir=self.lab.folder))
        inventory, log = scratch / "inventory.yml", scratch / "output.log"
        for source in self.lab.inventory_folder.glob("*_vars") if demo else []:
            (scratch / source.name).symlink_to(source)
        inventory.write_text(yaml.safe_dump(json.loads(json.dumps(content, default=str)), sort_keys=False))
        command = [*playbook_command(name, inventory), *(["--check", "--diff"] if check else []), *args]
        if extra_vars:
            command += ["--extra-vars", json.dumps(extra_vars, default=str)]
        check_inventory(self.lab, inventory, playbook=command[1], extra_vars=extra_vars)

        settings = environment(mitogen=self.mitogen if mitogen is None else mitogen)
        settings.update(ANSIBLE_NOCOLOR="1", ANSIBLE_STDOUT_CALLBACK=self.callback)
        if self.collections:
            settings["ANSIBLE_COLLECTIONS_PATH"] = f"{self.collections}:{ROOT}/.venv/collections"
        with log.open("w") as output:
            process = subprocess.Popen(
                command, cwd=self.cwd, env=settings, stdin=subprocess.DEVNULL,
                stdout=output, stderr=output, start_new_session=True,
            )  # fmt: skip
        return Running(process, log, self.cwd)

    def __call__(
        self,
        name: str | Path,
        variables: Variables | None = None,
        check: bool = False,
        *,
        timeout: float = 1800,
        **options: Any,
    ) -> Result:
        """Run to the end. Takes the options of `start`."""
        return self.start(name, variables, check, **options).wait(timeout)
