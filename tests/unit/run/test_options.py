import json

import pytest

from plugins.plugin_utils.lock.revisions import current_revision
from plugins.plugin_utils.run.options import as_resumed
from tests.fixtures.plans import select


@pytest.mark.parametrize(("stored", "searches"), [({}, False), ({"revision": current_revision()}, True)])
def test_a_resumed_run_keeps_the_experiment_of_the_release_that_began_it(tmp_path, stored, searches):
    (tmp_path / "run.json").write_text(json.dumps({"format": 1, **stored}))

    values = as_resumed({"benchmark_experiment": "vendor_poc", "benchmark_resume": str(tmp_path)})

    assert any(point.peak for point in select(**values).points) == searches


def test_an_earlier_experiment_still_skips_the_variants_that_the_inventory_cannot_carry(tmp_path):
    (tmp_path / "run.json").write_text('{"format": 1}')
    pool = {"name": "data", "drives": {"count": 2}, "layout": "raid0", "mount": "/data", "disposable": True}

    found = select(
        storage_pools=[pool], **as_resumed({"benchmark_experiment": "layouts", "benchmark_resume": str(tmp_path)})
    )

    assert {it["variant"]["storage_pools.data.layout"] for it in found.skipped} == {"raid6"}
