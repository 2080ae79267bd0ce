import hashlib
import json
import tarfile

import pytest

from plugins.module_utils.mysql import accounts, build, datadir, layout, settling, tidying
from plugins.module_utils.system.errors import ServiceError, StateError
from plugins.module_utils.system.probe import Probe


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "8.0-16k"
    for schema in ("mysql", "sys", "#innodb_redo", "benchlab_2x100"):
        (folder / schema).mkdir(parents=True)
    (folder / "benchlab_2x100/sbtest1.ibd").write_text("rows")
    (folder / "auto.cnf").write_text("[auto]\nserver-uuid=aaaa\n")
    (folder / "benchlab.json").write_text(json.dumps({"format": 1, "lab": "lab", "uuid": "aaaa"}))
    return folder


def test_our_datadir_is_known_and_can_be_removed(data):
    expected = {"empty": False, "lab": "lab", "foreign_schemas": [], "datasets": {"benchlab_2x100": 4}}
    assert datadir.read(Probe(), str(data)) == expected
    datadir.remove(str(data), "lab")
    assert not data.exists()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: (data / "benchlab.json").unlink(),
        lambda data: (data / "auto.cnf").write_text("server-uuid=restored-from-a-backup"),
        lambda data: (data / "benchlab.json").write_text('{"format": 1, "lab": "other", "uuid": "aaaa"}'),
    ],
)
def test_a_datadir_that_is_not_ours_is_neither_started_on_nor_removed(data, spoil):
    spoil(data)
    before = sorted(data.parent.rglob("*"))
    with pytest.raises(ServiceError):
        datadir.prepare({"datadir": str(data), "redo": None}, "/absent/mysqld", "lab")
    with pytest.raises(ServiceError):
        datadir.remove(str(data), "lab")
    assert sorted(data.parent.rglob("*")) == before


def test_a_schema_of_the_users_keeps_the_datadir_even_with_our_prefix(data):
    (data / "benchlab_notes").mkdir()
    with pytest.raises(ServiceError, match="was kept"):
        datadir.remove(str(data), "lab")
    assert (data / "benchlab_2x100/sbtest1.ibd").exists()


def test_a_newer_mark_is_refused(data):
    (data / "benchlab.json").write_text('{"format": 2}')
    with pytest.raises(StateError, match="newer"):
        datadir.remove(str(data), "lab")


@pytest.mark.parametrize(
    ("programs", "intact", "message"),
    [(["mysqld", "mysql"], False, "arrived with"), (["mysql"], True, "no bin/mysqld")],
)
def test_a_bad_archive_leaves_nothing_behind(tmp_path, programs, intact, message):
    archive = tmp_path / "mysql.tar"
    with tarfile.open(archive, "w") as packed:
        for program in programs:
            packed.add(__file__, f"top/bin/{program}")
    checksum = hashlib.sha256(archive.read_bytes() if intact else b"").hexdigest()
    with pytest.raises(ServiceError, match=message):
        build.unpack(archive, checksum, tmp_path / "build", {})
    assert list(tmp_path.iterdir()) == []


def test_the_summary_of_accounts_holds_no_hash():
    def row(user, host, method, hashed, locked=False):
        return {"user": user, "host": host, "method": method, "hash": hashed, "locked": locked, "granted": 1}

    rows = [
        row("root", "localhost", "auth_socket", ""),
        row("benchlab", "192.0.2.2", accounts.METHOD, "*NEW"),
        row("benchlab", "192.0.2.3", accounts.METHOD, "*OLD"),
        row("", "%", "caching_sha2_password", "?"),
        row("test", "%", "caching_sha2_password", ""),
        row("retired", "%", "caching_sha2_password", "", locked=True),
    ]
    assert accounts.summarise(rows, "*NEW") == {
        "hosts": ["192.0.2.2", "192.0.2.3"],
        "working": ["192.0.2.2"],
        "open": [["", "%"], ["test", "%"]],
        "root": "auth_socket",
    }


def test_a_roomy_dataset_is_ours(data):
    (data / layout.schema_name(2, 100, roomy=True)).mkdir()
    seen = datadir.read(Probe(), str(data))
    assert (sorted(seen["datasets"]), seen["foreign_schemas"]) == (["benchlab_2x100", "benchlab_2x100_roomy"], [])


def test_slices_cover_every_id_once():
    assert layout.slices(500_001) == [(1, 250_000), (250_001, 500_000), (500_001, 500_001)]
    assert (layout.slices(120, 101), layout.slices(100, 101)) == ([(101, 120)], [])


@pytest.mark.parametrize(
    ("before", "after", "worth_waiting"),
    [
        ((900_000, 5000), (400_000, 80_000), True),
        ((20, 900_000), (25, 400_000), True),
        ((50_000, 0), (50_000, 0), False),
        ((25, 5000), (20, 6000), False),
    ],
)
def test_settling_goes_on_only_while_the_backlog_shrinks(before, after, worth_waiting):
    backlogs = ({"unpurged_transactions": history, "dirty_pages": dirty} for history, dirty in (before, after))
    assert settling.shrinking(*backlogs) is worth_waiting


def test_a_few_pages_are_no_drift():
    loaded = {"rows": 100_000, "index": 8000}
    assert tidying.drifted(loaded, {"rows": 100_016, "index": 7984}, 16) == set()
    assert tidying.drifted(loaded, {"rows": 100_016, "index": 8400}, 16) == {"index"}
