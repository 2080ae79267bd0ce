from plugins.plugin_utils.contract.point import Point
from plugins.plugin_utils.run import progress, schedule
from plugins.plugin_utils.run.folder import RunFolder
from plugins.plugin_utils.run.state import Run


def test_servers_that_take_turns_each_count_their_own_samples(tmp_path):
    points = [Point("fio", "randread_4k", repeats=2), Point("wrk", "keepalive", repeats=2, remote=True)]
    steps = schedule.build({"a": points, "b": points}, {"a": ["load"], "b": ["load"]}, 0)
    run = Run("run", RunFolder(tmp_path), 0, True, 60, steps, spending=[{}] * (len(steps) + 2))

    shown = [
        progress.position(run, host, [True] * len(steps), index, 0)[:3]
        for index, step in enumerate(steps)
        for host in step.servers
    ]

    assert len(steps) == 6
    assert sorted(shown) == [(host, done, 4) for host in "ab" for done in (1, 2, 3, 4)]


def test_a_short_label_keeps_what_tells_points_apart():
    swept = [Point("fio", "randread_4k", {"size": "1G", "iodepth": depth}) for depth in (1, 32)]
    varied = Point("wrk", "keepalive", {"duration": "2s"}, {"nginx_profile": "tuned"})

    assert [progress.short_label(it, [*swept, varied]) for it in (*swept, varied)] == [
        "fio randread_4k iodepth=1",
        "fio randread_4k iodepth=32",
        "wrk keepalive [nginx_profile=tuned]",
    ]
