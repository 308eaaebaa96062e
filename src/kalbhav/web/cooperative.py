"""The cooperative's pages, which are the only ones that take a posted form. Every answer hands the lots back."""

from dataclasses import replace
from datetime import date

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from kalbhav.answers.cooperative.told import Teller
from kalbhav.answers.language.catalogs import N_
from kalbhav.web.context import Context
from kalbhav.web.guards import LARGEST_BODY
from kalbhav.web.live import Served
from kalbhav.web.pages import room, trip
from kalbhav.web.pages.finding import found
from kalbhav.web.pages.lots import LotsForm, lots_page
from kalbhav.web.posted import read_posted
from kalbhav.web.rendering import Page, Refusal

_PLANNERS = {"room": room.plan, "trip": trip.plan}
KINDS = tuple(_PLANNERS)


async def answer(
    context: Context, request: Request, served: Served, kind: str, name: str, language: str, today: date
) -> Page | Response:
    if not name:
        return Page("choose_room", f"{kind}.html", {"kind": kind})
    catalog = served.catalog
    market, teller = found(catalog.market(name)), Teller(context.renderer.languages[language], catalog.spellings)
    if request.method != "POST":
        return lots_page(kind, market, LotsForm({}), teller)

    posted = await read_posted(request)
    form = LotsForm(posted.typed, upload=posted.upload)
    try:
        if posted.too_large:
            raise Refusal(413, N_("A list may have up to {count} KB."), count=LARGEST_BODY // 1024)
        if posted.typed.get("switch") == "form" and not posted.upload:
            return lots_page(kind, market, form, teller)
        told, sheet = await context.room_plans.run(
            request, lambda: form.attempt(lambda: _PLANNERS[kind](catalog, market, today, form, teller))
        )
    except Refusal as refusal:
        form.problem = teller.language.say(refusal.message, **refusal.values)
        html = context.renderer.render(lots_page(kind, market, form, teller), language, catalog.outlook, today)
        return HTMLResponse(html, refusal.status, refusal.headers)
    if sheet and "download" in posted.typed:
        return Response(
            sheet, headers={"content-disposition": 'attachment; filename="plan.csv"'}, media_type="text/csv"
        )
    return replace(lots_page(kind, market, form, teller, told, sheet), status=200 if told else 400)
