"""Unpacks conda-forge's Python for a board: `fetch_python.py ARCH VERSION FOLDER`.

Boards' own systems have older Pythons than Seatwise needs, so the bundle brings this one.
"""

import asyncio
import sys

import rattler

SUBDIRS = {"aarch64": "linux-aarch64", "x86_64": "linux-64"}
OLDEST_GLIBC = "2.28"
ON_THE_BOARD = "/opt/seatwise/venv"


async def fetch(arch: str, version: str, folder: str) -> None:
    system = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(number), rattler.BuildString("0")
        )
        for name, number in (("__glibc", OLDEST_GLIBC), ("__unix", "0"))
    ]
    records = await rattler.solve(
        ["conda-forge"],
        [f"python {version}.* *_cp{version.replace('.', '')}"],
        platforms=[SUBDIRS[arch], "noarch"],
        virtual_packages=system,
    )
    await rattler.install(
        records,
        folder,
        platform=rattler.Subdir(SUBDIRS[arch]),
        alternative_target_prefix=ON_THE_BOARD,
        show_progress=False,
    )


asyncio.run(fetch(*sys.argv[1:]))
