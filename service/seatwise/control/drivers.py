"""Opens the configured driver."""

from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager

from seatwise.config.control import ControlConfig
from seatwise.control.cocon import CoconDriver
from seatwise.control.http_client import ControlHttpClient
from seatwise.control.plixus import PlixusDriver
from seatwise.control.system import Driver

DRIVERS: dict[str, Callable[[ControlHttpClient], Driver]] = {
    "cocon": CoconDriver,
    "plixus": PlixusDriver,
}


@asynccontextmanager
async def opened_driver(settings: ControlConfig) -> AsyncIterator[Driver]:
    async with aclosing(ControlHttpClient(settings)) as http:
        yield DRIVERS[settings.driver](http)
