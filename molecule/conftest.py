"""Fixtures shared by the scenarios. They use the lab that is up, and start it if it is not. See docs/testing.md."""

import json
import os
import secrets

import pytest
import testinfra

from testlab import engine
from testlab.docker import DEFAULT_NAME, DockerLab
from testlab.guest import Guest
from testlab.play import Player, resolve_inventory
from testlab.system import ROOT
from tests.fixtures.metrics import undeclared_metrics

pytest.register_assert_rewrite("tests.fixtures.delivered")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """For pytest-xdist: a file's tests run in order, and the files that share the one lab take turns on it."""

    def shares_the_lab(item):
        return "docker_lab" in item.fixturenames or ("lab" in item.fixturenames and not hasattr(item.module, "lab"))

    sharing = {item.path for item in items if shares_the_lab(item)}
    for item in items:
        item.add_marker(pytest.mark.xdist_group("shared" if item.path in sharing else item.path.stem))


@pytest.fixture(scope="session")
def docker_lab():
    """The tests count on one server, so the two of `make lab` are replaced."""
    lab = DockerLab(os.environ.get("TESTLAB_NAME", DEFAULT_NAME))
    return lab if lab.is_up() and "sut2" not in lab.hosts else lab.up()


@pytest.fixture(scope="session")
def guest():
    return Guest().up()


@pytest.fixture(scope="module")
def lab(request):
    """The guest in the VM scenario and for tests under molecule/vm, otherwise the Docker lab."""
    on_guest = os.environ.get("TESTLAB_KIND") == "vm" or request.path.is_relative_to(ROOT / "molecule/vm")
    return request.getfixturevalue("guest" if on_guest else "docker_lab")


@pytest.fixture(scope="module")
def declared(lab):
    """The server's variables in the lab's own inventory folder, which Molecule converges."""
    return resolve_inventory(lab.inventory_folder)["sut1"]


@pytest.fixture(scope="session")
def host_of():
    """`host_of(lab, "sut2")` is that host for testinfra."""

    def connect(lab, name="sut1"):
        return testinfra.get_host(
            f"ssh://{name}",
            ssh_config=str(lab.ssh_config),
            controlpersist=0,
            timeout=60,
            ssh_extra_args=lab.connection(name)["ansible_ssh_args"],
        )

    return connect


@pytest.fixture(scope="module")
def host(lab, host_of):
    """The server. This replaces testinfra's own fixture, which would fall back to this machine."""
    return host_of(lab)


@pytest.fixture(scope="module")
def client(lab, host_of):
    return host_of(lab, "load1")


@pytest.fixture(scope="session")
def playbook_on(tmp_path_factory):
    """`playbook_on(lab)` runs playbooks on any lab, in a working directory of its own."""
    yield lambda lab: Player(lab, tmp_path_factory.mktemp("cwd"), mitogen=isinstance(lab, Guest))
    assert undeclared_metrics(tmp_path_factory.getbasetemp().glob("cwd*/results/*/samples.jsonl")) == set()


@pytest.fixture(scope="module")
def playbook(lab, playbook_on):
    """`playbook("provision", {...}, check=True)` gives rc, output, recap, changed and cwd."""
    return playbook_on(lab)


@pytest.fixture(scope="session")
def experiment():
    """`experiment(playbook, "layouts")` runs one quick repeat on the lab's own inventory: its samples and report."""

    def run(playbook, name, **variables):
        chosen = {"experiment": name, "length": "quick", "repeats": 1, "run_name": name}
        variables = {**{f"benchmark_{key}": it for key, it in chosen.items()}, **variables}
        result = playbook("site", demo=True, extra_vars=variables)
        assert result.rc == 0, result.output
        folder = result.cwd / "results" / name
        samples = [json.loads(line) for line in (folder / "samples.jsonl").read_text().splitlines()]
        assert [it["reason"] for it in samples if it["status"] not in ("valid", "suspect")] == []
        return samples, (folder / "report.html").read_text()

    return run


@pytest.fixture(scope="module")
def new_lab():
    """`new_lab(servers=2, image="bare")` starts another Docker lab, which is removed after the test file."""
    started = []

    def start(**shape):
        started.append(DockerLab(f"extra-{secrets.token_hex(3)}"))
        return started[-1].up(**shape)

    yield start
    for each in started:
        each.down()
    engine.stop_if_idle()
