"""What only a room's plan says, as codes with their English sentences."""

from enum import StrEnum, auto


class RoomNote(StrEnum):
    CHANCE_NOT_ACCEPTED = auto()
    BOLDER_STORES_MORE = auto()
    LARGE_DAYS_SALES = auto()


SENTENCES: dict[str, str] = {
    RoomNote.CHANCE_NOT_ACCEPTED: "Its chance of doing worse is {percent}%, and members accept {chance_percent}%.",
    RoomNote.BOLDER_STORES_MORE: "If members accepted a {percent}% chance of doing worse, more lots could be stored.",
    RoomNote.LARGE_DAYS_SALES: (
        "On {day} the plan sells {quintals} quintals of {commodity} at {market}, which usually takes {usual} a day. "
        "So much may lower the price."
    ),
}
