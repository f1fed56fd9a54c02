"""Faults that a user can fix."""


class SeatwiseError(Exception):
    """A fault that a user can fix.

    The message names the cause and the fix, and is shown without a traceback.
    """


class NotFound(SeatwiseError):
    """There is no seat, person or other thing with that id or name."""


class StorageError(SeatwiseError):
    """The data folder cannot be read or written."""


class Refused(SeatwiseError):
    """A photo or clip that cannot be used."""
