"""A site's documents, from a folder of the control node to one that stands for the server's."""

import os
import random

import pytest

from plugins.module_utils.nginx import documents as server
from plugins.module_utils.system.errors import ServiceError
from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.core.user_files import read_data
from plugins.plugin_utils.nginx.documents import Documents, declared, placed
from plugins.plugin_utils.nginx.parcels import parcels

FILES = {"index.html": b"home", "empty": b"", "a b/é {{ x }}.bin": random.Random(1).randbytes(5000), "a b.txt": b"1"}


@pytest.fixture
def folder(tmp_path):
    for name, content in FILES.items():
        (tmp_path / "public" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "public" / name).write_bytes(content)
    return tmp_path / "public"


def send(folder, home):
    """Give the files that were sent, and the size of each parcel."""
    documents, parcel, sizes = Documents.read({"/www": str(folder)}), home.with_name("parcel"), []
    lacking = server.lacking(home, documents.manifest)
    for _held in parcels(documents, lacking, parcel, most=1000):
        sizes.append(parcel.stat().st_size)
        server.receive(home, parcel)
    server.seal(home, {it: documents.manifest[it] for it in lacking}, documents.content)
    assert server.read_content(home) == documents.content
    return lacking, sizes


def contents(folder):
    return {str(it.relative_to(folder)): it.read_bytes() for it in folder.rglob("*") if it.is_file()}


def test_a_file_larger_than_a_parcel_arrives_whole(folder, tmp_path):
    _sent, sizes = send(folder, tmp_path / "home")
    assert contents(tmp_path / "home/site/www") == FILES
    assert (len(sizes) > 5, max(sizes) < 1100) == (True, True)


def test_only_what_differs_is_sent_and_what_is_gone_is_removed(folder, tmp_path):
    send(folder, tmp_path / "home")
    (folder / "index.html").write_bytes(b"HOME")
    (folder / "empty").unlink()
    (folder / "empty").mkdir()
    (folder / "empty/now a folder").write_bytes(b"2")
    assert send(folder, tmp_path / "home")[0] == ["www/empty/now a folder", "www/index.html"]
    assert contents(tmp_path / "home/site/www") == contents(folder)


@pytest.mark.parametrize(
    "change",
    [
        lambda www: (www / "index.html").unlink(),
        lambda www: (www / "index.html").chmod(0o600),
        lambda www: ((www / "index.html").write_bytes(b"HOME"), os.utime(www / "index.html", (1, 1))),
        lambda www: (www / "stray").touch(),
    ],
)
def test_a_change_on_the_server_is_noticed_and_mended(folder, tmp_path, change):
    send(folder, tmp_path / "home")
    change(tmp_path / "home/site/www")
    assert server.read_content(tmp_path / "home") is None
    send(folder, tmp_path / "home")
    assert contents(tmp_path / "home/site/www") == FILES


def test_a_file_that_arrived_damaged_is_not_sealed(folder, tmp_path):
    send(folder, tmp_path / "home")
    (tmp_path / "home/site/www/index.html").write_bytes(b"hone")
    with pytest.raises(ServiceError, match=r"index\.html does not read back"):
        server.seal(tmp_path / "home", Documents.read({"/www": str(folder)}).manifest, "")


def test_nothing_behind_a_link_is_removed(folder, tmp_path):
    home = tmp_path / "home"
    send(folder, home)
    (home / "site/link").symlink_to(folder)
    server.remove(home)
    assert not home.exists()
    home.mkdir()
    (home / "site").symlink_to(folder)
    for step in (lambda: server.remove(home), lambda: server.lacking(home, {})):
        with pytest.raises(ServiceError, match="is a link or holds a mount"):
            step()
    assert contents(folder) == FILES


def test_the_checksum_is_that_of_any_other_folder_of_a_user(folder, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/file").touch()
    (folder / "linked").symlink_to(tmp_path / "more")
    (file,) = Documents.read({"/www": str(folder)}).user_files([])
    assert file == read_data("nginx_site_documents/www", str(folder))


def test_a_large_folder_is_read_once_until_it_changes(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (folder / "large").write_bytes(bytes(17 << 20))
    first = Documents.read({"/": str(folder)}).content
    with monkeypatch.context() as blind:
        blind.delattr("plugins.plugin_utils.nginx.documents.sha256")
        assert Documents.read({"/": str(folder)}).content == first
    (folder / "empty").write_bytes(b"no more")
    assert Documents.read({"/": str(folder)}).content != first


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("absent")])
def test_what_is_no_file_is_refused(folder, make):
    make(folder / "odd")
    with pytest.raises(LabError, match=r"nginx_site_documents: .*odd"):
        Documents.read({"/": str(folder)})


def test_one_folder_is_the_root_or_a_folder_above_it(folder):
    roots = ["/var/www/shop/public", "/srv"]
    assert list(placed(declared(str(folder)), roots)) == ["/var/www/shop/public"]
    assert list(placed(declared(str(folder.parent)), roots)) == ["/var/www/shop"]
    assert list(placed(declared({"srv/../srv/": str(folder)}), roots)) == ["/srv"]
