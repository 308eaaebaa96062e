"""Sell or store, where and when: pure functions of an outlook and costs."""

from kalbhav.advice.lot import Lot, Storage
from kalbhav.advice.notes import AdviceError
from kalbhav.advice.one_lot import advise
from kalbhav.advice.results import Advice, as_document
from kalbhav.advice.room.lots import Room, read_lots, room_table
from kalbhav.advice.room.planning import plan_room
from kalbhav.advice.room.records import RoomPlan

__all__ = [
    "Advice",
    "AdviceError",
    "Lot",
    "Room",
    "RoomPlan",
    "Storage",
    "advise",
    "as_document",
    "plan_room",
    "read_lots",
    "room_table",
]
