"""The cooperative's pages, which are the only ones that take a posted form."""

from datetime import date

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from kalbhav.advice import room_table
from kalbhav.answers.language.catalogs import N_
from kalbhav.tables.writing import without_formulas
from kalbhav.web.context import Context
from kalbhav.web.guards import LARGEST_BODY
from kalbhav.web.live import Served
from kalbhav.web.pages import room
from kalbhav.web.pages.finding import found
from kalbhav.web.rendering import Page, Refusal

KINDS = ("room",)


async def answer(
    context: Context, request: Request, served: Served, kind: str, name: str, language: str, today: date
) -> Page | Response:
    if not name:
        return Page("choose_room", "room.html")
    market, languages = found(served.catalog.market(name)), context.renderer.languages.values()
    if request.method != "POST":
        return room.room(served.catalog, market, today, {}, languages)
    typed = await _posted(request)
    page = await context.room_plans.run(request, lambda: room.room(served.catalog, market, today, typed, languages))
    if "download" not in typed or not page.values["plan"]:
        return page
    # The byte-order mark makes Excel read farmers' names in Indian scripts.
    table = without_formulas(room_table(page.values["plan"]).lazy()).collect().write_csv().encode("utf-8-sig")
    return Response(table, headers={"content-disposition": 'attachment; filename="plan.csv"'}, media_type="text/csv")


async def _posted(request: Request) -> dict[str, str]:
    """The form's fields. An uploaded file takes the place of the typed lots."""
    try:
        async with request.form(max_files=1, max_fields=20) as form:
            typed = {name: value for name, value in form.items() if isinstance(value, str)}
            upload = form.get("file")
            if isinstance(upload, UploadFile) and upload.filename:
                typed["lots"] = (await upload.read()).decode("utf-8-sig")
    except (HTTPException, UnicodeError) as error:
        message = N_("That file cannot be read. Save it as CSV (UTF-8), under {count} KB, or paste its rows.")
        raise Refusal(getattr(error, "status_code", 400), message, count=LARGEST_BODY // 1024) from error
    return {"lots": ""} | typed
