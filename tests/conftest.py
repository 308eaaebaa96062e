import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from kalbhav.cli.main import main
from kalbhav.runtime.home import Home
from tests.invented import simulated_history

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real prices, suites and exports, which is not part of the project."""
    folder = os.environ.get("KALBHAV_TEST_DATA")
    if not folder:
        pytest.skip("KALBHAV_TEST_DATA is not set")
    return Path(folder).absolute()


@pytest.fixture(scope="session")
def history():
    return simulated_history()


@pytest.fixture(scope="session")
def analog(history):
    from kalbhav.models import create_model

    model = create_model("analog", {"networks": 2})
    model.fit(history)
    return model


@pytest.fixture(scope="session")
def outlook(analog, history):
    from kalbhav.forecasting.outlooks import make_outlook

    return make_outlook("analog", analog, history)


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def kalbhav(home, capsys):
    """Runs a command in this process, on the test's home folder."""

    def run(*arguments, expect=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(["--home", str(home.root), *map(str, arguments)])
        result = Result(stop.value.code or 0, *capsys.readouterr())
        assert result.code == expect, result.out + result.err
        return result

    return run
