import os
import time

import pytest

from plugins.module_utils.instruments.clock import SteadyClock
from plugins.module_utils.measure import recorder
from plugins.module_utils.measure.dispatch import Hooks


@pytest.mark.parametrize(
    ("warmup", "durations", "exact"), [(0, [0.4], True), (1, [0.4, 0], True), (1, [0, 0.4], False)]
)
def test_a_slow_gauge_is_read_before_the_clients_start_or_says_that_it_was_not(tmp_path, warmup, durations, exact):
    remaining = list(durations)

    def gauge(_request):
        time.sleep(remaining.pop(0))
        return {"read": time.time()}

    call = {"hook": "gauge", "arguments": {}}
    job = {"instruments": {}, "gauge": call, "warmup": warmup, "lead": 0.1, "delay": 0, "seconds": 0}
    result, (reader, writer) = {"gauge": {}}, os.pipe()
    recorder._measure(job, Hooks([gauge]), tmp_path, writer, result, SteadyClock())
    os.close(writer)
    with os.fdopen(reader) as pipe:
        start = float(pipe.read())
    assert (remaining, result["gauge"]["exact"], result["gauge"]["before"]["read"] <= start) == ([], exact, exact)
