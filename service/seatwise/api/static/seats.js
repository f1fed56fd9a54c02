// Follows the room, and puts a seat's state into words.

import { every, get, query, setOffline } from "./api.js";

const POLL_MS = 500;
const TIMEOUT_MS = 6000;

/** Calls `show` with the room twice a second. Returns a function that asks at once. */
export function followRoom(signal, show, searched = () => "") {
  let asked = 0;
  async function refresh() {
    const turn = ++asked;
    try {
      const path = `console/room${query({ q: searched() })}`;
      const room = await get(path, AbortSignal.timeout(TIMEOUT_MS));
      if (turn === asked && !signal.aborted) show(room);
    } catch (error) {
      if (error.name === "TimeoutError") setOffline(true);
      throw error;
    }
  }
  every(POLL_MS, signal, refresh);
  return refresh;
}

/** For each `reason` of the API: a few words for the tile, and what an operator can do. */
const REASONS = {
  not_recognised: ["Not recognised", "Seat them by hand, or enrol them from this camera."],
  unclear_face: ["Face unclear", "Ask them to face the camera, or seat them by hand."],
  picture: [
    "Looks like a picture",
    "The face in this seat seems to be a photo, a poster or a screen, so it gets no name.",
  ],
  several_faces: ["Several faces", "More than one face could be the sitter's. Say who sits here."],
  bystander: [
    "Someone beside the seat",
    "A face is in view, but beside or behind the seat. If they do sit here, seat them by hand.",
  ],
  seen_elsewhere: [
    "Also seen elsewhere",
    "This person holds another seat, so this may be a screen or a lookalike.",
  ],
  rejected: ["Name rejected", "Seat the right person by hand."],
  to_confirm: ["To confirm", "Compare the two faces, and confirm or reject the name."],
  unverified: [
    "Still the same person?",
    "The sitter could not be checked, so their name is not shown. Confirm it if it is right.",
  ],
};

export const needsHelp = (seat) => Boolean(seat.reason);
export const advice = (seat) => REASONS[seat.reason]?.[1];

export function tone(seat) {
  if (seat.camera) return "bad";
  if (seat.paused) return "paused";
  if (needsHelp(seat)) return "warn";
  return { identified: "good", identifying: "busy" }[seat.state] ?? "empty";
}

export function sitter(seat) {
  if (seat.person) return seat.state === "identified" ? seat.person.name : `${seat.person.name}?`;
  return (
    { offline: "No picture", empty: "Empty", identifying: "Looking…" }[seat.state] ?? "Unknown"
  );
}

export function status(seat) {
  if (seat.camera) return `Camera ${seat.camera}`;
  if (seat.paused) return "Paused";
  if (seat.reason) return REASONS[seat.reason][0];
  return seat.by ? `By ${seat.by}` : "";
}

export const seatName = (seat) =>
  /^\p{L}{2}/u.test(seat.label) ? seat.label : `Seat ${seat.label}`;
