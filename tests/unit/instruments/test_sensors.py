import os
import time
from contextlib import closing

import pytest

from plugins.module_utils.instruments import sensor_files
from plugins.module_utils.instruments.sensors import Sensors
from plugins.module_utils.instruments.slow_sensors import SlowReading
from plugins.module_utils.system import probe as probe_module
from plugins.plugin_utils.checks import power
from tests.fixtures import sensors
from tests.fixtures.files import synthetic_tree
from tests.fixtures.wide_proc import WideProc


@pytest.fixture
def bmc(tmp_path, monkeypatch):
    """An ipmitool that prints what the real one would."""

    def install(state="activated"):
        answer = sensors.DCMI.format(watts=412, state=state)
        program = synthetic_tree(tmp_path, {"bin/ipmitool": f"#!/bin/sh\necho '{answer}'\n", "dev/ipmi0": ""})
        program.path("bin/ipmitool").chmod(0o755)
        monkeypatch.setattr(probe_module, "SYSTEM_PATH", f"{tmp_path}/bin:/usr/bin:/bin")

    return install


def covered(probe):
    return sorted((it.subject, it.source) for it in sensor_files.power_sensors(probe))


def read(probe, found):
    reading = SlowReading(probe, found)
    while reading.pending:
        time.sleep(0.01)
    return sorted((sensor.subject, value / 1e6) for sensor, value in reading.values())


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (sensors.intel(), [("cpu", "RAPL")] * 2 + [("memory", "RAPL")] * 2 + [("server", "ACPI meter")]),
        (sensors.amd(), [("cpu", "RAPL")]),
        (sensors.ampere(), [("cpu", "apm_xgene")] * 2),
        (sensors.grace(), [("cpu", "ACPI meter")] * 2 + [("cpu_and_memory", "ACPI meter")]),
        ({**sensors.meter(0, 300), **sensors.meter(1, 310)}, []),
    ],
    ids=["intel", "amd", "ampere", "grace", "two meters of unknown scope"],
)
def test_each_scope_is_covered_once(tmp_path, files, expected):
    assert covered(synthetic_tree(tmp_path, files)) == expected


@pytest.mark.parametrize(("milliseconds", "expected"), [(1000, 640), (300_000, 412)])
def test_the_bmc_is_asked_where_the_meter_averages_over_minutes(tmp_path, bmc, milliseconds, expected):
    bmc()
    probe = synthetic_tree(tmp_path, sensors.meter(0, 640, milliseconds=milliseconds))
    assert read(probe, sensor_files.power_sensors(probe)) == [("server", expected)]


def test_a_bmc_that_does_not_measure_gives_no_figure(tmp_path, bmc):
    bmc("deactivated")
    probe = synthetic_tree(tmp_path, {})
    assert (covered(probe), read(probe, sensor_files.power_sensors(probe))) == ([("server", "IPMI")], [])


def test_only_x86_measures_the_governors_file(tmp_path):
    probe = synthetic_tree(tmp_path, sensors.ampere())
    on_arm, on_x86 = (sensor_files.clock_sensor(probe, 0, x86) for x86 in (False, True))
    assert (on_arm.source, on_arm.slow, on_x86.source) == ("cpuinfo_cur_freq", True, "scaling_cur_freq")


def test_a_window_on_two_sockets(tmp_path):
    host = WideProc(tmp_path, cpus=32, drives=1)
    probe = synthetic_tree(tmp_path, sensors.intel(cpus=32))
    with closing(Sensors({"cpus": list(range(8, 32)), "power": True}, tmp_path, probe)) as instrument:
        instrument.start()
        time.sleep(0.5)
        host.pass_a_second()
        synthetic_tree(tmp_path, {f"{sensors.CPU}/cpu9/thermal_throttle/package_throttle_count": "15"})
        time.sleep(5)
        instrument.stop()
        record = instrument.result()
    by_kind = {kind: [it for it in record["traces"] if it["kind"] == kind] for kind in ("clock", "temperature")}
    followed = [int(it["subject"]) for it in by_kind["clock"]]
    assert (len(followed), min(followed) >= 8, 31 in followed) == (8, True, True)
    assert [it["values"][0] for it in by_kind["temperature"]] == [60_000, 61_000]
    assert record["throttle_events"] == 12
    assert power.draws(record)["server"] == (640, "ACPI meter", None)
    assert power.draws(record)["cpu"].reason == "RAPL claims 0 W"


def test_a_sensor_that_never_answers_holds_up_nothing(tmp_path):
    probe = synthetic_tree(tmp_path, sensors.meter(0, 640))
    file = probe.path("sys/class/hwmon/hwmon0/device/power1_average")
    file.unlink()
    os.mkfifo(file)
    with closing(Sensors({"cpus": [0], "power": True}, tmp_path, probe)) as instrument:
        instrument.start()
        for _second in range(20):
            instrument.tick()
        instrument.stop()
        drawn = power.draws(instrument.result())["server"]
    assert (drawn.watts, drawn.reason.startswith("ACPI meter gave no reading in time")) == (None, True)
