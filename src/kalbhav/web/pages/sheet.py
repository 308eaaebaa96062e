"""The watchlist's sheet, as a page of the site and as a file that stands alone."""

from collections.abc import Sequence
from datetime import date
from functools import partial

from markupsafe import Markup
from starlette.responses import Response

from kalbhav.answers.catalog import Catalog
from kalbhav.answers.language.catalogs import Language
from kalbhav.answers.sheet.lines import Sheet, make_sheet
from kalbhav.answers.sheet.message import sheet_text
from kalbhav.answers.sheet.words import Words
from kalbhav.answers.sheet.workbook import sheet_workbook
from kalbhav.state.watchlist import Watched
from kalbhav.web.assets import assets
from kalbhav.web.pages.finding import found
from kalbhav.web.rendering import Page, Renderer

_WORKBOOK_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_TABLE_POINTS = 665  # of an A4 page's height, less the title and the notes
# A line's height in ems at each size in points, for which sheet.css has a rule. Larger type wraps more.
_LINE_EMS = {10: 4.6, 9: 3.8, 8: 3.1, 7: 2.5, 6: 2.5}


def sheet(catalog: Catalog, watchlist: Sequence[Watched], today: date) -> Page:
    made = make_sheet(catalog, found(watchlist or None), today)
    values = {"words_in": partial(Words, made), "text_in": partial(sheet_text, made), "points": _points(made)}
    return Page("sheet", "sheet.html", values)


def workbook(catalog: Catalog, watchlist: Sequence[Watched], today: date, language: Language) -> Response:
    content = sheet_workbook(make_sheet(catalog, found(watchlist or None), today), language)
    saved_as = f'attachment; filename="sheet-{catalog.outlook.origin}.xlsx"'
    return Response(content, headers={"content-disposition": saved_as}, media_type=_WORKBOOK_TYPE)


def sheet_file(made: Sheet, language: Language) -> bytes:
    style = Markup(assets()["static/sheet.css"].decode())
    values = {"words": Words(made, language), "style": style, "points": _points(made)}
    renderer = Renderer({language.code: language}, static=True)
    return renderer.render(Page("sheet_file", "sheet.html", values), language.code, made.outlook, made.today)


def _points(made: Sheet) -> int:
    """The largest type in which the table fits one printed page. Each part's height is in ems."""
    others = 4 + 1.8 * len(made.crops) + 2 * len(made.alerts)
    fitting = (size for size, ems in _LINE_EMS.items() if size * (others + ems * len(made.lines)) <= _TABLE_POINTS)
    return max(fitting, default=min(_LINE_EMS))
