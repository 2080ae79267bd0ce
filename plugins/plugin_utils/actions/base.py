"""What every action plugin of the collection shares."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display
from ansible.utils.vars import transform_to_native_types

from ...module_utils.system.changing import HOLDER
from ..core import forms, other_variables, roledata, vault
from ..core.errors import LabError, each
from ..core.fields import Fields
from ..core.holder import ending_with_playbook, this_holder
from ..core.messages import Message, message
from ..core.variables import Variables, overlaid
from ..preflight.tags import Tags
from ..run.options import as_resumed
from .failures import failure_text
from .secrets import EXPRESSION, Secret, secrets_in, shared_folder

# A sample can be silent for an hour: without these a jump host drops the connection, and a dead host hangs the run.
KEEP_ALIVE = "-o ServerAliveInterval=15 -o ServerAliveCountMax=8"


def plain(value: Any) -> Any:
    """What the inventory holds, as data that JSON can hold."""
    return _dates_as_text(transform_to_native_types(value, redact=False))


def _dates_as_text(value: Any) -> Any:
    """YAML reads a bare 2026-03-01 as a date, and users name runs so."""
    if isinstance(value, dict):
        return {_dates_as_text(key): _dates_as_text(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_dates_as_text(item) for item in value]
    return value if value is None or isinstance(value, (str, int, float)) else str(value)


class LabAction(ActionBase):
    """Subclasses write `perform`. A LabError becomes the task's failure, with the host's name in front."""

    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {}
    NAMES_HOST: ClassVar[bool] = True  # False for actions that speak for the whole lab
    SECRET_CARRIERS: ClassVar[tuple[str, ...]] = (*roledata.defaults(), "ansible_host")
    _requires_connection = False  # the connection opens when a module runs

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def options(self) -> dict[str, Any]:
        checked: dict[str, Any] = plain(self.validate_argument_spec(self.OPTIONS)[1])
        return checked

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        self.task_vars = task_vars or {}
        self.host = str(self.task_vars.get("inventory_hostname"))
        self._facts: dict[str, Any] = {}
        self._declared: dict[str, Any] | None = None
        super().run(tmp, self.task_vars)
        self.secrets: list[Secret] = secrets_in(self.SECRET_CARRIERS, self.task_vars, self._templar.template)
        vault.learn((it.text for it in self.secrets), shared_folder())
        options = self.options()
        self._task.environment = [*(self._task.environment or ()), {HOLDER: this_holder()}]
        try:
            result = {"changed": False, **self.perform(options)}
        except LabError as error:
            prefix = f"{self.host}: " if self.NAMES_HOST else ""
            result = {"failed": True, "msg": "\n".join(prefix + problem for problem in error.problems)}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        return _discreet({**result, "ansible_facts": self._facts} if self._facts else result)

    def say(self, text: str, color: str | None = None) -> None:
        """Print for the user, whatever callback plugin is in use."""
        if isinstance(text, Message):
            texts = {name: vault.hidden(it) for name, it in vars(text).items() if isinstance(it, str)}
            text = message(vault.hidden(str(text)), **{**vars(text), **texts})
        Display().display(vault.hidden(text), color=color)

    def check_spelling(self, start: str = "") -> None:
        """Refuse slips in the names of variables, of those that `start` so."""
        names = {name: it for name, it in self.task_vars.items() if name.lower().startswith(start)}
        if slips := other_variables.misspelt(names, listed=self.other_variables):
            raise LabError(*slips)

    def unread_variables(self, start: str = "") -> list[str]:
        names = [name for name in self.task_vars if name.startswith(start)]
        defaults = roledata.defaults()
        typed = [name for name in names if name not in defaults or self.task_vars[name] != defaults[name]]
        return other_variables.unread(typed, self.other_variables)

    @cached_property
    def other_variables(self) -> tuple[str, ...]:
        typed = Fields(self._templated([other_variables.VARIABLE], {}))
        return typed.get(other_variables.VARIABLE, forms.listing(forms.text), ())

    def call(self, module: str, **arguments: Any) -> dict[str, Any]:
        """Run a module on the host. A name without dots is one of this collection's."""
        self._keep_alive()
        name = module if "." in module else f"benchlab.poc.{module}"
        with ending_with_playbook():
            answer = self._execute_module(name, module_args=arguments, task_vars=self.task_vars)
        self._facts.update(answer.get("ansible_facts", {}))  # keeps the discovered Python for later tasks
        if answer.get("failed"):
            raise LabError(failure_text(module, answer, self.task_vars))
        answer.pop("invocation", None)
        result: dict[str, Any] = transform_to_native_types(answer)
        return result

    def send(self, file: Path) -> str:
        """Copy a file into the task's temporary folder on the host, and give its path there."""
        self._keep_alive()
        shell = self._connection._shell
        if not shell.tmpdir:
            self._make_tmp_path()
        target = str(shell.join_path(shell.tmpdir, "payload"))
        self._transfer_file(str(file), target)
        self._fixup_perms2((shell.tmpdir, target), execute=False)
        return target

    def variables(self, variant: Mapping[str, Any] | None = None) -> Variables:
        """This host's role variables. Under a variant, values that refer to a varied one follow it."""
        if self._declared is None:
            self._declared = as_resumed(self._templated(self._own_names, {}))
        values = self._declared
        if variant:
            changed = overlaid({**roledata.defaults(), **values}, variant)
            following = self._templated(self._with_templates, changed)
            values = {**(as_resumed({**values, **following}) if following else values), **changed}
        return Variables(values)

    def tags(self, stages: Sequence[str] | None) -> Tags:
        """`stages` are those of the playbook. None stands for a play of the user's, which alone decides what runs."""
        if stages is None:
            return Tags(())
        only, skipped = (plain(self.task_vars[f"ansible_{name}_tags"]) for name in ("run", "skip"))
        return Tags(stages, only, skipped, plain(self._task.tags))

    def host_variable(self, host: str, name: str) -> Any:
        """An inventory variable of any host, or None."""
        return plain(self.task_vars["hostvars"][host].get(name))

    def group(self, name: str) -> list[str]:
        return [str(host) for host in self.task_vars["groups"].get(name, [])]

    def is_server(self) -> bool:
        """A role used alone, on a host outside the lab's groups, treats it as a server."""
        return self.host in self.group("lab_servers") or self.host not in self.group("lab_clients")

    def _keep_alive(self) -> None:
        """ssh takes the first value of an option, so the user's own stay in force."""
        if self._connection.transport == "ssh":
            given = self._connection.get_option("ssh_extra_args") or ""
            if KEEP_ALIVE not in given:
                self._connection.set_option("ssh_extra_args", f"{given} {KEEP_ALIVE}")

    @cached_property
    def _own_names(self) -> list[str]:
        given = (name for name in roledata.defaults() if name in self.task_vars)
        return [name for name in given if not other_variables.is_listed(name, self.other_variables)]

    @cached_property
    def _with_templates(self) -> list[str]:
        """The variables that may refer to others. A plan may have thousands of variants, each to be checked."""
        return [name for name in self._own_names if EXPRESSION.search(repr(self.task_vars[name]))]

    def _templated(self, names: Iterable[str], overlay: dict[str, Any]) -> dict[str, Any]:
        present = [name for name in names if name in self.task_vars]
        if not present:
            return {}
        available = ChainMap(overlay, self.task_vars, roledata.defaults())
        templar = self._templar.copy_with_new_env(available_variables=available)

        def value(name: str) -> Any:
            try:
                return plain(templar.template(self.task_vars[name]))
            except AnsibleError as error:
                raise LabError(f"{name}: {error.message}") from error

        return dict(zip(present, each(present, value)))


def _discreet(result: dict[str, Any]) -> dict[str, Any]:
    """What is there to be read gets fingerprints. Anything else is for later tasks, so it stays clear and unshown."""
    safe = vault.hidden(result)
    if safe == result or result.get("failed") or "diff" in result:
        return safe
    return {**result, "_ansible_no_log": True}
