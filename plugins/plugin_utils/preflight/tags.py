"""What --tags and --skip-tags select of a playbook."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.roledata import COLLECTION
from ..core.spelling import advice
from ..lab import ROLE_NAMES

PROVISION, BENCHMARK, REPORT = STAGES = ("provision", "benchmark", "report")
ROLES = tuple(name for name in ROLE_NAMES if name not in STAGES)
ANSIBLES_OWN = frozenset({"all", "always", "never", "tagged", "untagged"})
MOLECULES_OWN = "notest"  # it ends each tag that Molecule skips in every playbook


@dataclass(frozen=True)
class Tags:
    """`stages` are those that the playbook has tags for. `inherited` are those on a user's import of it."""

    stages: Sequence[str]
    only: Collection[str] = ("all",)
    skipped: Collection[str] = ()
    inherited: Collection[str] = ()

    @property
    def offered(self) -> list[str]:
        return [*self.stages, *(ROLES if PROVISION in self.stages else ())]

    def selects(self, *tags: str) -> bool:
        """Whether Ansible would run a task with these tags."""
        own = {*tags, "all", "tagged" if tags else "untagged", *(set(self.inherited) - ANSIBLES_OWN)}
        return not own.isdisjoint(self.only) and own.isdisjoint(self.skipped)

    @property
    def roles(self) -> list[str]:
        """Those to provision. The benchmark's tools come only with the whole stage."""
        roles = ROLE_NAMES if PROVISION in self.stages else ()
        return [name for name in roles if self.selects(PROVISION, *([name] if name in ROLES else []))]

    @property
    def chosen_stages(self) -> list[str]:
        return [it for it in self.stages if (bool(self.roles) if it == PROVISION else self.selects(it))]

    @property
    def anything(self) -> bool:
        return bool(self.chosen_stages) if self.stages else self.selects()

    def idle(self, own_playbook: bool) -> list[str]:
        """A sentence for each tag that does nothing. A user's playbook may have tasks of its own for any tag."""
        known = {*self.offered, *self.inherited, *ANSIBLES_OWN}
        skipped = [it for it in self.skipped if it in (*STAGES, *ROLES) or own_playbook]
        typed = dict.fromkeys([*sorted(self.only), *sorted(it for it in skipped if not it.endswith(MOLECULES_OWN))])
        where = "in this playbook" if own_playbook else "of benchlab.poc here"
        found = [f'The tag "{it}" selects nothing {where}. {self._way_out(it)}' for it in typed if it not in known]
        return found or ([f"Together, the tags select nothing {where}."] if own_playbook and not self.anything else [])

    def _way_out(self, tag: str) -> str:
        return advice(tag, self.offered) if self.offered else "The playbook has no tags, and runs as a whole."


def is_own_playbook(typed: Sequence[str]) -> bool:
    """Whether the command line names one of the collection's playbooks, and no other."""
    if len(typed) != 1:
        return False
    path = Path(typed[0]).resolve()
    return (
        typed[0].startswith("benchlab.poc.")
        or path.parent == COLLECTION / "playbooks"
        or path == COLLECTION / "site.yml"
    )
