import json

import pytest

from plugins.plugin_utils.core import roledata
from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.core.variables import Variables
from plugins.plugin_utils.lock.revisions import current_revision
from plugins.plugin_utils.run.options import RunOptions, as_resumed
from tests.fixtures.plans import select


@pytest.mark.parametrize("name", ["benchmark_resume", "benchmark_extend"])
@pytest.mark.parametrize(("stored", "searches"), [({}, False), ({"revision": current_revision()}, True)])
def test_a_resumed_run_keeps_the_experiment_of_the_release_that_began_it(tmp_path, stored, searches, name):
    (tmp_path / "run.json").write_text(json.dumps({"format": 1, **stored}))

    values = as_resumed({"benchmark_experiment": "vendor_poc", name: str(tmp_path)})

    assert any(point.peak for point in select(**values).points) == searches


def test_an_earlier_experiment_still_skips_the_variants_that_the_inventory_cannot_carry(tmp_path):
    (tmp_path / "run.json").write_text('{"format": 1}')
    pool = {"name": "data", "drives": {"count": 2}, "layout": "raid0", "mount": "/data", "disposable": True}

    found = select(
        storage_pools=[pool], **as_resumed({"benchmark_experiment": "layouts", "benchmark_resume": str(tmp_path)})
    )

    assert {it["variant"]["storage_pools.data.layout"] for it in found.skipped} == {"raid6"}


@pytest.mark.parametrize(
    ("names", "stored", "words"),
    [
        (["benchmark_extend"], {"reported": True}, "benchmark_extend: .* holds figures that somebody reported"),
        (["benchmark_resume"], {"reported": True}, "benchmark_resume: .* holds figures that somebody reported"),
        (["benchmark_extend"], {"run": "other tool"}, "is not one that benchmark wrote"),
        (["benchmark_extend", "benchmark_resume"], {}, "benchmark_resume is set too"),
    ],
)
def test_runs_that_cannot_be_carried_on(tmp_path, names, stored, words):
    (tmp_path / "run.json").write_text(json.dumps({"format": 1, **stored}))
    variables = Variables({**roledata.defaults(), **dict.fromkeys(names, str(tmp_path))})

    with pytest.raises(LabError, match=words):
        RunOptions.read(variables, ()).check_stored_run(variables)
