import pytest

from plugins.plugin_utils.core import steps
from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.core.members import looks_like_control_node
from plugins.plugin_utils.core.plan import Plan, Setting
from plugins.plugin_utils.core.readback import faults


def test_a_late_refusal_stops_the_first_role():
    assert steps.refusals({"storage": Plan(actions=["build"]), "mysql": Plan(refusals=["no"])}) == ["no"]


def test_a_blocker_refuses_only_when_no_earlier_work_can_clear_it():
    blocked = Plan(blockers=["not mounted"], actions=["start"])
    assert steps.refusals({"storage": Plan(actions=["mount"]), "nginx": blocked}) == []
    assert steps.refusals({"storage": Plan(), "nginx": blocked}) == ["not mounted"]


def test_all_packages_come_first_in_one_step():
    plans = {
        "storage": Plan(packages=["mdadm"], actions=["build"]),
        "kernel": Plan(),
        "nginx": Plan(packages=["nginx"]),
    }
    assert [(step.role, step.apply) for step in steps.pending(plans, "apply")] == [
        ("lab", {"packages": ["mdadm", "nginx"]}),
        ("storage", {}),
    ]


def test_a_change_that_does_not_read_back_is_not_made_for_ever():
    step = steps.RoleStep("kernel", "apply", ["set a"], {})
    steps.check_progress(step, [{"role": "kernel", "actions": ["set a", "set b"]}])
    with pytest.raises(LabError, match="do not read back: set a"):
        steps.check_progress(step, [{"role": "kernel", "actions": ["set a"]}])
    with pytest.raises(LabError, match="do not read back"):
        steps.check_progress(step, [{"role": "kernel", "actions": [str(n)]} for n in range(steps.MOST_PASSES)])


@pytest.mark.parametrize(
    ("status", "tolerate", "count"),
    [
        ("applied", (), 0),
        ("unsupported", (), 0),
        ("kernel_managed", (), 0),
        ("drifted", (), 1),
        ("drifted", ("pending_reboot",), 1),
        ("pending_reboot", (), 1),
        ("pending_reboot", ("pending_reboot",), 0),
    ],
)
def test_which_statuses_fail(status, tolerate, count):
    setting = {"role": "kernel", **vars(Setting("thp", "never", "always", status))}
    assert len(faults({"settings": [setting], "refusals": [], "pending": []}, tolerate)) == count


def test_work_that_no_setting_shows_is_a_fault_too():
    assert faults({"settings": [], "refusals": [], "pending": ["nginx: restart"]}) == ["Still to do: nginx: restart."]


@pytest.mark.parametrize(
    ("host", "connection", "control"),
    [
        ("localhost", {}, True),
        ("sut1", {"ansible_connection": "ansible.builtin.local"}, True),
        ("sut1", {"ansible_host": "127.0.0.1", "ansible_port": "22"}, True),
        ("sut1", {"ansible_host": "127.0.0.1", "ansible_port": 2222}, False),
        ("sut1", {}, False),
    ],
)
def test_the_control_node_is_recognised(host, connection, control):
    assert looks_like_control_node(host, connection) is control
