"""What can be said about a list of lots, as codes with their English sentences."""

from enum import StrEnum, auto


class Reading(StrEnum):
    """How a list was understood."""

    LOTS_READ = auto()
    WEIGHT_READ = auto()
    TAKEN_AS_QUINTALS = auto()
    COLUMNS_USED = auto()
    COLUMNS_NOT_USED = auto()


class ListFault(StrEnum):
    NO_HEADER = auto()
    RIVAL_COLUMNS = auto()
    UNUSED_COLUMN = auto()
    STRAY_CELL = auto()
    EMPTY_CELL = auto()
    NOT_A_WEIGHT = auto()
    NO_UNIT = auto()
    NO_PACK_WEIGHT = auto()
    NOT_DAYS = auto()
    NOT_A_DATE = auto()
    CELL_OUT_OF_RANGE = auto()
    HARVEST_AHEAD = auto()


SENTENCES: dict[str, str] = {
    Reading.LOTS_READ: "Lots read: {count}. Quintals in all: {quintals}.",
    Reading.WEIGHT_READ: "“{cell}” under “{heading}” was read as quintals: {quintals}.",
    Reading.TAKEN_AS_QUINTALS: "The column “{heading}” names no unit, and was read as quintals.",
    Reading.COLUMNS_USED: "Columns used: {headings}.",
    Reading.COLUMNS_NOT_USED: "Columns not used: {headings}.",
    ListFault.NO_HEADER: "The lots cannot be read. The first row must name the columns: farmer, crop, quintals",
    ListFault.RIVAL_COLUMNS: "The columns “{other}” and “{heading}” disagree. Correct one, or leave it out.",
    ListFault.UNUSED_COLUMN: (
        "The column “{heading}” seems to give a unit, an age, a date or a place, and was not understood. "
        "Rename it, or leave it out."
    ),
    ListFault.STRAY_CELL: (
        "“{cell}” has no heading above it. Name its column, or delete it. Write numbers with no comma."
    ),
    ListFault.EMPTY_CELL: "The column “{heading}” is empty. Fill it in, or delete the row.",
    ListFault.NOT_A_WEIGHT: "“{cell}” under “{heading}” is not a weight. Write it like this: 150 kg",
    ListFault.NO_UNIT: (
        "“{cell}” under “{heading}” could be kg or quintals. Write the unit beside it, or in the heading."
    ),
    ListFault.NO_PACK_WEIGHT: (
        "The lot has no weight, since “{heading}” does not say what one crate, bag or maund weighs. "
        "Write it like this: 8 crates of 20 kg"
    ),
    ListFault.NOT_DAYS: "“{cell}” under “{heading}” is not a number of days.",
    ListFault.NOT_A_DATE: "“{cell}” under “{heading}” is not a date. Write the year, month and day: 2025-03-25",
    ListFault.CELL_OUT_OF_RANGE: "Give a number from {low} to {high}. The column “{heading}” comes to {value}.",
    ListFault.HARVEST_AHEAD: "The harvest day, {day}, has not come yet.",
}
