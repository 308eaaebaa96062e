"""Making an outlook the live release."""

from collections.abc import Mapping

from kalbhav.home import Home
from kalbhav.outlook import Outlook
from kalbhav.release.folder import Release, read_release, write_release
from kalbhav.release.live import make_live
from kalbhav.service.lock import sole_run
from kalbhav.service.scoring import keep_forecasts


def publish(home: Home, outlook: Outlook, redirects: Mapping[str, str] | None = None) -> Release:
    """Store an outlook and make it live, without the night's checks."""
    with sole_run(home):
        release = read_release(home, write_release(home, outlook, redirects or {}))
        make_live(home, release)
        keep_forecasts(home, release.outlook)
    return release
