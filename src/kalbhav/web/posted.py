"""A posted form, read so that an upload that is too large or damaged costs none of the typed fields."""

from contextlib import suppress
from dataclasses import dataclass, field

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

from kalbhav.web.guards import LARGEST_BODY


@dataclass
class Posted:
    typed: dict[str, str] = field(default_factory=dict)
    upload: bytes | None = None
    too_large: bool = False


async def read_posted(request: Request) -> Posted:
    """Only the body's start is kept. A form has its file last, so that all typed fields lie there."""
    body = bytearray()
    async for chunk in request.stream():  # to the end, or a browser would show its own error in place of the page
        body += chunk[: LARGEST_BODY + 1 - len(body)]

    async def start_of_body() -> Message:
        return {"type": "http.request", "body": bytes(body)}

    posted = Posted(too_large=len(body) > LARGEST_BODY)
    with suppress(HTTPException):
        async with Request(request.scope, start_of_body).form(max_files=1, max_fields=20) as form:
            posted.typed = {name: value for name, value in form.items() if isinstance(value, str)}
            if isinstance(upload := form.get("file"), UploadFile) and upload.filename and not posted.too_large:
                posted.upload = await upload.read()
    return posted
