"""Set a role's tunables. A change that could cut the connection is kept only once a fresh one has proved it."""

from __future__ import annotations

import base64
import secrets
import time
from typing import Any, ClassVar

from ansible.errors import AnsibleConnectionFailure

from ..plugin_utils.actions.base import LabAction
from ..plugin_utils.core.errors import LabError
from ..plugin_utils.tunables.files import program

PAYLOAD_BYTES = 256 * 1024  # random, so that SSH cannot compress it into small packets
RETURN_PATIENCE = 180  # seconds for the host to come back after it has rolled back


class ActionModule(LabAction):
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {
        "role": {"type": "str", "choices": ("kernel", "network"), "required": True},
        "values": {"type": "list", "elements": "dict", "default": []},
        "files": {"type": "dict", "default": {}},
        "rollback": {"type": "float", "default": 0},
    }
    _supports_check_mode = False

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        job = {**options, "program": base64.b64encode(program()).decode()}
        if options["rollback"]:
            self.guard(job)
        else:
            self.call("tune", **job)
        return {"changed": True}

    def guard(self, job: dict[str, Any]) -> None:
        change = {"role": job["role"], "change": secrets.token_hex(6)}
        status = self.ask(**{**job, **change}, step="start").get("status")
        deadline = time.monotonic() + job["rollback"] + RETURN_PATIENCE
        while not status or status["state"] not in ("kept", "failed"):
            if time.monotonic() > deadline:
                raise LabError(
                    "The host has not answered since its network settings were changed, though it should have rolled "
                    "them back by now. Nothing was persisted, so a power cycle brings back the earlier ones."
                )
            # Only a connection that was opened after the change proves anything.
            in_force = status is not None and status["state"] == "waiting"
            answer = self.echo(change)
            status = answer.get("status", status)
            if in_force and answer and answer["status"]["state"] == "waiting":
                status = self.ask(**change, step="keep").get("status", status)
        if status["state"] == "failed":
            raise LabError(status["message"])

    def echo(self, change: dict[str, str]) -> dict[str, Any]:
        """Send the payload there and back over a new connection. The answer is empty unless it came back whole."""
        payload = base64.b64encode(secrets.token_bytes(PAYLOAD_BYTES)).decode()
        self._connection.reset()
        answer = self.ask(**change, step="echo", payload=payload)
        return answer if answer.get("payload") == payload else {}

    def ask(self, **arguments: Any) -> dict[str, Any]:
        """The module's answer; empty if the host cannot be reached."""
        try:
            return self.call("tune", **arguments)
        except AnsibleConnectionFailure:
            time.sleep(1)
            return {}
