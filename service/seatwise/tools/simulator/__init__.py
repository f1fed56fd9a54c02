"""A control system to try the link against. It speaks both CoCon and the Plixus Core API."""
