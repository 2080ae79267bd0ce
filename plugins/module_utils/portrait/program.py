"""The command line of the one file that a vendor runs."""

from __future__ import annotations

import argparse
import json
import os
import platform
import sys
from pathlib import Path

from ..system.errors import HostError
from ..system.probe import Probe
from .model import SUFFIX, PortraitFile, PortraitRequest
from .observe import take_portrait

WITHOUT_ROOT = "You are not root, so the drives, the firewall and the services cannot be read. Run it again with sudo."


def as_text(seen: PortraitFile) -> str:
    """One value a line, in ASCII, so that it can be read, and survives any editor's encoding."""
    return json.dumps(seen, indent=1) + "\n"


def main(request: PortraitRequest, description: str) -> int:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mask", action="store_true", help="replace the host's names, addresses and serial numbers")
    parser.add_argument("-o", "--output", help=f"the file to write, or - to print it (default: HOSTNAME{SUFFIX})")
    options = parser.parse_args()
    if platform.system() != "Linux":
        parser.error("run this on the Linux server itself.")
    name = "masked" if options.mask else platform.node().partition(".")[0] or "host"
    path = options.output or f"{name}{SUFFIX}"
    try:
        seen = take_portrait(Probe(), request, options.mask)
        if path == "-":
            print(as_text(seen), end="")
        else:
            Path(path).write_text(as_text(seen), encoding="ascii")
            print(f"Wrote {path}. Nothing else was changed. Look through it, and send it back.")
    except (HostError, OSError) as error:
        print(f"No portrait was written: {error}", file=sys.stderr)
        seen = None
    if os.geteuid() != 0:
        print(WITHOUT_ROOT, file=sys.stderr)
    return 0 if seen else 1
