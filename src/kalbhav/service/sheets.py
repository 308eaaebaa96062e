"""The sheet of a home's watchlist and live release."""

from collections.abc import Callable

from kalbhav.answers.catalog import Catalog
from kalbhav.answers.language.catalogs import Language
from kalbhav.answers.sheet.lines import Sheet, make_sheet
from kalbhav.answers.sheet.message import sheet_text
from kalbhav.answers.sheet.workbook import sheet_workbook
from kalbhav.release import live_release
from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.state.watchlist import read_watchlist
from kalbhav.web.pages.sheet import sheet_file

WRITERS: dict[str, Callable[[Sheet, Language], bytes]] = {
    ".html": sheet_file,
    ".xlsx": sheet_workbook,
    ".txt": lambda sheet, language: sheet_text(sheet, language).encode(),
}


def live_sheet(home: Home) -> Sheet:
    if not (watchlist := read_watchlist(home)):
        raise KalbhavError("The watchlist is empty. Fill it with `kalbhav watch add --market M --commodity C`.")
    if (release := live_release(home)) is None:
        raise KalbhavError("No forecasts have been published yet. Run `kalbhav daily` first.")
    return make_sheet(Catalog(release), watchlist, clock.today())
