"""Fetch from Debian's and Ubuntu's repositories with the control node's APT, which checks their signatures."""

from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from ...module_utils.packages.apt import Apt, source_of
from ...module_utils.packages.common import SupplyError, run
from ..core import forms
from .manifest import APT_INDEX, Package
from .platforms import DEBIAN_ARCHITECTURES, Platform, distributions

# Packages that a standard installation has. One of them may pin a library that a tool needs a newer version of.
STANDARD = "?or(?essential,?priority(required),?priority(important),?priority(standard))"

repository_line = forms.matching(
    r"deb +(\[[^\]]*\] +)?\S+:\S+ +\S.*", 'a line of sources.list, such as "deb [signed-by=KEYRING] URL SUITE main"'
)


def mirrors(listing: str, codename: str) -> dict[str, str]:
    """The mirror of each suite ("", -updates, -security) of a release, from lines of "URL SUITE"."""
    suites: dict[str, str] = {}
    for url, suite in (line.split() for line in listing.splitlines() if len(line.split()) == 2):
        suites.setdefault(suite, url)
    found = {
        ending: suites[codename + ending] for ending in ("", "-updates", "-security") if codename + ending in suites
    }
    # Other vendors name their suites after the release too, but only the distribution has -updates.
    return {**found, "": found["-updates"]} if "-updates" in found else found


def own_repositories(target: Platform) -> list[str]:
    """Lines for the target's release on the mirrors that the control node uses; none if they cannot serve it."""
    here, codename = Platform.control_node()
    known = distributions().get(target.distribution, {})
    if here.distribution != target.distribution or not codename or "keyring" not in known:
        return []
    if here.architecture != target.architecture and not known["one_archive"]:
        return []
    listing = run(["apt-get", "indextargets", "--no-release-info", "--format=$(REPO_URI) $(RELEASE)"])
    suite = known["releases"].get(target.release, codename)
    return [
        f"deb [signed-by={known['keyring']}] {url} {suite}{ending} {known['components']}"
        for ending, url in mirrors(listing, codename).items()
    ]


@contextmanager
def private_apt(repositories: Sequence[str], architecture: str, where: str) -> Iterator[Apt]:
    if not shutil.which("apt-get"):
        raise SupplyError("The control node has no apt-get. Use a Debian or Ubuntu machine, or a container of one.")
    with tempfile.TemporaryDirectory(prefix="benchlab-apt-") as scratch:
        Path(scratch).chmod(0o755)  # APT downloads as a user of its own
        apt = Apt(Path(scratch), where)
        apt.use_only(repositories)
        apt.assume_empty(DEBIAN_ARCHITECTURES.get(architecture, "amd64"))
        apt.get("update")
        yield apt


def fetch_source(name: str, release: str, folder: Path) -> list[Path]:
    """The upstream archives of a source package: of this Debian release, or else of the control node's own."""
    here = Platform.control_node()[0]
    lines = own_repositories(Platform("debian", release, here.architecture)) or own_repositories(here)
    if not lines:
        raise SupplyError("The control node's APT names no mirror of Debian or Ubuntu.")
    with private_apt([lines[0].replace("deb", "deb-src", 1)], here.architecture, "the mirror") as apt:
        apt.get("source", "--download-only", "--tar-only", "--only-source", name, cwd=folder)
    return sorted(folder.glob("*.orig.tar.?z"))


def gather(
    target: Platform,
    repositories: Sequence[str],
    requests: Sequence[tuple[Collection[str], Mapping[str, str]]],
    to: Path,
) -> list[Package]:
    """Fetch all that each request, of names and locked versions, needs on an empty system. Write their index."""
    with private_apt(repositories, target.architecture, f"the repositories of {target}") as apt:
        chosen: dict[tuple[str, str], dict[str, str]] = {}
        for names, versions in requests:
            apt.pin(names, versions)
            sources = {source_of(stanza) for stanza in _resolved(apt, names)}
            built_with = "|".join(sorted(re.sub(r"[+.]", r"[\g<0>]", source) for source in sources))
            siblings = f'?and({STANDARD},?source-package("^({built_with})$"))'
            chosen.update({(it["Package"], it["Version"]): it for it in _resolved(apt, [*names, siblings])})
        apt.get("download", *(f"{name}={version}" for name, version in chosen), cwd=to)
    packages: list[Package] = []
    index = []
    for (name, version), stanza in sorted(chosen.items()):
        file = f"{name}_{version.rpartition(':')[2]}_{stanza['Architecture']}.deb"  # an epoch would need escaping
        (to / f"{name}_{version.replace(':', '%3a')}_{stanza['Architecture']}.deb").replace(to / file)
        index.append("".join(f"{key}: {value}\n" for key, value in {**stanza, "Filename": f"./{file}"}.items()))
        packages.append({"name": name, "version": version, "file": file})
    (to / APT_INDEX).write_text("\n".join(index), encoding="utf-8")
    return packages


def _resolved(apt: Apt, names: Collection[str]) -> list[dict[str, str]]:
    versions = apt.resolve(names)
    return [stanza for stanza in apt.describe(versions) if versions.get(stanza["Package"]) == stanza["Version"]]
