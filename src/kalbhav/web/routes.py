"""From a request for a page to its answer."""

import logging
from datetime import date
from pathlib import PurePosixPath
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from kalbhav.answers.addresses import way_up
from kalbhav.answers.language.catalogs import LANGUAGES, N_, preferred
from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from kalbhav.web import cooperative
from kalbhav.web.assets import MANIFEST, MEDIA_TYPES, WORKER, assets, manifest
from kalbhav.web.context import Context
from kalbhav.web.guards import LONGEST_SEARCH
from kalbhav.web.live import Served
from kalbhav.web.pages import advice, board, finding, forecast, notices, overview, season, sheet
from kalbhav.web.pages.finding import found
from kalbhav.web.rendering import Page, Refusal

_log = logging.getLogger("kalbhav.web")


async def respond(context: Context, request: Request) -> Response:
    address = request.path_params["address"]
    code, _, path = address.partition("/")
    if address in assets():
        # An asset's URL changes with its contents. Only the worker's cannot.
        lasting = address != WORKER and request.url.query
        headers = {"cache-control": "max-age=31536000, immutable" if lasting else "no-cache"}
        return Response(assets()[address], headers=headers, media_type=MEDIA_TYPES[PurePosixPath(address).suffix])
    if address in ("", "index.html") or (code in LANGUAGES and not path):
        start = f"{way_up(address)}{code if code in LANGUAGES else _wanted_language(context, request)}/index.html"
        return RedirectResponse(start, 302, {"vary": "Accept-Language, Cookie", "cache-control": "no-cache"})
    if code in LANGUAGES and path == MANIFEST:
        return Response(manifest(context.renderer.languages[code]), media_type=MEDIA_TYPES[".webmanifest"])
    return await _Visit(context, request, address).answer()


def broken(request: Request, error: Exception) -> Refusal:
    """Logs the cause, which may name the server's paths, and keeps it from the public."""
    _log.error("%r failed: %s", request.url.path, error, exc_info=None if isinstance(error, KalbhavError) else error)
    return Refusal(500, N_("Something went wrong on the server. Try again later."))


def _wanted_language(context: Context, request: Request) -> str:
    chosen = request.cookies.get("language", "")
    return (
        chosen
        if chosen in LANGUAGES
        else preferred(request.headers.get("accept-language", ""), context.default_language)
    )


class _Visit:
    def __init__(self, context: Context, request: Request, address: str) -> None:
        self._context, self._request, self._address = context, request, address
        code, _, self._path = address.partition("/")
        self._known_language = code in LANGUAGES
        self._code = code if self._known_language else _wanted_language(context, request)
        self._served: Served | None = context.live.served
        self._today: date = clock.today()

    async def answer(self) -> Response:
        try:
            page = await self._page()
            if isinstance(page, Response):
                return page
            if page.path != self._path and self._request.method != "POST":
                # Not permanent: which variety leads may change, and a merge may be undone.
                return RedirectResponse(way_up(self._path) + page.path + self._query, 302)
            return self._html(page, self._query)
        except Refusal as refusal:
            return self._refused(refusal)
        except Exception as error:
            return self._refused(broken(self._request, error))

    @property
    def _query(self) -> str:
        query = self._request.scope["query_string"]
        return f"?{quote(query, safe='=&%+')}" if query else ""

    def _html(self, page: Page, query: str = "", root: str | None = None) -> Response:
        release = self._served and self._served.catalog.release
        outlook, release_id = (release.outlook, release.id) if release else (None, "")
        html = self._context.renderer.render(page, self._code, outlook, self._today, query, root, release_id)
        return HTMLResponse(html, page.status)

    def _refused(self, refusal: Refusal) -> Response:
        response = self._html(notices.refused(refusal), root=way_up(self._address))
        response.headers.update(refusal.headers)
        return response

    async def _page(self) -> Page | Response:
        context, request, today = self._context, self._request, self._today
        kind, _, name = self._path.removesuffix(".html").partition("/")
        if not self._known_language or (request.method == "POST" and kind not in cooperative.KINDS):
            raise finding.not_found()
        if self._path == "offline.html":
            return notices.offline()
        if self._path == "status.html":
            shown, failing = self._served.catalog if self._served else None, context.live.failing
            return await context.lookups.run(request, lambda: notices.status(context.home, shown, failing))

        served = self._served = context.served()
        catalog, query = served.catalog, request.query_params
        match kind, name:
            case "forecast", _:
                return forecast.forecast(catalog, found(catalog.listing(name)), today, str(request.base_url))
            case "season", _:
                return season.season(catalog, found(catalog.listing(name)))
            case "why", _:
                return await context.lookups.run(
                    request, lambda: forecast.why(catalog, found(catalog.listing(name)), today)
                )
            case "record", _:
                listing = found(catalog.listing(name))
                return await context.lookups.run(request, lambda: forecast.record(context.home, listing))
            case "advice", _:
                listing = found(catalog.listing(name))
                if not query:
                    return advice.advice(catalog, listing, today, {})
                return await context.advice.run(request, lambda: advice.advice(catalog, listing, today, query))
            case "index", "":
                return finding.home(catalog, context.watchlist())
            case "sheet", "":
                return sheet.sheet(catalog, context.watchlist(), today)
            case "sheet.xlsx", "":
                language = context.renderer.languages[self._code]
                return await context.lookups.run(
                    request, lambda: sheet.workbook(catalog, context.watchlist(), today, language)
                )
            case "overview", _:
                return overview.overview(catalog, name)
            case "price", _:
                return overview.price(catalog, name, today)
            case "crops", "":
                return finding.crops(catalog)
            case "search", "":
                text = query.get("q", "")[:LONGEST_SEARCH]
                return await context.lookups.run(
                    request, lambda: finding.search(served.search, text, self._code, query)
                )
            case "near", "":
                return finding.near(catalog, query)
            case _ if kind in cooperative.KINDS:
                return await cooperative.answer(context, request, served, kind, name, self._code, today)
            case "board", _:
                return board.board(catalog, name, today, query.getlist("crop"), context.watchlist())
        return found({"state": finding.state, "market": finding.market, "crop": finding.crop}.get(kind))(catalog, name)
