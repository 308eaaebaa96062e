"""Where everything lies in the one folder that holds kalbhav's state."""

from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def at(cls, root: Path | None) -> "Home":
        return cls((root or user_data_path("kalbhav", appauthor=False)).expanduser().absolute())

    @property
    def archive(self) -> Path:
        return self.root / "archive"

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    @property
    def models(self) -> Path:
        return self.root / "models"

    @property
    def releases(self) -> Path:
        return self.root / "releases"

    @property
    def covariates(self) -> Path:
        return self.root / "covariates"

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def aliases(self) -> Path:
        return self.root / "aliases.csv"

    @property
    def coordinates(self) -> Path:
        return self.root / "coordinates.csv"

    @property
    def support_prices(self) -> Path:
        return self.root / "support_prices.csv"

    @property
    def settings(self) -> Path:
        return self.root / "settings.toml"

    @property
    def database(self) -> Path:
        return self.root / "state.sqlite"
