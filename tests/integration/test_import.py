"""The import playbook, run by ansible-playbook from another folder."""

from plugins.plugin_utils.results.reader import read_run
from tests.fixtures.report.schemas import run_folder_violations
from tests.fixtures.reported.sent import as_json, captured


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_mail_becomes_a_run_folder_that_is_never_overwritten(play, tmp_path):
    outputs = [captured(it) for it in ("fio_psync_depth", "sysbench_read_write", "wrk_not_found", "fio_failed")]
    text = "Hello,\n" + "\n".join(outputs).replace("deep", "{{7*7}}") + as_json("fio_randread")[:900]
    (tmp_path / "their mail.txt").write_bytes(text.replace("\n", "\r\n> ").encode("utf-16"))
    arguments = "import", "-e", 'import_path="their mail.txt" import_output=results/claims import_host=dell'
    folder = tmp_path / "results/claims"

    code, output = play(*arguments, "--check")
    assert (code, (tmp_path / "results").exists()) == (0, False), output

    code, output = play(*arguments, "-vv")
    assert code == 0, output
    for expected in ("4 results for dell", "22.9k/s", "queue_depth", "invalid: error_answers", "JSON is cut short"):
        assert expected in output
    run = read_run(folder)
    assert (run.info["reported"], run_folder_violations(folder)) == (True, [])
    assert [(it.host, it.reported, it.status) for it in run.samples] == [
        ("dell", True, status) for status in ("suspect", "suspect", "invalid", "failed")
    ]
    assert run.samples[0].workload.params["job"] == "{{7*7}}"
    written = contents(tmp_path / "results")
    assert "hunter2" not in output + str(written)

    code, output = play(*arguments)
    assert (code, "changed=0" in output) == (0, True), output
    code, output = play(*arguments, "-e", "import_host=hpe")
    assert (code, "exists, and holds something else" in output) == (2, True), output
    assert contents(tmp_path / "results") == written

    code, output = play("report", "-e", "report_run=results/claims")
    assert code == 0, output
    assert "unchecked" in (folder / "report.html").read_text()


def test_nothing_found_and_a_misspelt_variable_are_refused(play, tmp_path):
    (tmp_path / "mail.txt").write_text("We saw about a million IOPS with fio.\n")
    code, output = play("import", "-e", "import_path=mail.txt")
    assert (code, "No result of fio, sysbench or wrk was found" in output) == (2, True), output
    code, output = play("import", "-e", "import_path=mail.txt import_ouput=run")
    assert (code, 'Did you mean \\"import_output\\"' in output) == (2, True), output
    assert [file.name for file in tmp_path.iterdir()] == ["mail.txt"]


def test_an_inventorys_own_import_variables_disturb_no_other_playbook(play, tmp_path):
    own = "import_hosts=a import_paths=b import_path='{{ not_defined }}'"
    (tmp_path / "lab.ini").write_text(f"[lab_servers]\nsut1 ansible_ssh_executable=/bin/false {own}\n")
    code, output = play("validate", "-i", "lab.ini")
    assert code == 0, output
