import pytest

from tests.fixtures.portrait.hosts import SyntheticServer


@pytest.fixture
def server(tmp_path):
    return SyntheticServer(tmp_path)


@pytest.fixture(scope="session")
def captured(tmp_path_factory):
    """The text of a portrait."""
    return SyntheticServer(tmp_path_factory.mktemp("captured")).capture().read_text()
