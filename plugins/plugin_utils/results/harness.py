"""Tells from a sample's record whether the harness, and not the server, set its pace."""

from __future__ import annotations

from .model import HarnessLimit, Record, StoredPeak, mapping, mappings, sequence

_CHECKS = {
    **dict.fromkeys(("generator_cpu", "client_ports", "pacing"), "client"),
    **dict.fromkeys(("tool_cpu", "enough_threads", "enough_connections"), "tool"),
}
_REMEDIES = {
    "link": "Add a faster link or another one, or send fewer bytes with each request.",
    "client": "Add a host to lab_clients, or give the load generator more CPUs.",
    "tool": "Give the tool more jobs or threads.",
}


def harness_limit(record: Record, peak: StoredPeak | None) -> HarnessLimit | None:
    """A full link counts only under remote load: a drive's PCIe link is part of the server.

    Nor does it count where the link is what the suite measures.
    """
    limit = mapping(record.get("limit"))
    if limit.get("resource") == "link" and mapping(record.get("details")).get("measures_link"):
        return None
    if peak and peak.ended in _REMEDIES:
        return HarnessLimit(peak.ended, peak.reason or _REMEDIES[peak.ended])
    if limit.get("resource") == "link" and _remote(record):
        return _from_limit("link", limit)
    for check in mappings(record.get("checks")):
        if check.get("status") in ("suspect", "invalid") and (resource := _CHECKS.get(str(check.get("name")))):
            return HarnessLimit(resource, str(check.get("advice") or _REMEDIES[resource]))
    if limit.get("resource") == "client" and _remote(record):
        return _from_limit("client", limit)
    return None


def _remote(record: Record) -> bool:
    if load := mapping(record.get("work")).get("load"):
        return bool(load != "local")
    return any(client != record["host"] for client in sequence(record.get("clients")))


def _from_limit(resource: str, limit: Record) -> HarnessLimit:
    seen = limit.get("evidence")
    return HarnessLimit(resource, _REMEDIES[resource] + (f" Seen: {seen}." if isinstance(seen, str) and seen else ""))
