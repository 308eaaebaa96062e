"""The night's sheet and new alerts, to each address of `sheet_to`: once for each origin, and only while fresh."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from pydantic import SecretStr

from kalbhav.answers.alerts import unannounced
from kalbhav.answers.facts import last_fresh_day
from kalbhav.answers.language.catalogs import LANGUAGES, Language, check_language, corrections_folder
from kalbhav.answers.sheet.lines import Sheet
from kalbhav.answers.sheet.message import alert_paragraphs, paragraphs
from kalbhav.answers.sheet.words import Words
from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.settings import Settings
from kalbhav.service.messaging import Recipient
from kalbhav.service.outbox import Delivery, Message, Outbox
from kalbhav.service.sheets import live_sheet

PAUSES = (0, 10, 60)  # seconds before each attempt of a night
_USABLE_SHARE = 0.9  # of a service's longest message; it may add markup of its own


@dataclass(frozen=True)
class Address:
    name: str  # all that a report may say of it
    language: str
    secret: SecretStr
    recipient: Recipient


@dataclass
class Sent:
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def sheet_addresses(settings: Settings) -> tuple[list[Address], list[str]]:
    """Those that can be used, and what is wrong with the others."""
    addresses, faults = [], []
    for typed, secrets in settings.sheet_to.items():
        try:
            code = check_language(typed or settings.language)
        except KalbhavError:  # what stands there may be an address
            faults.append(f"sheet_to has a language that is not one of {', '.join(LANGUAGES)}. Mend it.")
            continue
        for position, secret in enumerate(secrets, 1):
            address = Address(f"address {position} of sheet_to.{code}", code, secret, Recipient(secret))
            if address.recipient.is_understood:
                addresses.append(address)
            else:
                faults.append(f"The sheet's {address.name} is not an Apprise URL. Mend it in settings.toml.")
    return addresses, faults


def send_sheet(home: Home, settings: Settings, pauses: Sequence[float] = PAUSES) -> Sent:
    """The caller holds the run's lock."""
    if not any(settings.sheet_to.values()):
        return Sent()
    addresses, faults = sheet_addresses(settings)
    sent, sheet, outbox = Sent(problems=faults), live_sheet(home), Outbox.of(home)
    deliveries = [(address, outbox.delivery(address.secret, address.language)) for address in addresses]
    for address, delivery in deliveries:
        if delivery.under_way:
            delivery.waiting, delivery.under_way = delivery.waiting[1:], False
            sent.problems.append(
                f"A run was killed while the sheet of {delivery.origin} was on its way to {address.name}. That message "
                "is not sent again: see whether it came."
            )
        if delivery.origin != sheet.outlook.origin or sheet.is_old:
            delivery.give_up()
        if _is_news(sheet, delivery.origin):
            _compose(delivery, sheet, Language(address.language, corrections_folder(home)), address.recipient)
    outbox.save(home)
    if sheet.is_old:
        sent.problems.append(f"No sheet was sent: the live forecast, from {sheet.outlook.origin}, is old.")
    elif not sheet.lines:
        sent.problems.append("No sheet was sent: no line of the watchlist has a forecast.")

    due = [(address, delivery) for address, delivery in deliveries if delivery.waiting]
    for pause in pauses:
        if any(delivery.waiting for _, delivery in due):
            time.sleep(pause * settings.pause_factor)
        for address, delivery in due:
            _deliver(home, outbox, delivery, address.recipient)
    for address, delivery in due:
        if delivery.waiting:
            sent.problems.append(
                f"The sheet did not reach {address.name}. Check it and its service. The schedule tries again until "
                "the forecast is old."
            )
        else:
            sent.notes.append(f"The sheet of {delivery.origin} went to {address.name}.")
    return sent


def _is_news(sheet: Sheet, last_sent: date | None) -> bool:
    """One from beyond tomorrow was sent under a wrong clock, and holds back no other."""
    is_later = last_sent is None or last_sent < sheet.outlook.origin or last_sent > clock.tomorrow()
    return is_later and sheet.outlook.origin <= clock.tomorrow() and bool(sheet.lines) and not sheet.is_old


def _compose(delivery: Delivery, sheet: Sheet, language: Language, recipient: Recipient) -> None:
    """New alerts go first, in a message of their own. The sheet leaves all of them out, so none is told twice."""
    delivery.origin, delivery.last_fresh_day = sheet.outlook.origin, last_fresh_day(sheet.outlook)
    new, delivery.episodes = unannounced(sheet.alerts, delivery.episodes, sheet.outlook.origin)
    if new:
        words = Words(replace(sheet, alerts=new), language)
        delivery.waiting = _messages(words, words.alerts_title, alert_paragraphs(words), recipient)
        delivery.waiting[-1].announces = [key for alert in new for key in alert.keys]
    words = Words(replace(sheet, alerts=[]), language)
    delivery.waiting += _messages(words, words.title, paragraphs(words), recipient)


def _messages(words: Words, title: str, body: list[str], recipient: Recipient) -> list[Message]:
    """Every part carries the date, and says if it is simulated. A service with no titles puts that before the text."""
    title = " ".join([title, *[words.language.say("SIMULATED prices.")] * words.sheet.outlook.simulated])
    room = int(recipient.longest_message * _USABLE_SHARE) - len(f"{title} (00/00)")
    texts = list(in_parts("\n\n".join(body), max(room, len(title))))
    return [
        Message(title=f"{title} ({number}/{len(texts)})" if len(texts) > 1 else title, text=text)
        for number, text in enumerate(texts, 1)
    ]


def in_parts(text: str, room: int, gaps: Sequence[str] = (r"\n\n", r"\n(?=\S)", r"\n", " ")) -> Iterator[str]:
    """Cut between crops if it can be, else between markets, lines or words."""
    if len(text) <= room or not gaps:
        yield from (text[start : start + room] for start in range(0, len(text), room))
        return
    part = ""
    for piece in re.split(f"(?={gaps[0]})", text):
        if part.strip() and len(part + piece) > room:
            yield from in_parts(part.strip(), room, gaps[1:])
            part = ""
        part += piece
    yield from in_parts(part.strip(), room, gaps[1:])


def _deliver(home: Home, outbox: Outbox, delivery: Delivery, recipient: Recipient) -> None:
    """In order, and up to the first that fails."""
    while delivery.waiting:
        delivery.under_way = True
        outbox.save(home)
        taken = recipient.takes(delivery.waiting[0].title, delivery.waiting[0].text)
        delivery.waiting, delivery.under_way = delivery.waiting[taken:], False
        outbox.save(home)
        if not taken:
            return
