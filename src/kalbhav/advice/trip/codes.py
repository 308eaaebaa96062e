"""What only a shared vehicle's plan says, as codes with their English sentences."""

from enum import StrEnum, auto


class TripNote(StrEnum):
    STARTS_ELSEWHERE = auto()
    STORING_NOT_COMPARED = auto()
    FARE_SHARED = auto()


SENTENCES: dict[str, str] = {
    TripNote.STARTS_ELSEWHERE: "This lot is at {market}, and the vehicle starts from another market.",
    TripNote.STORING_NOT_COMPARED: "Only selling at once was compared. Storing was not.",
    TripNote.FARE_SHARED: (
        "Freight is shared by weight and distance, but nobody pays so much that going alone would be better."
    ),
}
