"""The body of every measuring module. A suite with hooks has a module of its own, which passes them in."""

from __future__ import annotations

import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..instruments.clock import SteadyClock
from ..instruments.idle import record_idle
from ..observation import observe
from ..system import lease
from ..system.errors import SampleError, StateError
from ..system.files import usual_umask
from ..system.probe import Probe
from ..system.tether import interruptible
from . import load, recorder
from .dispatch import Hook, Hooks
from .model import Answer, Reply
from .secret_transport import conceal, reveal
from .server import stop_server

OPTIONS = {
    "part": {"type": "str", "choices": ["hook", "load", "arm", "collect"], "required": True},
    "job": {"type": "dict", "required": True},
    "hold": {"type": "dict", "required": True},
    "observe": {"type": "dict"},
    "seal_key": {"type": "str", "no_log": True},
    "sealed": {"type": "dict", "default": {}},
}


def measure(module: AnsibleModule, hooks: Iterable[Hook] = ()) -> None:
    entered, options = time.monotonic(), module.params
    try:
        lease.hold(Probe(), **options["hold"])
        clock = SteadyClock.of_run(options["hold"]["holder"])
        try:
            with usual_umask():
                answer = _perform(options, Hooks([stop_server, record_idle, *hooks]), clock)
        except (SampleError, OSError) as error:
            answer = {"error": str(error)}
        observed = Reply(observed=observe(Probe(), options["observe"])) if options["observe"] else Reply()
    except (StateError, OSError) as error:
        module.exit_json(changed=False, **Reply(refused=str(error)))
    module.exit_json(changed=True, **observed, **Reply(answer=answer, entered=entered + clock.offset, time=clock.now()))


def _perform(options: dict[str, Any], hooks: Hooks, clock: SteadyClock) -> Answer:
    part, job, key = options["part"], options["job"], options["seal_key"]
    if part == "hook":
        with interruptible():
            return {"hook": hooks.call(job)}
    if part == "collect":
        return recorder.collect(job, hooks)
    secrets = {name: Path(path).read_text(encoding="utf-8") for name, path in job["secrets"].items()}
    revealed = {name: reveal(it, key, name) for name, it in options["sealed"].items()}
    if part == "arm":
        sealed = {name: conceal(text, key, name) for name, text in secrets.items()}
        return {"sealed": sealed, "start_at": recorder.arm(job, hooks, revealed, clock)}
    with interruptible():
        return load.run(job, hooks, {**secrets, **revealed}, clock)
