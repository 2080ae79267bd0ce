"""What runs on the hosts: the MTU's proof and the round trips over loopback, and links on a synthetic /sys."""

import socket
import subprocess
import sys
import time

import pytest

from plugins.module_utils.suites import network_link, network_mtu
from plugins.module_utils.suites.network_mtu import Exchange
from plugins.module_utils.system.errors import SampleError
from plugins.plugin_utils.contract import load
from plugins.plugin_utils.suites.network import round_trips
from tests.fixtures.files import synthetic_tree

LOOPBACK = "127.0.0.1"


def free_port():
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="module")
def port():
    port = free_port()
    with subprocess.Popen([sys.executable, "-c", round_trips.source("echo_server.py"), LOOPBACK, str(port)]) as server:
        while server.poll() is None:
            with socket.socket() as attempt:
                if attempt.connect_ex((LOOPBACK, port)) == 0:
                    break
            time.sleep(0.02)
        yield port
        server.terminate()


def ping_pong(port, size):
    argv = [sys.executable, "-c", round_trips.source(round_trips.CLIENT), LOOPBACK, str(port), str(size), "1"]
    return subprocess.run(argv, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("mtu", [1280, 1500, 9000])
def test_the_packet_is_the_segment_with_its_headers(port, mtu):
    found = network_mtu.exchange(LOOPBACK, port, mtu - 40)
    assert (found.echoed, found.packet) == (True, mtu)


def test_a_closed_port_is_named():
    with pytest.raises(SampleError, match=r"Port \d+ of 127.0.0.1 cannot be reached"):
        network_mtu.prove(LOOPBACK, free_port())


def test_a_segment_that_does_not_come_back_is_lost(monkeypatch):
    monkeypatch.setattr(network_mtu, "SECONDS_FOR_AN_ECHO", 0.05)
    with socket.create_server((LOOPBACK, 0)) as silent:
        assert not network_mtu.exchange(*silent.getsockname()).echoed


def after_loss(largest):
    def attempt(segment):
        packet = min(segment + 40, 9000)
        return Exchange(packet <= largest, packet - 52, packet, "192.0.2.2", "192.0.2.1")

    return network_mtu._after_loss(attempt(8960)._replace(echoed=False), attempt)


@pytest.mark.parametrize("largest", [576, 1450, 1500, 8999])
def test_a_black_hole_is_measured_to_the_byte(largest):
    with pytest.raises(SampleError, match=f"Packets of 9000 bytes .* passes has {largest}\\."):
        after_loss(largest)


def test_a_loss_by_chance_is_no_black_hole_and_neither_is_total_silence():
    assert after_loss(9000).packet == 9000
    with pytest.raises(SampleError, match="not even small packets"):
        after_loss(0)


@pytest.mark.parametrize("size", [1, 65536])
def test_the_timed_round_trips_fill_their_second(port, size):
    result = load.result("ping_pong", ping_pong(port, size).stdout)

    assert [sum(count for _seconds, count in result["histogram"])] == result["series"]
    assert 0.3 < sum(seconds * count for seconds, count in result["histogram"]) / result["seconds"] < 1.01


def test_round_trips_without_a_server_end_with_a_sentence():
    done = ping_pong(free_port(), 1)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("The connection to the server failed")


def synthetic_bond(root, second):
    """A VLAN on a bond of two ports, beside a management NIC. The names are those of the kernel's sysfs-class-net."""
    port = {"device/vendor": "0x15b3", "speed": "100000", "carrier": "1", "bonding_slave/state": "active"}
    nics = {
        "bond0.101": {"mtu": "9000", "lower_bond0/mtu": "9000"},
        "bond0": {"lower_ens1f0/mtu": "9000", "lower_ens1f1/mtu": "9000", "speed": "200000"},
        "ens1f0": {**port, "statistics/rx_bytes": "7"},
        "ens1f1": {**port, **second},
        "eno1": {"device/vendor": "0x8086", "speed": "1000", "carrier": "1"},
    }
    files = {f"/sys/class/net/{nic}/{name}": text for nic, own in nics.items() for name, text in own.items()}
    return network_link.read_link(synthetic_tree(root, files), "bond0.101")


@pytest.mark.parametrize(
    ("second", "active"), [({}, True), ({"bonding_slave/state": "backup"}, False), ({"carrier": "0"}, False)]
)
def test_a_vlan_on_a_bond_stands_for_the_bonds_ports(tmp_path, second, active):
    link = synthetic_bond(tmp_path, second)

    assert (link["mtu"], link["ports"]["ens1f0"]["counters"]["rx_bytes"]) == (9000, 7)
    assert {name: (it["speed"], it["active"]) for name, it in link["ports"].items()} == {
        "ens1f0": (12.5e9, True),
        "ens1f1": (12.5e9, active),
    }
