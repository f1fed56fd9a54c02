"""Takes up a changed configuration file while serving."""

import asyncio
import logging
from pathlib import Path

from prometheus_client import CollectorRegistry, Gauge

from seatwise.config.file import Config, load_config
from seatwise.daemon.cameras import Cameras
from seatwise.domain.errors import SeatwiseError
from seatwise.live.live_room import LiveRoom

log = logging.getLogger(__name__)


class Reloader:
    """Applies changes to the seats, and reports those that need a restart."""

    def __init__(self, live: LiveRoom, cameras: Cameras, registry: CollectorRegistry) -> None:
        self._live, self._cameras = live, cameras
        self._behind = Gauge(
            "seatwise_config_not_applied",
            "1 if the last reload was refused, or left changes that need a restart",
            registry=registry,
        )

    async def reload(self, path: Path) -> str:
        """Only seats change. Returns what happened, and logs it."""
        before = self._live.config
        try:
            config = await asyncio.to_thread(load_config, path)
            if before.seats and not config.seats:  # as is a file that was cut short
                raise SeatwiseError(f"{path} has no seats. To watch none, restart.")
        except SeatwiseError as error:
            return self._report(f"Not reloaded, and the room goes on as it was. {error}", True)

        self._live.set_seats(config.seats)
        self._cameras.set_seats(config.seats)
        old, new = ({seat.id: seat for seat in one.seats} for one in (before, config))
        changed = sum(old[seat_id] != new[seat_id] for seat_id in old.keys() & new.keys())
        outcome = (
            f"Reloaded the seats: {len(new.keys() - old.keys())} added, "
            f"{len(old.keys() - new.keys())} removed, {changed} changed."
        )
        waiting = [
            key
            for key in Config.model_fields
            if key != "seats" and getattr(config, key) != getattr(before, key)
        ]
        if waiting:
            outcome += f" Restart to apply the changes to {', '.join(waiting)}."
        return self._report(outcome, bool(waiting))

    def _report(self, outcome: str, behind: bool) -> str:
        self._behind.set(behind)
        log.log(logging.WARNING if behind else logging.INFO, outcome)
        return outcome
