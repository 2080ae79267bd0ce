import base64
import json
import shlex

import pytest

from plugins.plugin_utils.core import vault
from plugins.plugin_utils.core.readback import settings_table
from plugins.plugin_utils.core.redaction import alike, redacted
from plugins.plugin_utils.lock.entry import entry_of
from plugins.plugin_utils.lock.sorting import differences
from plugins.plugin_utils.run.folder import RunFolder
from tests.fixtures.report.synthetic import sample

SECRET = "s3cr3t-Value"


@pytest.fixture(autouse=True)
def _forget():
    yield
    vault.forget()


@pytest.mark.parametrize("spelt", [str, json.dumps, repr, shlex.quote, str.upper, lambda it: " ".join(it.split())])
@pytest.mark.parametrize("secret", [SECRET, f'add_header  X-Key "it\'s {SECRET}";', f"é\\\n{SECRET}\n", f"a,{SECRET}"])
def test_a_secret_is_hidden_however_it_is_quoted_and_comes_back_whole(secret, spelt):
    vault.learn([secret])
    data = {"text": [f"before {spelt(secret)} after"], spelt(secret): 1}
    assert SECRET.lower() not in json.dumps(vault.hidden(data)).lower()
    assert vault.hidden(vault.hidden(data)) == vault.hidden(data)
    assert vault.revealed(vault.hidden(data)) == data


def test_a_short_secret_leaves_other_words_and_the_format_alone():
    vault.learn(["valid", "host", "18400", "ab"])
    record = {"host": "hosted", "status": "valid", "price": "18400", "reason": "ab"}
    assert vault.hidden(record) == record
    assert vault.FINGERPRINT.fullmatch(vault.hidden({"login": "host"})["login"])


def test_a_short_secret_is_hidden_in_a_key_that_names_a_file():
    vault.learn(["job7x"])
    (name,) = vault.hidden({"job7x.0.0": 4096})
    assert vault.FINGERPRINT.fullmatch(name.removesuffix(".0.0"))


def test_a_table_does_not_show_the_start_of_a_secret_that_it_cuts():
    vault.learn([long := base64.b64encode(bytes(range(60))).decode()])
    setting = {"role": "nginx", "name": "x", "wanted": long, "observed": None, "status": "drifted", "reason": None}
    assert long[:12] not in settings_table([setting])


def entry(text):
    setting = {"role": "nginx", "name": "directives", "wanted": text, "observed": text, "status": "applied"}
    return entry_of({"settings": [setting]})


@pytest.mark.parametrize("line", ["add_header X-Key {};", "add_header X-Token {};"])
def test_secrets_compare_as_equal_or_different_in_a_lock(line):
    vault.learn([SECRET, "an0ther-value"])
    one, other = entry(line.format(SECRET)), entry(line.format("an0ther-value"))
    assert SECRET not in repr(one)
    assert differences(one, entry(vault.hidden(line.format(SECRET))), {}) == []
    assert [it.name for it in differences(one, other, {})] == ["nginx.directives"]


def test_a_lock_without_fingerprints_still_matches():
    former = redacted(f"X-Token {SECRET}")
    vault.learn([SECRET])
    assert former != redacted(f"X-Token {SECRET}")
    assert alike(former, redacted(f"X-Token {SECRET}"))


def test_an_address_is_hidden_and_is_no_difference():
    vault.learn(["192.0.2.7"])
    assert "192" not in vault.hidden("listen 192.0.2.7:80")
    assert redacted("listen 192.0.2.7:80") == redacted("listen 192.0.2.8:80")


def test_a_run_folder_holds_no_secret_and_is_resumed_on_the_same_points(tmp_path):
    def stored(name):
        folder = RunFolder(tmp_path / name)
        folder.create()
        folder.write_run({"plan": [SECRET]})
        folder.write_host({"format": 1, "host": "sut1", "settings": [SECRET]})
        folder.append(sample(params={"path": f"/{SECRET}"}), {"raw/command": SECRET})
        return folder

    before = stored("as an earlier release did")
    vault.learn([SECRET])
    now = stored("now")
    assert [path for path in now.path.rglob("*") if path.is_file() and SECRET in path.read_text()] == []
    assert [(it.statuses(), it.read_run(), it.read_host("sut1")) for it in (before, now)] == [
        (before.statuses(), {"format": 1, "plan": [SECRET]}, {"host": "sut1", "settings": [SECRET], "format": 1})
    ] * 2


def test_another_task_learns_the_secrets(tmp_path):
    vault.learn([SECRET], tmp_path / "secrets")
    vault.forget()
    vault.learn([], tmp_path / "secrets")
    assert vault.hidden(SECRET) != SECRET
