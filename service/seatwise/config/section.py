"""What all sections of the configuration share."""

import difflib
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainValidator,
    ValidationInfo,
    model_validator,
)

AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


def folder_of(info: ValidationInfo) -> Path:
    """Relative paths start at the configuration's folder, wherever the command runs."""
    folder: Path = (info.context or {}).get("folder", Path())
    return folder


ConfigPath = Annotated[Path, AfterValidator(lambda path, info: folder_of(info) / path.expanduser())]


class Section(BaseModel):
    """A table of the configuration file. An unknown key in it is an error."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        known = list(cls.model_fields)
        for key in data if isinstance(data, dict) else ():
            if key not in known:
                nearest = difflib.get_close_matches(key.lower(), known, n=1, cutoff=0.5)
                hint = f"did you mean '{nearest[0]}'?" if nearest else f"use {', '.join(known)}"
                if key in ("engine", "data_dir"):
                    hint = "move it above the first section"
                raise ValueError(f"unknown key '{key}'; {hint}")
        return data


@dataclass(frozen=True, slots=True)
class Address:
    """An IP address and a port to listen on."""

    host: str
    port: int

    @classmethod
    def parse(cls, text: object) -> Address:
        host, _, port = str(text).strip().removeprefix("tcp://").rpartition(":")
        host = {"localhost": "127.0.0.1", "*": "0.0.0.0"}.get(host.lower(), host.strip("[]"))
        try:
            if 0 < int(port) < 65536:
                return cls(str(ip_address(host)), int(port))
        except ValueError:
            pass
        raise ValueError('write an IP address of this machine and a port, as in "127.0.0.1:8800"')

    @property
    def is_loopback(self) -> bool:
        return ip_address(self.host).is_loopback

    @property
    def local(self) -> Address:
        """Where a program on this machine connects to."""
        return Address({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host), self.port)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


Listen = Annotated[Address, PlainValidator(Address.parse)]
