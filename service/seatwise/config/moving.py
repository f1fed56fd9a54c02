"""Takes a configuration, and the files that it names, to another machine."""

from collections.abc import Iterator
from pathlib import Path

import tomlkit

from seatwise.config.file import Config

SECTIONS = "http", "events", "cluster"
"""Those whose paths are certificates and keys."""
USUAL_NAMES = {"http.certificate": "certificate.pem", "http.private_key": "private-key.pem"}


def named_files(config: Config) -> Iterator[tuple[str, Path]]:
    """Each with its key, such as `http.certificate`. One may be a folder."""
    for section in SECTIONS:
        for key, value in getattr(config, section) or ():
            if isinstance(value, Path):
                yield f"{section}.{key}", value


def place_of(key: str, data_dir: Path) -> Path:
    """Where the file of that key goes on the new machine."""
    return data_dir / USUAL_NAMES.get(key, key)


def moved(text: str, config_file: Path, data_dir: Path, keys: list[str]) -> str:
    """The configuration, comments and all, with this data folder and those files in it."""

    def written(path: Path) -> str:
        folder = config_file.absolute().parent
        return str(path.relative_to(folder) if path.is_relative_to(folder) else path)

    document = tomlkit.parse(text)
    document["data_dir"] = written(data_dir)
    for key in keys:
        section, name = key.split(".")
        document[section][name] = written(place_of(key, data_dir))
    return tomlkit.dumps(document)
