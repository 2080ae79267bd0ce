"""The part of the nginx role's plan that a user's site adds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...module_utils.nginx.model import NginxSection, NginxWork, UserSiteState
from ..core import forms
from ..core.plan import Lab, Plan, Setting
from ..core.user_files import UserFile, checksum
from ..core.variables import Variables
from . import config, documents
from .documents import Documents
from .site_file import VARIABLE
from .user_site import SiteOptions, UserSite, adapted

BACKENDS = "nginx_site_backends"
_address = forms.matching(r"unix:/[^\s:]+|[\w.:\[\]${}-]+", "an address such as 10.0.0.7:8080")


def _backends(value: Any) -> dict[str, str]:
    """The form: what stands for each of the site's backends, or a list of those that stay."""
    if isinstance(value, Mapping) or str(value).lstrip().startswith("{"):
        return {_address(name): _address(it) for name, it in forms.mapping(value).items()}
    return {it: it for it in forms.listing(_address)(value)}


@dataclass(frozen=True)
class DeclaredSite:
    options: SiteOptions  # as far as they are known without a host
    documents: dict[str, str]

    @classmethod
    def read(cls, variables: Variables, directives: dict[str, list[str]], lab: Lab) -> DeclaredSite | None:
        if VARIABLE not in variables:
            for name in (documents.VARIABLE, BACKENDS):
                if name in variables and not lab.under_variant:
                    raise variables.error(name, f"this is for a site of your own. Set {VARIABLE} too.")
            return None
        options = SiteOptions(
            file=variables.need(VARIABLE, forms.text),
            home="",
            endpoints={},
            backends=variables.get(BACKENDS, _backends, dict[str, str]()),
            declared=[name for name in config.OWN_VARIABLES.values() if name in variables],
            directives=directives,
        )
        adapted(options)  # what is wrong with the file shows before any host is contacted
        return cls(options, variables.get(documents.VARIABLE, documents.declared, dict[str, str]()))

    def on(self, home: str, endpoints: dict[str, str]) -> PlannedSite:
        options: SiteOptions = {**self.options, "home": home, "endpoints": endpoints}
        made = adapted(options)
        places = documents.placed(self.documents, made.roots)
        return PlannedSite(options, made, places, Documents.read(places))


@dataclass(frozen=True)
class PlannedSite:
    options: SiteOptions
    site: UserSite
    places: dict[str, str]
    documents: Documents

    @property
    def details(self) -> dict[str, Any]:
        """What the suites must know."""
        return {"hosts": self.site.hosts, "inner_servers": self.site.inner_servers, "logs": self.site.logs}

    @property
    def files(self) -> tuple[UserFile, ...]:
        return (*self.site.files, *self.documents.user_files(self.site.logins))

    def plan(self, plan: Plan[NginxWork], seen: NginxSection) -> None:
        found, home, path = _state(seen), self.options["home"], self.site.path
        written = found["files"].get(path) == checksum(self.site.text)
        served = found["documents"].get(home) == self.documents.content
        in_force = written and f"include {path};" in (seen["loaded"] or "")
        plan.settings += [
            _holds("site_file", _short(self.site.files), in_force),
            _holds("site_documents", _short(self.files[len(self.site.files) :]) if self.places else "none", served),
            _holds("site_backends", self.options["backends"], in_force),
            _holds("site_overrules", self.site.overruled, in_force),
        ]
        if in_force and served:
            return
        plan.apply["site"] = {"options": dict(self.options), "path": path}
        if not in_force:
            plan.actions += [f"write {path} from {self.options['file']}", *(f"site: {it}" for it in self.site.notes)]
        if not served:
            plan.apply["site"]["documents"] = self.places
            notes = self.documents.notes([*self.site.roots, *self.site.logins])
            plan.actions += [f"bring the site's documents to {home}/site", *(f"site: {it}" for it in notes)]


def plan_removal(plan: Plan[NginxWork], seen: NginxSection) -> list[str]:
    """Give the files to remove with the role's own."""
    found = _state(seen)
    if found["documents"]:
        plan.apply["site"] = {"remove": list(found["documents"])}
        plan.actions += [f"remove the site's documents and caches in {home}" for home in found["documents"]]
    return list(found["files"])


def _state(seen: NginxSection) -> UserSiteState:
    return seen.get("site") or {"files": {}, "documents": {}}


def _short(files: tuple[UserFile, ...]) -> str:
    """The same wherever the files lie, and whatever secrets they hold."""
    return checksum("".join(f"{it.content}  {it.name}\n" for it in files))[:16]


def _holds(name: str, wanted: Any, holds: bool) -> Setting:
    return Setting.compared(name, wanted, wanted if holds else None)
