"""Making an outlook the live release."""

from collections.abc import Mapping

from kalbhav.archive import Archive
from kalbhav.forecasting.released import provenance
from kalbhav.outlook import Outlook
from kalbhav.release.folder import Release, read_release, write_release
from kalbhav.release.live import make_live
from kalbhav.runtime.home import Home
from kalbhav.service.extras import release_extras
from kalbhav.service.lock import sole_run
from kalbhav.service.scoring import keep_forecasts


def publish(home: Home, outlook: Outlook, redirects: Mapping[str, str] | None = None) -> Release:
    """Store an outlook of the archive as it stands and make it live, without the night's checks."""
    with sole_run(home):
        archive = Archive(home)
        made_from = None if archive.is_empty else provenance(archive.fingerprint(), outlook.origin)
        extras = release_extras(home, outlook, None if archive.is_empty else archive.history(outlook.origin))
        release = read_release(home, write_release(home, outlook, redirects or {}, made_from=made_from, **extras))
        make_live(home, release)
        keep_forecasts(home, release.outlook)
    return release
