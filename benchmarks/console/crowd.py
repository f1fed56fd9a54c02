"""The real daemon with simulated looks in the place of cameras, so that 750 seats fit two cores."""

import asyncio
import random
import sys
from contextlib import asynccontextmanager, closing
from unittest.mock import patch

from seatwise.cli import main
from seatwise.daemon.cameras import Cameras
from seatwise.domain.looks import CameraHealth
from seatwise.domain.picture import to_jpeg
from seatwise.host.concurrency import running
from seatwise.storage.database import Database
from seatwise.storage.gallery import Gallery
from seatwise.tools.demo.stage import Stage
from tests.cast import NAMES, actor
from tests.looks import observation, seen_face

STEP_S = 0.05
"""Each step, one seat gets another sitter or none."""


@asynccontextmanager
async def simulated(live, engine, report, registry):
    chance, fingerprint = random.Random(0), engine.fingerprint
    with closing(Database(live.config.data_dir)) as database:
        vectors = Gallery(database).faces(fingerprint).vectors
    previews = [to_jpeg(Stage().draw(actor(name), 0), 75) for name in NAMES]
    seats, sitters, watched = [record.seat for record in live.records()], {}, set()

    def attend(seat, attention):
        (watched.add if attention.preview or attention.look_every_s < 2 else watched.discard)(seat)

    live.direct_to(attend)

    def look(seat):
        vector, camera = sitters[seat], CameraHealth.FROZEN if seat % 190 == 0 else CameraHealth.OK
        faces = [] if vector is None else [seen_face(seat, vector)]
        preview = previews[seat % len(previews)] if seat in watched else None
        report(observation(seat, camera, faces, fingerprint, preview=preview))

    def change(seat):
        luck = chance.random()
        vector = vectors[chance.randrange(len(vectors))]
        sitters[seat] = None if luck < 0.12 else vector[::-1] if luck < 0.15 else vector
        look(seat)

    async def play():
        while True:
            await asyncio.sleep(STEP_S)
            await asyncio.to_thread(change, chance.choice(seats))
            await asyncio.to_thread(lambda now=tuple(watched): [look(seat) for seat in now])

    await asyncio.to_thread(lambda: [change(seat) for seat in seats])
    async with running(play()):
        yield Cameras(lambda seats: None)


if __name__ == "__main__":
    with patch("seatwise.daemon.serve.local_cameras", simulated):
        sys.exit(main())
