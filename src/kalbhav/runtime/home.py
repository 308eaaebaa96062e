"""Where everything lies in the one folder that holds kalbhav's state."""

from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from kalbhav.runtime.errors import KalbhavError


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
    def last_batch(self) -> Path:
        """The newest batch's number, by which its folder is missed if it is deleted."""
        return self.root / "last-batch.txt"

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
    def watchlist(self) -> Path:
        return self.root / "watchlist.json"

    @property
    def outbox(self) -> Path:
        """What each address has had of the sheet."""
        return self.root / "outbox.json"

    @property
    def settings(self) -> Path:
        return self.root / "settings.toml"

    @property
    def database(self) -> Path:
        return self.root / "state.sqlite"

    @property
    def restore_mark(self) -> Path:
        """It stands from before a restore copies anything until it has copied everything."""
        return self.root / "restoring"

    def check_restored(self) -> None:
        if self.restore_mark.exists():
            raise KalbhavError(
                f"A restore into {self.root} has not finished, so part of the home may be missing. Run the same "
                f"`kalbhav restore` again. If you know that nothing is missing, delete {self.restore_mark}."
            )
