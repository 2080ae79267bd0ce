"""Checks on the way between the server and its clients: its MTU, its speed, and what the server's NICs counted."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, cast

from ....module_utils.suites.network import PathProof
from ....module_utils.suites.network_link import LinkPort, RoutedLink
from ...contract.suite import Check, Metric, Raw, judged, unknown

ETHERNET = 38  # bytes around an IP packet on the wire: header, checksum, preamble and gap
COUNTER_LAG = 1.0  # seconds; bnxt_en, i40e and ice refresh their counters once a second
FAULTS = ("rx_errors", "tx_errors", "carrier_changes")
DROPS = ("rx_dropped", "tx_dropped", "rx_missed_errors")
LEAST_OF_LINE_RATE, MOST_OF_LINE_RATE = 0.8, 1.02


def gigabits(rate: float) -> str:
    return f"{rate * 8 / 1e9:.4g} Gbit/s"


def least_counted(claimed: float, seconds: float) -> int:
    """How much of what a tool did in `seconds` a NIC must have counted by its end."""
    return int(claimed * max(0.5, 1 - COUNTER_LAG / seconds))


def _speed(ports: Iterable[LinkPort]) -> float | None:
    speeds = [port["speed"] or 0 for port in ports if port["active"]]
    return sum(speeds) if speeds and all(speeds) else None


def _ports(links: Iterable[RoutedLink]) -> dict[str, LinkPort]:
    return {name: port for link in links for name, port in link["ports"].items()}


@dataclass(frozen=True)
class MeasuredPaths:
    """By client: what it proved, and the server's link to it `before` and `after` the load."""

    server: str
    proofs: Mapping[str, PathProof]
    before: Mapping[str, RoutedLink]
    after: Mapping[str, RoutedLink]

    @classmethod
    def of(cls, server: str, raw: Raw) -> MeasuredPaths:
        proofs = {client: cast(PathProof, load["before"]) for client, load in raw.loads.items()}
        return cls(server, proofs, raw.gauge["before"], raw.gauge["after"])

    @property
    def nic_names(self) -> str:
        return ", ".join(_ports(self.before.values()))

    def growth(self, counter: str) -> dict[str, int]:
        """By port of the server. A counter that was reset has not grown."""
        before, after = _ports(self.before.values()), _ports(self.after.values())
        return {
            name: max(0, after.get(name, port)["counters"][counter] - port["counters"][counter])
            for name, port in before.items()
        }

    def counted(self, counter: str) -> int:
        return sum(self.growth(counter).values())

    def frame(self, client: str) -> int:
        """The bytes that a full segment takes on the wire."""
        return self.proofs[client]["mtu"] + ETHERNET

    def metrics(self) -> dict[str, Metric]:
        return {"path_mtu": Metric(min(proof["mtu"] for proof in self.proofs.values()), "B", "higher")}

    def details(self) -> dict[str, Any]:
        def end(link: RoutedLink) -> dict[str, Any]:
            speed = _speed(link["ports"].values())
            return {"interface": link["name"], "mtu": link["mtu"], "ports": list(link["ports"]), "speed": speed}

        return {
            "paths": {
                client: {"mtu": proof["mtu"], "client": end(proof["link"]), "server": end(self.before[client])}
                for client, proof in self.proofs.items()
            },
            "server_drops": {name: self.counted(name) for name in DROPS},
        }

    def checks(self, wanted: int | str) -> list[Check]:
        """Those of every case. `wanted` is the parameter `mtu`."""
        by_client = [self._mtu_check(client, wanted) for client in self.proofs]
        return [min(by_client, key=lambda it: (it.status == "passed", it.observed)), self._faults_check()]

    def _mtu_check(self, client: str, wanted: int | str) -> Check:
        proved, ends = (
            self.proofs[client]["mtu"],
            {client: self.proofs[client]["link"], self.server: self.before[client]},
        )
        least = wanted if isinstance(wanted, int) else max(link["mtu"] for link in ends.values())
        own = " and ".join(f"{link['name']} on {host} has {link['mtu']}" for host, link in ends.items())
        advice = f"The largest packet between {client} and {self.server} has {proved} bytes, not {least}: {own}. "
        if small := [host for host, link in ends.items() if link["mtu"] < least]:
            advice += (
                f"Set network_mtu: {least} on {' and '.join(small)}, or accept this with the parameter mtu: {proved}."
            )
        else:
            advice += "A route, a tunnel or a firewall between them limits it: see `ip route get` and `tracepath`."
        return judged("path_mtu", proved < least, proved, least, advice)

    def _faults_check(self) -> Check:
        faults = {f"{port} {name}": count for name in FAULTS for port, count in self.growth(name).items() if count}
        advice = f"A NIC of {self.server} counted errors or lost its link. See `ethtool -S`, the cable and the optics."
        return judged("nic_errors", bool(faults), faults, {}, advice)

    def line_rate(self, clients: Collection[str]) -> float | None:
        """Bytes a second that the links carry one way: the server's, or these clients' together if that is less."""
        server = _speed(_ports(self.before[client] for client in clients).values())
        theirs = [_speed(self.proofs[client]["link"]["ports"].values()) for client in clients]
        return server and min(server, sum(speed or server for speed in theirs))

    def line_rate_check(self, wire: Mapping[str, float], clients: Collection[str], pushed: bool) -> Check:
        """`wire` has each direction's rate with its headers. Only a load that is `pushed` is meant to fill the link."""
        ceiling, limits = self.line_rate(clients), [LEAST_OF_LINE_RATE if pushed else 0, MOST_OF_LINE_RATE]
        if ceiling is None:
            return unknown("line_rate", f"{self.nic_names} on {self.server} is virtual, or states no speed.", limits)
        if (most := max(wire.values())) > MOST_OF_LINE_RATE * ceiling:
            advice = f"iperf3 claims {gigabits(most)} of links that carry {gigabits(ceiling)}. It took another way."
            return judged("line_rate", True, most / ceiling, limits, advice, "invalid")
        way = min(wire, key=lambda it: wire[it])
        moved = self.growth("rx_bytes" if way == "to_server" else "tx_bytes")
        advice = f"{way} reached {gigabits(wire[way])} of the links' {gigabits(ceiling)}. "
        if len(moved) > 1 and any(moved.values()):
            shares = ", ".join(f"{port} {count / sum(moved.values()):.0%}" for port, count in moved.items())
            advice += f"The ports carried: {shares}. A bond and its switch must both hash on TCP ports (layer3+4). "
        advice += "See the sample's limit, and what doctor says of the NIC's PCIe link and queues."
        return judged("line_rate", wire[way] < limits[0] * ceiling, wire[way] / ceiling, limits, advice)

    def counters_check(self, limits: Mapping[str, tuple[int, int]]) -> Check:
        """Hold each counter of the server's NICs against the least and the most that the tool accounts for."""
        counted = {name: self.counted(name) for name in limits}
        shown = {name: list(limit) for name, limit in limits.items()}
        if any(counted[name] < least for name, (least, _most) in limits.items()):
            advice = (
                f"{self.nic_names} on {self.server} counted less than the tool claims, so the traffic took another "
                "interface. Check lab_address; with two NICs in one subnet, set net.ipv4.conf.all.arp_ignore to 1."
            )
            return judged("nic_counters", True, counted, shown, advice, "invalid")
        advice = f"{self.nic_names} on {self.server} carried more than the tool accounts for. Stop the other traffic."
        over = any(counted[name] > most for name, (_least, most) in limits.items())
        return judged("nic_counters", over, counted, shown, advice)
