"""What a reader must know of a run that `benchmark_extend` added to."""

from __future__ import annotations

from ..core.display import counted
from ..results.model import StoredRun, mappings, number


def extension_caveats(run: StoredRun) -> list[str]:
    """One sentence, however often the run was extended. Profiles alone change no result, and do not count."""
    stored = mappings(run.info.get("extensions"))
    extensions = [it for it in stored if (it.get("points_added"), it.get("repeats_added")) != (0, 0)]
    if not extensions:
        return []
    times = {1: "", 2: " twice"}.get(len(extensions), f" {len(extensions)} times")
    totals = {it: sum(int(number(one.get(f"{it}s_added")) or 0) for one in extensions) for it in ("point", "repeat")}
    added = " and ".join(counted(total, f"more {noun}") for noun, total in totals.items() if total > 0)
    return [
        f"The run was extended{times} after results were seen{f', by {added}' if added else ''}, "
        "so chance and drift can count for more than its intervals show."
    ]
