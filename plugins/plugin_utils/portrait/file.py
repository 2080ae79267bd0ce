"""Read a captured portrait, however it travelled."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, cast

from ...module_utils.network.observe import NetworkSection
from ...module_utils.portrait.model import FORMAT, SUFFIX, PortraitFile
from ...module_utils.storage.config import FstabEntry
from ...module_utils.storage.model import Device
from ..core.vault import revealed
from .shape import flaw

AGAIN = "Capture the host again, or have the file sent again as an attachment."


def read_file(path: Path) -> PortraitFile:
    """Raises ValueError with a sentence that names the file."""
    try:
        data = revealed(json.loads(path.read_bytes()))
    except OSError as error:
        raise ValueError(
            f"{path} cannot be read: {error.strerror}. Give the path of a HOST{SUFFIX} that the capture playbook "
            "wrote, or a description like {cores: 64, memory: 512G}."
        ) from error
    except json.JSONDecodeError as error:
        raise ValueError(f"{path} is damaged or no portrait: line {error.lineno} is not JSON. {AGAIN}") from error
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is damaged or no portrait: it is not JSON in UTF-8 or UTF-16. {AGAIN}") from error
    version = data.get("format") if isinstance(data, dict) else None
    if type(version) is int and version > FORMAT:
        raise ValueError(f"{path} has format {version}, from a newer benchlab.poc. Upgrade the collection.")
    if version != FORMAT or not {"system", "sysctls"} & data.keys():
        raise ValueError(f"{path} is not a portrait. Give a HOST{SUFFIX} from the capture playbook or its reader.")
    _upgrade_devices(data.get("storage"))
    if problem := flaw(data, PortraitFile, "") or _storage_flaw(data["storage"]) or _host_flaw(data):
        raise ValueError(f"{path} is damaged: {problem}. {AGAIN}")
    return cast(PortraitFile, data)


def _upgrade_devices(section: object) -> None:
    """Earlier releases knew of the next boot only what fstab says. Anything misshapen is left for `flaw` to name."""
    devices = section.get("devices") if isinstance(section, dict) else None
    for device in devices if isinstance(devices, list) else ():
        if isinstance(device, dict) and isinstance(device.get("fstab"), list):
            targets = device.pop("fstab")
            device["needed"] = f"is listed in /etc/fstab for {targets[0]}" if targets else None
            if isinstance(device.get("contents"), dict):
                device["contents"].update(volumes=[], cache_set=None)


def _storage_flaw(section: dict[str, Any]) -> str | None:
    if "error" in section:
        return None
    return (
        flaw(section["devices"], list[Device], "storage.devices")
        or flaw(section["fstab"], list[FstabEntry], "storage.fstab")
        or (None if "/" in section["directories"] else "storage.directories lacks /")
    )


def _host_flaw(seen: PortraitFile) -> str | None:
    system = seen["system"]
    if lacking := NetworkSection.__optional_keys__ - seen["network"].keys():
        return f"network.{min(lacking)} is missing"
    nodes = {node["id"] for node in system["nodes"]}
    if not system["cores"] or not all(core["cpus"] and core["node"] in nodes for core in system["cores"]):
        return "system.cores is empty or does not match system.nodes"
    return None if system["memory"] > 0 else "system.memory is not above 0"
