"""Which release is live. One SQL row decides it, so it changes all at once."""

from kalbhav.release.folder import Release, newest_quote, read_release, unpublished_mark
from kalbhav.runtime import clock
from kalbhav.runtime.home import Home
from kalbhav.state import schema
from kalbhav.state.database import Database


def live_release_id(home: Home) -> str | None:
    """Cheap enough to ask on every request."""
    row = Database(home).newest(schema.releases)
    return row["id"] if row else None


def live_release(home: Home) -> Release | None:
    """Reads every file once to check it, so keep the result for as long as `live_release_id` stays the same."""
    release_id = live_release_id(home)
    return read_release(home, release_id) if release_id else None


def make_live(home: Home, release: Release) -> None:
    outlook = release.outlook
    Database(home).append(
        schema.releases,
        id=release.id,
        origin=outlook.origin,
        model=outlook.model,
        series=len(outlook.series),
        newest_quote=newest_quote(outlook),
        simulated=outlook.simulated,
        published_at=clock.now(),
    )
    unpublished_mark(home, release.id).unlink(missing_ok=True)
