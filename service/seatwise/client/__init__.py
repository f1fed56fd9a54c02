"""A client for chair software, which joins the snapshot to the events and reconnects."""

from seatwise.client.client import Client, ClientError, Disconnected, Update
from seatwise.domain.events import (
    Floor,
    FloorSnapshot,
    MeetingEvent,
    PublicPerson,
    Seat,
    SeatEvent,
    Snapshot,
    SpeakerEvent,
)

__all__ = [
    "Client",
    "ClientError",
    "Disconnected",
    "Floor",
    "FloorSnapshot",
    "MeetingEvent",
    "PublicPerson",
    "Seat",
    "SeatEvent",
    "Snapshot",
    "SpeakerEvent",
    "Update",
]
