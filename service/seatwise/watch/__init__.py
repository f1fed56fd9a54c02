"""Looks at cameras when the room asks, and reports each look as an `Observation`."""
