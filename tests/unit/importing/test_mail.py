"""What mail programs, terminals and Windows do to the tools' output changes no result."""

import html
import json
import textwrap
from email.message import EmailMessage

import pytest

from plugins.plugin_utils.importing.mail import delivery, without_secrets
from tests.fixtures.reported.sent import as_json, as_text, captured, collected

PARTS = [as_text("fio_mixed"), captured("sysbench_read_write"), as_json("fio_randread"), captured("wrk_keepalive")]
LETTER = (
    "Hello,\n\nwe ran fio and sysbench {twice}:\n\n" + "\nAnd then, with wrk at hand:\n\n".join(PARTS) + "\nRegards\n"
)


def results(content):
    found = collected(content)
    assert found.losses == []
    return [{key: it[key] for key in ("case", "params", "metrics", "status")} for it in found.samples]


def each_line(change):
    return "\n".join(map(change, LETTER.split("\n")))


def wrapped(line):
    return textwrap.fill(line, 72, break_long_words=False, break_on_hyphens=False)


def as_html(text):
    lines = (html.escape(line).replace("  ", "&nbsp; ") for line in text.split("\n"))
    return "<html><body>" + "".join(f"<p class=MsoNormal>\n<span>{line}</span></p>\n" for line in lines)


def mail(body, attachment=None, **how):
    message = EmailMessage()
    message["From"], message["Subject"] = "presales@vendor.example", "Results"
    message.set_content(body, **how)
    if attachment is not None:
        message.add_attachment(attachment, maintype="application", subtype="octet-stream", filename="../../out.log")
    return message


def with_both_bodies():
    message = mail(LETTER)
    message.add_alternative(as_html(LETTER), subtype="html")
    return message


def forwarded():
    message = mail("See below.")
    message.add_attachment(mail(LETTER, cte="base64"))
    return message


FORMS = {
    "crlf": LETTER.replace("\n", "\r\n"),
    "cr": LETTER.replace("\n", "\r"),
    "bom": LETTER.encode("utf-8-sig"),
    "utf-16": LETTER.replace("\n", "\r\n").encode("utf-16"),
    "windows": LETTER.replace("  ", "\xa0 ").replace("Regards", "Grüße").encode("cp1252"),
    "non-breaking": LETTER.replace(" ", "\xa0"),
    "quoted": each_line(lambda line: f"> > {line}"),
    "wrapped": each_line(wrapped),
    "double spaced": LETTER.replace("\n", "\n\n"),
    "collapsed": each_line(lambda line: " ".join(line.split())),
    "colours": each_line(lambda line: f"\x1b[32m{line}\x1b[0m"),
    "dashes": LETTER.replace(" --", " \u2013"),
    "continued": LETTER.replace(" --", " \\\n  --"),
    "prompt": LETTER.replace("$ ", "[root@r760 ~]# sudo /usr/bin/"),
    "html": as_html(LETTER),
    "eml": bytes(mail(LETTER.replace("  ", "\xa0 "), cte="quoted-printable")),
    "eml in html": bytes(mail(as_html(LETTER), subtype="html")),
    "eml in both": bytes(with_both_bodies()),
    "attached": bytes(mail("Attached.", LETTER.encode("utf-16"))),
    "forwarded": bytes(forwarded()),
    "with a reply that quotes it": LETTER + each_line(lambda line: f"> {line}"),
}


def test_several_outputs_in_a_letter_are_what_each_is_alone():
    assert results(LETTER) == [result for part in PARTS for result in results(part)]
    assert len(results(LETTER)) == len(PARTS)


@pytest.mark.parametrize("form", FORMS)
def test_the_form_changes_nothing(form):
    assert results(FORMS[form]) == results(LETTER)


def test_the_text_is_kept_as_it_came_and_each_sample_names_its_line():
    found = collected(text := "Hello\r\n> " + captured("wrk_keepalive").replace("\n", "\r\n> "))
    assert found.raw == {"raw/1-sent.txt": text}
    assert (found.samples[0]["source"], found.samples[0]["raw"]) == ({"file": "sent.txt", "line": 3}, [*found.raw])


def test_an_attachments_name_stays_within_the_run_folder():
    assert [*collected(FORMS["attached"]).raw] == ["raw/1-out.log"]


def test_a_password_reaches_neither_the_samples_nor_the_copy():
    assert "hunter2" in LETTER
    found = collected(LETTER)
    assert "hunter2" not in json.dumps([found.samples, found.raw])


@pytest.mark.parametrize(
    "line",
    [
        "sysbench --mysql-password='a hunter2' run",
        "sysbench --pgsql-password hunter2 run",
        "MYSQL_PWD=hunter2 sysbench run",
        "mysql -uroot -phunter2 run",
        'wrk -H "Authorization: Bearer hunter2" run',
        "wrk http://admin:hunter2@shop/ run",
        'wrk "http://shop/?token=hunter2" run',
        '"http_s3_key" : "hunter2", run',
    ],
)
def test_other_secrets(line):
    masked = without_secrets(line)
    assert ("hunter2" in masked, masked.endswith(" run"), masked.count('"')) == (False, True, line.count('"'))


def test_a_folder_is_read_without_its_hidden_files_links_and_runs(tmp_path):
    for name in ("sent/day 1/a.log", "sent/._a.log", "sent/run/samples.jsonl", "private.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("text")
    (tmp_path / "sent/link").symlink_to(tmp_path / "private.txt")
    (tmp_path / "sent/more.zip").write_bytes(b"PK\x03\x04\0\0")
    found = delivery(tmp_path / "sent")
    assert [it.name for it in found.texts] == ["day 1/a.log"]
    assert found.unread[0].startswith("more.zip was not read: it is an archive")
