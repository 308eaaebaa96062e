"""The pages and the API as one ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.routing import Route

from kalbhav import __version__
from kalbhav.answers.language.catalogs import check_language, load_languages
from kalbhav.runtime.home import Home
from kalbhav.runtime.settings import load_settings
from kalbhav.web import routes
from kalbhav.web.api.routes import add_api
from kalbhav.web.context import Context
from kalbhav.web.guards import LARGEST_BODY, LARGEST_UPLOAD, Envelope
from kalbhav.web.live import Live
from kalbhav.web.rendering import Renderer


def create_app(home: Home) -> FastAPI:
    languages = load_languages(home)
    default_language = check_language(load_settings(home).language)
    context = Context(home, Live(home, languages), Renderer(languages), default_language)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with context.live.watching():
            yield

    async def page(request: Request) -> Response:
        return await routes.respond(context, request)

    app = FastAPI(
        title="kalbhav",
        summary="Thirty-day forecasts of India's mandi prices. Prices are Rs per quintal.",
        version=__version__,
        lifespan=lifespan,
        # Both would load scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "operation_spans": False},
    )
    app.state.context = context
    add_api(app)
    app.router.routes.append(
        Route("/{address:path}", page, methods=["GET", "POST"], include_in_schema=False, max_body_size=LARGEST_UPLOAD)
    )
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=LARGEST_BODY)
    app.add_middleware(Envelope)
    app.add_middleware(GZipMiddleware, compresslevel=5)
    return app
