"""Open a service's ports to the lab's clients, and to nobody else, in whichever firewall runs.

Each rule carries a mark, so the role finds its own in the live firewall and never touches another's. The mark is
a comment or, in firewalld, a priority. A negative one also comes before the zone's own rules.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple

from ...module_utils.services.model import FirewalldRule, FirewalldState, FirewallState, NftChain, UfwRule

Argv = list[str]

NFT_REFUSALS = {"drop", "reject", "jump", "goto", "vmap"}


class Opening(NamedTuple):
    client: str
    port: int

    @property
    def version(self) -> int:
        return 6 if ":" in self.client else 4


@dataclass
class Changes:
    """What brings the `firewalls` in use to the wanted state.

    firewalld and ufw are left to their modules. nftables and iptables get `commands`, and since they store no rule
    themselves, `at_boot` repeats those.
    """

    firewalls: set[str] = field(default_factory=set)
    firewalld: list[FirewalldRule] = field(default_factory=list)
    ufw: list[UfwRule] = field(default_factory=list)
    commands: list[Argv] = field(default_factory=list)
    at_boot: list[Argv] = field(default_factory=list)

    def reconcile(self, name: str, add: Mapping[Any, Argv], remove: Mapping[Any, Argv]) -> None:
        """`add` has the command for each wanted rule, `remove` that for each of ours that is there."""
        self.commands += [argv for rule, argv in remove.items() if rule not in add]
        self.commands += [argv for rule, argv in add.items() if rule not in remove]
        self.at_boot += add.values()
        self.firewalls.update([name] if add else [])

    @property
    def actions(self) -> list[str]:
        verbs = {"enabled": "add to", "disabled": "remove from"}
        return [
            *(f"firewalld: {verbs[it['state']]} the zone {it['zone']}: {it['rule']}" for it in self.firewalld),
            *(f"ufw: {'close' if it['delete'] else 'open'} port {it['port']} to {it['client']}" for it in self.ufw),
            *map(shlex.join, self.commands),
        ]


def changes(owner: str, priority: int, wanted: list[Opening], seen: FirewallState) -> Changes:
    result, mark = Changes(), f"benchlab-{owner}"
    if "firewalld" in seen:
        _firewalld(result, priority, wanted, seen["firewalld"])
    if "ufw" in seen:
        _ufw(result, mark, wanted, seen["ufw"])
    commands = {"ip": "iptables", "ip6": "ip6tables"}
    for chain in seen.get("nft", []):
        # iptables cannot list a table of its own once nft has written to it.
        if not ((chain["table"], chain["name"]) == ("filter", "INPUT") and commands.get(chain["family"]) in seen):
            _nft(result, mark, wanted, chain)
    for command, version, listing in (("iptables", 4, seen.get("iptables")), ("ip6tables", 6, seen.get("ip6tables"))):
        if listing is not None:
            _iptables(result, mark, [it for it in wanted if it.version == version], command, listing)
    return result


def _firewalld(result: Changes, priority: int, wanted: list[Opening], seen: FirewalldState) -> None:
    rules = [
        f'rule priority="{priority}" family="ipv{it.version}" source address="{it.client}" '
        f'port port="{it.port}" protocol="tcp" accept'
        for it in wanted
    ]
    in_use = [zone for zone, flags, _body in _zones(seen["running"]) if flags or zone == seen["default_zone"]]
    needed = {(zone, rule) for zone in in_use for rule in rules}
    running, stored = (_marked_rules(listing, priority) for listing in (seen["running"], seen["stored"]))
    for zone, rule in sorted((running | stored) - needed):
        result.firewalld.append({"zone": zone, "rule": rule, "state": "disabled"})
    for zone, rule in sorted(needed - (running & stored)):
        result.firewalld.append({"zone": zone, "rule": rule, "state": "enabled"})
    result.firewalls.update(["firewalld"] if needed else [])


def _marked_rules(listing: str, priority: int) -> set[tuple[str, str]]:
    pattern = rf'rule priority="{priority}" .*accept'
    return {(zone, rule) for zone, _flags, body in _zones(listing) for rule in re.findall(pattern, body)}


def _zones(listing: str) -> list[tuple[str, str, str]]:
    """Each zone's name, its flags (active, default) and its indented settings."""
    return re.findall(r"^(\S+)(?: \((.*)\))?\n((?:[ \t].*\n?)*)", listing, re.MULTILINE)


def _ufw(result: Changes, mark: str, wanted: list[Opening], status: str) -> None:
    def rule(it: Opening, delete: bool) -> UfwRule:
        first: Final = "first-ipv6" if it.version == 6 else "first-ipv4"
        return {"client": it.client, "port": it.port, "comment": mark, "first": first, "delete": delete}

    found = re.findall(r"^(\d+)/tcp(?: \(v6\))?\s+ALLOW(?: IN)?\s+(\S+)[ \t]*(?:# (.*?))?[ \t]*$", status, re.MULTILINE)
    comments = {Opening(client, int(port)): comment for port, client, comment in found}
    # ufw would take over an equal rule of the user's, which teardown would then delete.
    needed = [it for it in wanted if comments.get(it, mark) == mark]
    result.ufw += [rule(it, delete=True) for it in comments if comments[it] == mark and it not in needed]
    result.ufw += [rule(it, delete=False) for it in needed if it not in comments]
    result.firewalls.update(["ufw"] if needed else [])


def _nft(result: Changes, mark: str, wanted: list[Opening], chain: NftChain) -> None:
    place = [chain["family"], chain["table"], chain["name"]]
    remove: dict[Any, Argv] = {}
    for rule in chain["rules"]:
        if rule.get("comment", "").startswith(f"{mark} "):
            key = rule["handle"] if rule["comment"] in remove else rule["comment"]  # a twin is never wanted
            remove[key] = ["nft", "delete", "rule", *place, "handle", str(rule["handle"])]
    statements = {name for rule in chain["rules"] for statement in rule["expr"] for name in statement}
    filters = chain["policy"] == "drop" or statements & NFT_REFUSALS
    add = {}
    for it in wanted if filters else ():
        family, comment = "ip6" if it.version == 6 else "ip", f"{mark} {it.client} {it.port}"
        if chain["family"] in ("inet", family):
            match = [family, "saddr", it.client, "tcp", "dport", str(it.port)]
            add[comment] = ["nft", "insert", "rule", *place, *match, "accept", "comment", f'"{comment}"']
    result.reconcile("nftables", add, remove)


def _iptables(result: Changes, mark: str, wanted: list[Opening], command: str, listing: str) -> None:
    def rule(verb: str, it: Opening) -> Argv:
        match = ["-s", it.client, "-p", "tcp", "--dport", str(it.port), "-m", "comment", "--comment", mark]
        return [command, "--wait", verb, "INPUT", *match, "-j", "ACCEPT"]

    found = re.findall(rf'^-A INPUT -s ([^/\s]+)/\d+ .*--dport (\d+) .*--comment "?{mark}"? ', listing, re.MULTILINE)
    ours = [Opening(client, int(port)) for client, port in found]
    filters = any(line and not line.endswith(" ACCEPT") for line in listing.splitlines())
    add = {it: rule("-I", it) for it in wanted if filters}
    result.reconcile("iptables", add, {it: rule("-D", it) for it in ours})
