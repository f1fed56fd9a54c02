"""Sends events to subscribers by other ways than HTTP."""
