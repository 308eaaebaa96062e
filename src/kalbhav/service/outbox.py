"""What each address has had of the sheet, and what it still waits for. It is saved before and after every message."""

import hashlib
import secrets
from datetime import date

from pydantic import BaseModel, Field, SecretStr

from kalbhav.runtime.home import Home
from kalbhav.runtime.stored import Document

_FILE = Document("outbox", 1, "Delete it. The newest sheet may then be sent once more.")


class Message(BaseModel):
    title: str
    text: str
    announces: list[str] = []  # the keys of the alerts that it completes


class Delivery(BaseModel):
    """To one address in one language."""

    origin: date | None = None  # of the newest sheet that was made for it
    last_fresh_day: date | None = None
    waiting: list[Message] = []
    under_way: bool = False  # the first of those has been handed over, and no answer is recorded
    episodes: dict[str, date] = {}  # the last origin at which each alert that it was told still held

    def give_up(self) -> None:
        """An alert that never arrived is told anew if it still holds."""
        unheard = {key for message in self.waiting for key in message.announces}
        self.waiting, self.episodes = [], {key: day for key, day in self.episodes.items() if key not in unheard}


class Outbox(BaseModel):
    salt: str = Field(default_factory=secrets.token_hex)
    deliveries: dict[str, Delivery] = {}

    @classmethod
    def of(cls, home: Home) -> "Outbox":
        return _FILE.read(home.outbox, cls.model_validate) or cls()

    def save(self, home: Home) -> None:
        _FILE.write(home.outbox, self.model_dump(mode="json"))

    def delivery(self, address: SecretStr, language: str) -> Delivery:
        """The file goes into backups, so it knows an address only as a password is known: by a slow, salted hash."""
        digest = hashlib.scrypt(address.get_secret_value().encode(), salt=self.salt.encode(), n=1 << 14, r=8, p=1)
        return self.deliveries.setdefault(f"{language}-{digest.hex()[:16]}", Delivery())

    def is_waiting(self, today: date) -> bool:
        return any(
            each.waiting and each.last_fresh_day and today <= each.last_fresh_day for each in self.deliveries.values()
        )
