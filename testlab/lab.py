"""What Docker labs and the guest share: recorded state, pinned SSH access and the inventory."""

from __future__ import annotations

import json
import platform
import secrets
import shlex
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from . import go_tpc, mysql, vegeta
from .system import LabError, cache_dir, file_sha256, require, run, succeeds, wait_until

STATE_FORMAT = 1
TOOL_ARCHIVES = {"go-tpc": go_tpc.archive, "vegeta": vegeta.archive}
GROUPS = ("lab_servers", "lab_clients")


class Lab(ABC):
    """A set of test hosts. `folder` holds its keys and `state.json`, the record of what was created."""

    inventory_folder: Path
    start_hint: str
    boot_seconds: float

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.ssh_config = folder / "ssh_config"

    @abstractmethod
    def is_up(self) -> bool: ...

    @abstractmethod
    def down(self) -> None: ...

    @property
    def state(self) -> dict[str, Any]:
        """Empty until the lab has been created."""
        path = self.folder / "state.json"
        if not path.exists():
            return {}
        state: dict[str, Any] = json.loads(path.read_text())
        if state.get("format") != STATE_FORMAT:
            raise LabError(f"{path} has format {state.get('format')}; this checkout reads {STATE_FORMAT}.")
        return state

    def record(self, **fields: Any) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.folder / "state.partial"
        draft.write_text(json.dumps({**self.state, **fields, "format": STATE_FORMAT}, indent=2))
        draft.replace(self.folder / "state.json")

    @property
    def hosts(self) -> dict[str, dict[str, str]]:
        """Each host's `group` and `address`, by name."""
        return dict(self.state.get("hosts", {}))

    def require_up(self) -> None:
        if not self.is_up():
            raise LabError(
                f"The test lab is not up. Start it with `{self.start_hint}`. "
                "For real servers, copy an example from inventories/ and pass that to -i."
            )

    def make_keys(self, kept_in: Path | None = None) -> dict[str, bytes]:
        """Create this lab's key pairs unless they exist, and return the files that its hosts need."""
        require({"ssh-keygen": "openssh-client"})
        self.folder.mkdir(parents=True, exist_ok=True)
        for name in ("client_key", "host_key"):
            key = (kept_in or self.folder) / name
            if not key.exists():
                run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "testlab", "-f", key)
            if kept_in:
                shutil.copy(key, self.folder)
                shutil.copy(key.with_suffix(".pub"), self.folder)
        return {
            "etc/ssh/lab_host_key": (self.folder / "host_key").read_bytes(),
            "etc/ssh/lab_authorized_keys": (self.folder / "client_key.pub").read_bytes(),
        }

    def admit(self, hosts: dict[str, dict[str, str]], proxy: str = "none") -> None:
        """Record the hosts, and write an SSH configuration that accepts this lab's host key and no other."""
        (self.folder / "known_hosts").write_text(f"testlab {(self.folder / 'host_key.pub').read_text()}")
        sockets = self.state.get("sockets") or secrets.token_hex(4)
        addresses = "".join(f"Host {name}\n  HostName {host['address']}\n" for name, host in hosts.items())
        self.ssh_config.write_text(f"""{addresses}Host *
  User root
  IdentityFile "{self.folder}/client_key"
  IdentitiesOnly yes
  HostKeyAlias testlab
  UserKnownHostsFile "{self.folder}/known_hosts"
  GlobalKnownHostsFile /dev/null
  StrictHostKeyChecking yes
  UpdateHostKeys no
  BatchMode yes
  KexAlgorithms curve25519-sha256
  ServerAliveInterval 10
  ServerAliveCountMax 12
  ProxyCommand {proxy}
""")
        self.record(hosts=hosts, sockets=sockets)

    def _sharing(self) -> list[str]:
        path = cache_dir("ssh") / f"{self.state['sockets']}-%r@%h"
        return ["-o", "ControlMaster=auto", "-o", "ControlPersist=120", "-o", f"ControlPath={path}"]

    def disconnect(self) -> None:
        """Close the shared SSH connections, which would otherwise outlive their hosts."""
        if prefix := self.state.get("sockets"):
            for socket in cache_dir("ssh").glob(f"{prefix}-*"):
                succeeds("ssh", "-F", "/dev/null", "-S", socket, "-O", "exit", "testlab")
                socket.unlink(missing_ok=True)

    def ssh_command(self, host: str = "sut1", *, shared: bool = True) -> list[str]:
        if host not in self.hosts:
            raise LabError(f"This lab has no host {host}. It has: {', '.join(self.hosts) or 'none'}.")
        options = self._sharing() if shared else ["-o", "ConnectTimeout=20"]
        return ["ssh", "-F", str(self.ssh_config), *options, host]

    def run(
        self, command: str, host: str = "sut1", *, check: bool = True, stdin: str = "", timeout: float = 600
    ) -> subprocess.CompletedProcess[str]:
        """Run a shell command on a host, as root."""
        words = [*self.ssh_command(host), command]
        done = subprocess.run(words, input=stdin, capture_output=True, text=True, timeout=timeout, check=False)
        if check and done.returncode:
            raise LabError(f"{host}: `{command}` exited with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done

    def answers(self, host: str = "sut1") -> bool:
        """Whether the host takes a new SSH connection and has finished booting."""
        booted = "timeout 60 systemctl is-system-running --wait | grep -Eq 'running|degraded'"
        return succeeds(*self.ssh_command(host, shared=False), booted)

    def wait_for_ssh(self, timeout: float | None = None) -> None:
        seconds = timeout or self.boot_seconds
        for host in self.hosts:
            if not wait_until(partial(self.answers, host), seconds, pause=0.5):
                raise LabError(f"{host} did not answer over SSH within {seconds:.0f} s.")

    def connection(self, host: str) -> dict[str, Any]:
        return {
            "ansible_connection": "ssh",
            "ansible_host": self.hosts[host]["address"],
            "ansible_user": "root",
            "ansible_ssh_args": shlex.join(self._sharing()),
            "ansible_ssh_common_args": shlex.join(["-F", str(self.ssh_config)]),
            "ansible_ssh_host_key_checking": True,
            "ansible_ssh_timeout": 60,
            "ansible_pipelining": True,
            "ansible_python_interpreter": "/usr/bin/python3",
        }

    def offer_mysql(self, series: Sequence[str]) -> None:
        """Add archives of these MySQL series to the lab's inventory."""
        self.record(mysql={**self.state.get("mysql", {}), **{each: mysql.describe(each) for each in series}})

    def offer_tools(self) -> None:
        """Add archives of the tools that Debian does not package to the lab's inventory."""
        paths = {name: archive() for name, archive in TOOL_ARCHIVES.items()}
        self.record(
            tools={
                name: {platform.machine(): {"path": str(it), "sha256": file_sha256(it)}} for name, it in paths.items()
            }
        )

    def inventory(self) -> dict[str, Any]:
        """Connection data and the archives, in the shape of a YAML inventory."""
        groups = {
            group: {
                "hosts": {name: self.connection(name) for name, host in self.hosts.items() if host["group"] == group}
            }
            for group in GROUPS
        }
        variables = {"mysql_source": "archive", "mysql_archives": self.state.get("mysql", {})}
        variables["benchmark_archives"] = self.state.get("tools", {})
        return {"all": {"vars": variables, "children": groups}}

    def script_inventory(self) -> dict[str, Any]:
        """The same, as an inventory script prints it."""
        everything = self.inventory()["all"]
        return {
            "all": {"vars": everything["vars"]},
            **{group: {"hosts": list(members["hosts"])} for group, members in everything["children"].items()},
            "_meta": {"hostvars": {name: self.connection(name) for name in self.hosts}},
        }
