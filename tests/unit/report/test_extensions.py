import pytest

from plugins.plugin_utils.report.extensions import extension_caveats
from plugins.plugin_utils.results.reader import read_run
from tests.fixtures.report.synthetic import repeats, write_run

POINTS, REPEATS = {"points_added": 1, "repeats_added": 0}, {"points_added": 0, "repeats_added": 5}


def caveats(folder, extensions):
    return extension_caveats(read_run(write_run(folder, repeats(1000), {"extensions": extensions})))


@pytest.mark.parametrize("extensions", [None, [], "yes", [{"points_added": 0, "repeats_added": 0}]])
def test_a_run_that_gained_no_counted_sample_has_no_caveat(tmp_path, extensions):
    assert caveats(tmp_path, extensions) == []


@pytest.mark.parametrize(
    ("extensions", "start"),
    [
        ([POINTS], "extended after results were seen, by 1 more point, so"),
        ([REPEATS, REPEATS], "extended twice after results were seen, by 10 more repeats, so"),
        ([POINTS, REPEATS, POINTS], "extended 3 times after results were seen, by 2 more points and 5 more repeats,"),
        ([{"points_added": "many"}], "extended after results were seen, so"),
    ],
)
def test_one_sentence_tells_of_all_extensions(tmp_path, extensions, start):
    (sentence,) = caveats(tmp_path, extensions)
    assert sentence.startswith(f"The run was {start}")
