"""Measures recognition on labelled photos and clips, with the code that a seat runs."""
