import io
import json
import subprocess
import tarfile
from pathlib import Path

import pytest

from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.core.variables import Variables
from plugins.plugin_utils.pack import jobs
from plugins.plugin_utils.report.differences import differences
from plugins.plugin_utils.results.reader import read_run
from tests.fixtures.record.synthetic import server, setting
from tests.fixtures.report.schemas import violations
from tests.fixtures.report.synthetic import peak_search, repeats

HOST = "zeus.acme.example"
PRIVATE = (
    "zeus",
    "acme",
    "rack7",
    "10.20.30.4",
    "2001:db8",
    "synserial",
    "44ab12cd",
    "chassis-99812",
    "hera",
    "falcon",
)


def make_run(root, host=HOST):
    folder = root / "runs" / "zeus-monday"
    settings = [setting("nginx", "directives", ["allow 10.20.30.41;"])]
    lost = {"sut2": "ssh: connect to host hera.acme.example port 22: No route to host"}
    samples = repeats(100, host=host, raw={"output": f"raw/{host}/1.txt"})
    pilots, _repeats = peak_search(host, 4e5, 4, reason=f"ssh to\n{host} at 10.20.30.40")
    files = {
        "pilots.jsonl": "".join(json.dumps(pilot) + "\n" for pilot in pilots),
        "run.json": json.dumps({"format": 1, "run": folder.name, "hosts": [host, "sut2"], "lost": lost}),
        f"hosts/{host}.json": json.dumps(server().record(root / "tree", settings, host, address="10.20.30.40")),
        "samples.jsonl": "".join(json.dumps(sample) + "\n" for sample in samples),
        f"raw/{host}/1.txt": "ZEUS rack7-node3 http://10.20.30.40:80 [2001:db8::7] nvme-SYNSERIAL0 Falcon 98576.25\n",
        "report.html": f"<h1>{host}</h1>",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def run(tmp_path):
    return make_run(tmp_path)


def pack(run, **variables):
    return Path(jobs.pack(Variables({"pack_run": str(run), **variables})).result["path"])


def unpack(archive, dry_run=False, **variables):
    given = {"pack_archive": str(archive), "pack_destination": str(archive.parent / "arrived"), **variables}
    return Path(jobs.unpack(Variables(given), dry_run).result["path"])


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def repacked(archive, change):
    """The archive after `change` has had its way with the files in it."""
    with tarfile.open(archive) as tar:
        files = {member.name: tar.extractfile(member).read() for member in tar}
    change(files)
    with tarfile.open(archive.with_name("other.tar.gz"), "w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return archive.with_name("other.tar.gz")


def test_masked_pilots_keep_their_figures_and_are_drawn_under_the_stand_in(run):
    file = run / "pilots.jsonl"
    file.write_text(file.read_text().replace("ssh to", "\\u00e4zeus ssh to"))  # masking the JSON as text would miss it
    arrived = unpack(pack(run, pack_mask=True))
    before, after = read_run(run).pilots, read_run(arrived).pilots
    assert [(it.load, it.operations, it.p99) for it in after] == [(it.load, it.operations, it.p99) for it in before]
    assert {it.sample.host for it in after} == {it.host for it in read_run(arrived).samples} != {HOST}
    assert "zeus" not in (arrived / "pilots.jsonl").read_text()
    assert "Throughput against numjobs" in (arrived / "report.html").read_text()


def test_a_run_arrives_whole_and_the_usual_tools_can_check_it(run):
    before = contents(run)
    archive = pack(run)
    arrived = unpack(archive)
    assert contents(run) == before
    assert contents(arrived).items() > before.items()
    assert violations("pack", json.loads((arrived / "pack.json").read_text())) == []
    for folder, name in ((archive.parent, f"{archive.name}.sha256"), (arrived, "SHA256SUMS")):
        assert subprocess.run(["sha256sum", "--quiet", "--strict", "-c", name], cwd=folder, check=False).returncode == 0
    assert pack(arrived).read_bytes() == archive.read_bytes()


def test_masking_leaves_no_name_address_or_serial_and_every_figure(run):
    (run / "zeus.png").write_bytes(b"\x89PNG zeus")
    archive = pack(run, pack_mask=True, pack_mask_words="falcon")
    arrived = unpack(archive)
    everything = f"{archive.name} {arrived.name} {contents(arrived)}".lower()
    assert [word for word in PRIVATE if word in everything] == []
    original, masked = read_run(run), read_run(arrived)
    assert [it.metrics for it in masked.samples] == [it.metrics for it in original.samples]
    assert {it.host for it in masked.samples} == masked.records.keys() == {"server2"}
    assert differences(original.records[HOST], masked.records["server2"]) == []
    raw = json.loads((arrived / "samples.jsonl").read_text().splitlines()[0])["raw"]["output"]
    assert (arrived / raw).read_text().endswith(" 98576.25\n")
    assert "server2" in (arrived / "report.html").read_text()


@pytest.mark.parametrize("host", ["fio", "valid", "metrics", "s", "server1"])
def test_a_host_named_like_a_word_of_the_format_does_not_garble_it(tmp_path, host):
    run = make_run(tmp_path, host)
    original, masked = read_run(run), read_run(unpack(pack(run, pack_mask=True)))
    assert [it[3:9] for it in masked.samples] == [it[3:9] for it in original.samples]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda files: files.update({"zeus-monday/samples.jsonl": b""}), "samples.jsonl was changed"),
        (lambda files: files.pop("zeus-monday/run.json"), "run.json is missing"),
        (lambda files: files.update({"zeus-monday/more.txt": b""}), "more.txt was added"),
        (lambda files: files.pop("zeus-monday/SHA256SUMS"), "not made by the playbook pack"),
        (lambda files: files.update({"zeus-monday/pack.json": b'{"format": 2}'}), "newer benchlab.poc"),
        (lambda files: files.update({"../outside.txt": b""}), "no plain file inside a run"),
    ],
)
def test_an_altered_archive_is_refused_and_leaves_nothing(run, change, message):
    archive = repacked(pack(run), change)
    with pytest.raises(LabError, match=message):
        unpack(archive)
    assert list((archive.parent / "arrived").iterdir()) == []


def test_a_download_that_was_cut_short(run):
    archive = pack(run)
    archive.write_bytes(archive.read_bytes()[:-300])
    with pytest.raises(LabError, match="has the checksum"):
        unpack(archive)
    with pytest.raises(LabError, match="is damaged"):
        unpack(archive.rename(archive.with_name("alone.tgz")))


def test_the_senders_checksum_counts_before_the_file_beside_the_archive(run):
    with pytest.raises(LabError, match=f"not {'ab' * 32}"):
        unpack(pack(run), pack_sha256="ab" * 32)


def test_nothing_is_overwritten(run):
    archive = pack(run)
    assert not unpack(archive, dry_run=True).parent.exists()
    (unpack(archive) / "notes.txt").write_text("mine")
    with pytest.raises(LabError, match="exists and differs"):
        unpack(archive)
    with pytest.raises(LabError, match="exists and differs"):
        pack(run, pack_mask=True, pack_archive=str(archive))


def test_a_link_out_of_the_run_is_not_followed(run, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    (run / "link").symlink_to(tmp_path / "private.txt")
    with pytest.raises(LabError, match="not a plain file"):
        pack(run)
