import pickle

import pytest

from plugins.plugin_utils.core.messages import NO_PROGRESS, Position, message
from plugins.plugin_utils.core.screen import Screen
from plugins.plugin_utils.core.steps import in_brief


def test_a_remark_is_made_once_for_its_subject():
    screen, said = Screen(), pickle.loads(pickle.dumps(message("whole", "brief", subject="steal", remark=": why")))
    assert [said, screen.brief(said), screen.brief(said)] == ["whole", "brief: why", "brief"]


def test_an_error_is_said_once_and_every_host_is_named():
    screen = Screen()
    shown = [screen.error(host, f"{host}: No room.\n{host}: Free some.") for host in ("a", "b", "b")]
    assert shown == ["a: No room.\na: Free some.", "b: failed as above.", ""]


def test_the_bar_follows_the_slowest_server_and_goes_at_the_end():
    screen = Screen()
    for position in (Position("", 0, 1, 900), Position("a", 9, 10, 60), Position("b", 5, 10, 600)):
        screen.brief(message("", progress=position))
    assert screen.bar(100, 0).startswith(f"[{'#' * 20}{'-' * 20}]  50%  10 min left, until ")
    screen.brief(message("", progress=NO_PROGRESS))
    assert screen.bar(100, 0) == ""


@pytest.mark.parametrize("columns", [10, 40, 80])
def test_the_bar_never_wraps(columns):
    screen = Screen(progress={"a": Position("a", 1, 2000, 200000)})
    assert 0 < len(screen.bar(columns, 0)) < columns


def test_changes_in_brief_count_what_they_leave_out():
    actions = ["write /etc/a", "write /etc/b", *(f"set {it}" for it in "abcdefgh")]
    assert in_brief(actions) == "write 2 files; set a; set b; set c; set d; set e; and 3 more"
