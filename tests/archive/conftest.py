import pytest

from kalbhav.archive import Archive
from kalbhav.runtime.home import Home


@pytest.fixture
def archive(home):
    return Archive(home)


@pytest.fixture
def other(tmp_path):
    return Archive(Home(tmp_path / "other [copy]"))
