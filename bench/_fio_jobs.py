"""How many of a folder's fio jobs pass unchanged: python -m bench._fio_jobs FOLDER [--fio PROGRAM].

Each subfolder is a source, with job files (*.fio) and pasted commands (*.cmd). Nothing runs them: they are rehearsed.
"""

from __future__ import annotations

import argparse
import re
import subprocess
from collections import Counter
from contextlib import chdir
from pathlib import Path

from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.portrait.reading import portrait
from tests.fixtures.rehearsal.labs import rehearse

SERVER = {"cores": 64, "memory": "512G", "drives": {"count": 4, "size": "7000G"}}
POOLS = [{"layout": "raid0", "mount": "/data"}, {"layout": "raw"}]
FILE_ENGINES = "libaio|io_uring|posixaio|mmap|splice|sync|psync|vsync|pvsync|pvsync2"
NOT_ORDINARY = {
    "another engine": rf"ioengine=(?!({FILE_ENGINES})\b)|ioengine=xnvme",
    "zoned drives": "zonemode=zbd",
    "no storage": "filename=/dev/(null|zero)",
}


def exception(path: Path) -> str | None:
    """xNVMe's examples name their engine only in the comment that says how to run them."""
    text = path.read_text()
    options = text if "ioengine=xnvme" in text else re.sub("[;#].*", "", text)
    return next((reason for reason, pattern in NOT_ORDINARY.items() if re.search(pattern, options)), None)


def refusal(path: Path, pool: dict[str, str], fio: str | None) -> str | None:
    case, value = ("job_file", path.name) if path.suffix == ".fio" else ("command_line", path.read_text())
    variables = {
        "storage_pools": [{"name": "data", "drives": {"transport": "nvme"}, **pool}],
        "benchmark_plan": [{"suite": "fio", "case": case, "params": {case: value}}],
    }
    try:
        with chdir(path.parent):
            host = rehearse(portrait(SERVER), variables)["hosts"]["sut1"]
    except LabError as error:
        return str(error)
    for argv in (argv for point in host["points"] for argv in point["commands"]["sut1"]) if fio else ():
        # The pool's folder does not exist here, which fio would object to.
        options = [it for it in argv[argv.index("fio") + 1 :] if not it.startswith("--directory=")]
        parsed = subprocess.run([str(fio), "--parse-only", *options], capture_output=True, text=True, check=False)
        if parsed.returncode:
            return f"fio: {parsed.stderr or parsed.stdout}"
    return " ".join(host["refusals"]) or None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fio", help="also have this fio parse each command that the suite would run")
    arguments = parser.parse_args()
    for source in sorted(it for it in arguments.folder.absolute().iterdir() if it.is_dir()):
        counts = Counter[str]()
        for path in sorted([*source.glob("*.fio"), *source.glob("*.cmd")]):
            if reason := exception(path):
                counts[reason] += 1
                continue
            refusals = [refusal(path, pool, arguments.fio) for pool in POOLS]
            counts["refused" if all(refusals) else "passed"] += 1
            if all(refusals):
                print(f"  {path.name}: {' / '.join(dict.fromkeys(map(str, refusals)))}")
        print(f"{source.name}: {', '.join(f'{count} {what}' for what, count in counts.most_common())}")


if __name__ == "__main__":
    main()
