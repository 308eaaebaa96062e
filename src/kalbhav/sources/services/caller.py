"""Polite calls to one service: an honest name, pauses, timeouts and bounded retries. No key gets out of here."""

import json
import logging
import re
import time
from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar
from urllib.parse import quote_plus

import httpx
import stamina
from polars.exceptions import PolarsError

from kalbhav import __version__
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.settings import Settings

USER_AGENT = f"kalbhav/{__version__}"
ATTEMPTS = 5
_FIRST_WAIT_SECONDS = 2  # doubles with each attempt
_THROTTLED_WAIT_SECONDS = 30
_MAX_REPLY_BYTES = 50_000_000
_SHOWN_CHARACTERS = 200

Result = TypeVar("Result")


class ServiceError(KalbhavError):
    """A call failed. Another may yet succeed."""


class Refused(ServiceError):
    """The service's answer is final, so no more calls are made to it in this run."""


class TryAgain(Exception):
    """A reply of the kind that clears on a retry."""


class _Throttled(TryAgain):
    pass


def one_line(text: str) -> str:
    """Text from outside, without the control characters that would let it steer a terminal."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())


def _hide_key(record: logging.LogRecord) -> bool:
    record.msg, record.args = re.sub(r"(api-?key=)[^&\s]+", r"\1***", record.getMessage()), None
    return True


# httpx logs each URL, and the keys travel in it.
logging.getLogger("httpx").addFilter(_hide_key)
# A failure that outlasts the retries is reported; those that clear are not worth a line each.
logging.getLogger("stamina").addHandler(logging.NullHandler())


class Caller:
    """The base of each client. Use it in a `with` block."""

    name: str
    pause_seconds: float

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._http = httpx.Client(headers={"User-Agent": USER_AGENT}, timeout=settings.timeout_seconds)
        self._quiet_until = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def _refusal(self, status: int, reason: str) -> ServiceError:
        """What an error status that no retry would clear means for the operator."""
        return Refused(f"{self.name} answered {status}: {reason}.")

    def _is_an_answer(self, status: int, document: Any) -> bool:
        """Whether a reply is for `read`, and no refusal."""
        return status == httpx.codes.OK

    def _call(
        self,
        url: str,
        read: Callable[[dict[str, Any]], Result],
        *,
        query: Mapping[str, Any] | None = None,
        body: Mapping[str, Any] | None = None,
        weight: float = 1,
    ) -> Result:
        """GET, or POST a body. `read` takes the reply's JSON object and may raise TryAgain.

        A call that the service counts as several has that `weight`, and a longer pause after it.
        """
        factor = self._settings.pause_factor

        def wait_after(error: BaseException) -> bool | float:
            return _THROTTLED_WAIT_SECONDS * factor if isinstance(error, _Throttled) else isinstance(error, TryAgain)

        attempts = stamina.retry_context(
            wait_after,
            ATTEMPTS,
            timeout=None,
            wait_initial=_FIRST_WAIT_SECONDS * factor,
            wait_max=60,
            wait_jitter=factor,
        )
        try:
            for attempt in attempts:
                with attempt:
                    document = self._once(url, query, body, self.pause_seconds * weight * factor)
                    try:
                        result = read(document)
                    except ServiceError:
                        raise
                    except (LookupError, TypeError, AttributeError, ValueError, PolarsError):
                        raise TryAgain("a reply in a layout that kalbhav does not know") from None
        except TryAgain as error:
            raise ServiceError(f"{self.name} failed {ATTEMPTS} times in a row, last with {error}.") from None
        return result

    def _once(
        self, url: str, query: Mapping[str, Any] | None, body: Mapping[str, Any] | None, pause: float
    ) -> dict[str, Any]:
        time.sleep(max(0.0, self._quiet_until - time.monotonic()))
        try:
            with self._http.stream("POST" if body else "GET", url, params=query, json=body) as reply:
                status, content = reply.status_code, self._content(reply)
        except httpx.TimeoutException:
            raise TryAgain(f"no answer in {self._settings.timeout_seconds:g} s") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise TryAgain(f"a failed connection ({self._shown(error)})") from None
        finally:
            self._quiet_until = time.monotonic() + pause
        if status == httpx.codes.TOO_MANY_REQUESTS:
            raise _Throttled("429, too many requests")
        if status >= httpx.codes.INTERNAL_SERVER_ERROR or status == httpx.codes.REQUEST_TIMEOUT:
            raise TryAgain(f"status {status}")
        try:
            document = json.loads(content)
        except ValueError:
            document = None
        if not self._is_an_answer(status, document):
            raise self._refusal(status, self._shown(content.decode("utf-8", "replace")))
        if not isinstance(document, dict):
            raise TryAgain("a reply that is not a JSON object")
        return document

    def _content(self, reply: httpx.Response) -> bytearray:
        """httpx times each read, so a reply that trickles or never ends needs a bound of its own."""
        deadline = time.monotonic() + 5 * self._settings.timeout_seconds
        content = bytearray()
        for chunk in reply.iter_bytes():
            content += chunk
            if len(content) > _MAX_REPLY_BYTES or time.monotonic() > deadline:
                raise TryAgain("a reply that would not end")
        return content

    def _shown(self, said: object) -> str:
        """A service's words as one short line. Some repeat the request, key and all."""
        text = str(said)
        secrets = (self._settings.data_gov_key, self._settings.weather_key)
        for key in filter(None, (secret.get_secret_value() for secret in secrets)):
            text = text.replace(key, "***").replace(quote_plus(key), "***")
        return one_line(text)[:_SHOWN_CHARACTERS]
