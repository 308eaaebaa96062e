"""Sell or store, where and when: pure functions of an outlook and costs."""

from kalbhav.advice.lot import Lot, Storage
from kalbhav.advice.lot_list.reading import read_lot_list
from kalbhav.advice.notes import AdviceError
from kalbhav.advice.one_lot import advise
from kalbhav.advice.results import Advice, as_document
from kalbhav.advice.room.lots import Room, read_lots, room_table
from kalbhav.advice.room.planning import plan_room
from kalbhav.advice.room.records import RoomPlan
from kalbhav.advice.trip.planning import plan_trip
from kalbhav.advice.trip.records import Journey, TripPlan

__all__ = [
    "Advice",
    "AdviceError",
    "Journey",
    "Lot",
    "Room",
    "RoomPlan",
    "Storage",
    "TripPlan",
    "advise",
    "as_document",
    "plan_room",
    "plan_trip",
    "read_lot_list",
    "read_lots",
    "room_table",
]
