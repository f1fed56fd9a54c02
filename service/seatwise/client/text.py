"""Seats and events as lines of text."""

import json
from collections.abc import Mapping
from typing import Any


def describe(event: Mapping[str, Any]) -> str:
    """One line about a published seat or event."""
    when = event.get("time") or event["since"]
    if event.get("type") == "speaker":
        return f"{when}  speaker  {floor(event)}"
    if event.get("type") == "meeting":
        return f"{when}  meeting  {event['state']}  {event['meeting']['title']}"
    if event.get("type", "seat") != "seat":
        rest = {key: event[key] for key in event if key not in ("type", "epoch", "seq", "time")}
        return f"{when}  {event['type']}  {json.dumps(rest, ensure_ascii=False)}"
    line = f"{when}  seat {event['label']}  {event['state']}  {sitter(event)}".rstrip()
    return line if event["camera"] == "ok" else f"{line}  [camera {event['camera']}]"


def floor(state: Mapping[str, Any]) -> str:
    def listed(key: str) -> str:
        return ", ".join(
            f"{one['person']['name']} at {one['label']}"
            if one["person"]
            else f"Seat {one['label']}"
            for one in state[key]
        )

    line = listed("speakers") or "nobody"
    return f"{line}; waiting: {listed('requests')}" if state["requests"] else line


def sitter(seat: Mapping[str, Any]) -> str:
    if not seat["person"]:
        return ""
    how = f"{seat['probability']:.2f}" if seat["by"] == "face" else f"by {seat['by']}"
    return f"{seat['person']['name']} ({how})"
