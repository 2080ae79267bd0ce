import os
from datetime import date

import pytest

from plugins.module_utils.system.errors import ServiceError
from plugins.module_utils.system.files import write_atomically
from plugins.module_utils.system.probe import Probe
from plugins.plugin_utils.actions.base import plain


@pytest.fixture
def private_umask():
    before = os.umask(0o077)
    yield
    os.umask(before)


@pytest.mark.parametrize(("mode", "modes"), [(0o644, [0o755, 0o755, 0o644]), (None, [0o700, 0o700, 0o600])])
def test_a_hosts_files_ignore_the_umask_and_the_users_own_follow_it(tmp_path, private_umask, mode, modes):
    file = tmp_path / "etc/benchlab/kernel.json"

    write_atomically(file, "ü", mode)

    assert [it.stat().st_mode & 0o777 for it in (file.parents[1], file.parent, file)] == modes
    assert file.read_bytes() == "ü".encode()


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(tmp_path):
    write_atomically(tmp_path / "file", b"old")
    with pytest.raises(UnicodeError):
        write_atomically(tmp_path / "file", "\udc80")
    assert {it.name: it.read_text() for it in tmp_path.iterdir()} == {"file": "old"}


def test_a_failed_command_is_named_with_its_last_words():
    with pytest.raises(ServiceError, match=r"(?s)^Counting failed with exit code 3: 77\n.*100\nbroken$"):
        Probe().run_or_raise(["sh", "-c", "seq 100; echo broken >&2; exit 3"], ServiceError, 60, what="Counting")


def test_a_date_in_the_inventory_is_the_text_that_was_typed():
    assert plain({date(2026, 3, 1): (date(2026, 3, 2), 8.0)}) == {"2026-03-01": ["2026-03-02", 8.0]}
