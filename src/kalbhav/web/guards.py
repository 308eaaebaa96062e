"""What stands around every request: headers, ETags, and limits on size and rate. docs/api.md lists the limits."""

import hashlib
import math
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kalbhav.answers.language.catalogs import N_
from kalbhav.web.assets import CONTENT_POLICY
from kalbhav.web.rendering import Refusal

Result = TypeVar("Result")

LONGEST_URL = 4096
LARGEST_BODY = 256 * 1024
# Up to this size, a form that is too large is still read to its end and handed back.
LARGEST_UPLOAD = 64 * 1024 * 1024
LONGEST_SEARCH = 80
# For each client address. They are generous, because a mobile network puts many phones behind one.
LOOKUPS_A_MINUTE = 600
ADVICE_A_MINUTE = 60
ROOM_PLANS_A_MINUTE = 10
LONGEST_QUEUE = 16
_CLIENTS_REMEMBERED = 10_000

_SAFETY_HEADERS = [
    (b"content-security-policy", f"{CONTENT_POLICY}; frame-ancestors 'none'".encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
]


class Envelope:
    """Adds the safety headers to every answer and an ETag to every good one. Answers HEAD, and refuses a long URL."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if scope["method"] == "HEAD":
            scope = {**scope, "method": "GET"}  # the server drops the body
        start: Message = {}

        async def seal(message: Message) -> None:
            if message["type"] == "http.response.start":
                start.update(message, headers=[*message["headers"], *_SAFETY_HEADERS])
                return
            if start and start["status"] == 200 and scope["method"] != "POST" and not message.get("more_body"):
                message = _tagged(scope, start, message)
            if start:
                await send(dict(start))
                start.clear()
            await send(message)

        too_long = len(scope["path"]) + len(scope["query_string"]) > LONGEST_URL
        app = PlainTextResponse(f"A URL may have up to {LONGEST_URL} characters.", 414) if too_long else self._app
        return await app(scope, receive, seal)


def _tagged(scope: Scope, start: Message, body: Message) -> Message:
    # Weak, since compression changes the bytes and not the meaning.
    tag = f'"{hashlib.sha256(body["body"]).hexdigest()[:20]}"'
    start["headers"].append((b"etag", f"W/{tag}".encode()))
    if not any(name == b"cache-control" for name, _ in start["headers"]):
        start["headers"].append((b"cache-control", b"no-cache"))
    if tag not in Headers(scope=scope).get("if-none-match", ""):
        return body
    start["status"] = 304
    start["headers"] = [header for header in start["headers"] if not header[0].startswith((b"content-l", b"content-t"))]
    return {**body, "body": b""}


class CostlyWork:
    """Runs one kind of work off the event loop, one job at a time, so that it cannot starve the cheap pages."""

    def __init__(self, a_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._interval, self._clock = 60 / a_minute, clock
        self._paid_until: OrderedDict[str, float] = OrderedDict()
        self._worker = CapacityLimiter(1)
        self._waiting = 0

    async def run(self, request: Request, job: Callable[[], Result]) -> Result:
        if self._waiting >= LONGEST_QUEUE:
            raise Refusal(503, N_("The server is busy. Try again in a minute."), retry_after=10)
        self.admit(request.client.host if request.client else "")
        self._waiting += 1
        try:
            return await to_thread.run_sync(job, limiter=self._worker)
        finally:
            self._waiting -= 1

    def admit(self, client: str) -> None:
        """Each request takes an interval from the client's time, which may run up to a minute ahead of the clock."""
        now = self._clock()
        paid_until = max(self._paid_until.get(client, now), now) + self._interval
        if (early := paid_until - now - 60) > 1e-6:
            raise Refusal(429, N_("Too many requests. Try again in a minute."), retry_after=math.ceil(early))
        self._paid_until[client] = paid_until
        self._paid_until.move_to_end(client)
        if len(self._paid_until) > _CLIENTS_REMEMBERED:
            self._paid_until.popitem(last=False)
