"""Transactions that fall due at a fixed rate, however the server answers."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping

from ...contract import load, peak
from ...contract.suite import Check, SampleContext, judged
from ...core import forms
from ...core.errors import LabError
from .sizing import Sizing

QUEUE = 131_072  # transactions that one sysbench keeps waiting before it gives up
DEVIATIONS = 4  # of the number of random arrivals, by which a sample may fall short


def overflowed(texts: Mapping[str, str]) -> bool:
    """Whether a sysbench gave up on its queue. Any other reason for which one stopped fails the sample."""
    fatal = [(name, line) for name, text in texts.items() for line in re.findall(r"FATAL: (.*)", text)]
    for name, line in fatal:
        if "event queue is full" not in line:
            raise LabError(f"{name} stopped: {line[:400]}")
    return bool(fatal)


def checks(context: SampleContext, sizing: Sizing, texts: Mapping[str, str], reached: float) -> list[Check]:
    """Arrivals are random, so some may be missing by chance. That excuses nothing where a queue has built up."""
    rate, seconds = context.options["rate"], forms.seconds(context.options["time"])
    waiting = sum(it["queue_length"] for text in texts.values() for it in load.records("SECOND", text)[-1:])
    built_up = waiting > max(sizing.threads, (1 - peak.RATE_KEPT) * rate * seconds)
    chance = 0 if built_up else DEVIATIONS * math.sqrt(rate / seconds)
    advice = f"Lower rate, or raise threads from {sizing.threads:,} if MySQL's CPUs and drives had room."
    kept = peak.rate_check(reached, rate, advice, min(chance, rate / 2))
    cpus = len(sizing.service.cpus)
    few = kept.status != "passed" and sizing.threads < cpus
    too_few = f"{sizing.threads:,} connections cannot keep MySQL's {cpus:,} CPUs busy. Raise threads."
    return [kept, judged("enough_threads", few, sizing.threads, cpus, too_few)]
