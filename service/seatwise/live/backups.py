"""The backups that the running service makes: on request, and each night."""

import asyncio
import logging
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO

from seatwise.domain.errors import SeatwiseError
from seatwise.live.live_room import LiveRoom
from seatwise.people import backup
from seatwise.storage.audit import Action, audit_row
from seatwise.storage.recovery_key import HOW_TO_CONFIRM, UNCONFIRMED, is_confirmed

log = logging.getLogger(__name__)

CHECK_EVERY_S, RETRY_S = 20, 900


class Backups:
    """Makes one backup at a time. Use it only on the event loop."""

    def __init__(self, live: LiveRoom, config_file: Path | None) -> None:
        self._live, self._config_file, self._making = live, config_file, asyncio.Lock()
        self.nightly_fault: str | None = None

    def warnings(self) -> list[str]:
        """It waits on the disk, so call it in a thread."""
        if self._config_file is None:
            return []
        confirmed = is_confirmed(self._live.config.data_dir)
        warnings = [] if confirmed else [f"{UNCONFIRMED}. {HOW_TO_CONFIRM}"]
        return warnings + ([self.nightly_fault] if self.nightly_fault else [])

    async def for_download(self) -> IO[bytes]:
        if self._config_file is None:
            raise SeatwiseError("This room has no configuration file, so it has no backups.")
        async with self._making:
            await self._live.saved.store()
            return await asyncio.to_thread(backup.back_up_for_download, self._config_file)

    async def make_nightly(self) -> None:
        """One that was missed is made as soon as the service runs, but not during a meeting."""
        settings, done = self._live.config.backup, None
        at = timedelta(hours=settings.at.hour, minutes=settings.at.minute)
        while settings.folder and self._config_file:
            day = (datetime.now().astimezone() - at).date()
            if day != done and not self._live.meeting:
                try:
                    async with self._making:
                        made = await asyncio.to_thread(
                            backup.back_up_nightly,
                            self._config_file,
                            settings.folder,
                            day,
                            settings.keep,
                        )
                except SeatwiseError as error:
                    self.nightly_fault = f"The nightly backup has failed. {error}"
                    log.error("%s", self.nightly_fault)
                    await asyncio.sleep(RETRY_S)
                    continue
                self.nightly_fault, done = None, day
                if made:
                    self._live.saved.add_call(audit_row("nightly backup", Action.BACKUP, {}))
            await asyncio.sleep(CHECK_EVERY_S)
