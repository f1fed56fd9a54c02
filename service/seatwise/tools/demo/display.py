"""Shows the room: a live table on a terminal, and else a line for each event."""

import json

from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from seatwise.client.text import describe, sitter
from seatwise.live.live_room import LiveRoom

COLOURS = {"identified": "green", "identifying": "cyan", "unknown": "yellow"}


class Display:
    """Prints the demo's room and its story."""

    def __init__(self, live: LiveRoom) -> None:
        self._live = live
        self._console = Console()

    def narrate(self, line: str) -> None:
        self._console.print(Text(f"-- {line}", "dim"), soft_wrap=True)

    async def show(self) -> None:
        events = self._live.events.follow()
        if not self._console.is_terminal:
            async for messages in events:
                for event in (json.loads(message.text) for message in messages):
                    if event["type"] != "heartbeat":
                        print(describe(event), flush=True)
            return
        with Live(self._table(), console=self._console, auto_refresh=False) as screen:
            async for _ in events:
                screen.update(self._table(), refresh=True)

    def _table(self) -> Table:
        table = Table("Seat", "State", "Sitter", "Microphone", "Camera", min_width=72)
        for seat in self._live.snapshot().model_dump(mode="json")["seats"]:
            speaking = self._live.seat(seat["seat"]).speaking
            table.add_row(
                Text(seat["label"]),
                Text(seat["state"], COLOURS.get(seat["state"], "dim")),
                Text(sitter(seat)),
                Text("open" * speaking, "red"),
                Text(seat["camera"], "dim" if seat["camera"] == "ok" else "red"),
            )
        return table
