import os
import subprocess

import pytest

from plugins.module_utils.system import lease
from plugins.module_utils.system.errors import StateError
from plugins.plugin_utils.core.holder import stands_against, this_holder


def test_a_lease_keeps_another_holder_out_until_it_is_broken_or_released(tmp_path):
    lease.hold(tmp_path, "first", "a", 60)
    with pytest.raises(StateError, match='Run "first" is measuring here'):
        lease.hold(tmp_path, "second", "b", 60)
    lease.release(tmp_path, "b")
    assert lease.read_lease(tmp_path)["holder"] == "a"
    lease.hold(tmp_path, "second", "b", 60, breaking="a")
    lease.release(tmp_path, "b")
    assert lease.read_lease(tmp_path) is None


def test_a_lease_expires(tmp_path):
    lease.hold(tmp_path, "first", "a", -1)
    lease.hold(tmp_path, "second", "b", 60)
    assert lease.read_lease(tmp_path)["run"] == "second"


def test_a_holder_on_this_control_node_counts_while_it_lives():
    machine = this_holder().rpartition("/")[0]
    gone = subprocess.Popen(["true"])
    gone.wait()
    alive = {"run": "r", "holder": f"{machine}/{os.getppid()}"}
    assert stands_against(alive, "r", None)
    assert not stands_against(alive, None, "r")
    assert not stands_against({"run": "r", "holder": f"{machine}/{gone.pid}"}, None, None)
    assert not stands_against({"run": "r", "holder": this_holder()}, None, None)


def test_a_holder_elsewhere_gives_way_to_its_own_run_only():
    held = {"run": "r", "holder": "elsewhere/1"}
    assert stands_against(held, "other", None)
    assert not stands_against(held, "r", None)


@pytest.mark.parametrize(("text", "complaint"), [('{"format": 2}', "newer benchlab.poc"), ("{", "cannot be read")])
def test_a_record_that_cannot_be_trusted_is_refused(tmp_path, text, complaint):
    (tmp_path / "variant.json").write_text(text)
    with pytest.raises(StateError, match=complaint):
        lease.read_journal(tmp_path)
