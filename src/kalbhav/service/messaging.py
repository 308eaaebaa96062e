"""Sending through Apprise, which never shows an address: it holds a password or a token."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pydantic import SecretStr


class Recipient:
    def __init__(self, address: SecretStr) -> None:
        import apprise

        self._sender = apprise.Apprise()
        self.is_understood = False
        with _in_silence():
            self.is_understood = self._sender.add(address.get_secret_value())

    @property
    def longest_message(self) -> int:
        """In characters: 160 for most SMS gateways."""
        return min(service.body_maxlen for service in self._sender)

    def takes(self, title: str, text: str, kind: str = "info") -> bool:
        """Sends it, and says whether the service confirmed it in time."""
        import apprise

        with _in_silence():
            return bool(self._sender.notify(text, title, kind, body_format=apprise.NotifyFormat.TEXT))
        return False


@contextmanager
def _in_silence() -> Iterator[None]:
    """Apprise and the libraries under it put addresses in their logs and errors."""
    logging.disable()
    try:
        with suppress(Exception):
            yield
    finally:
        logging.disable(logging.NOTSET)
