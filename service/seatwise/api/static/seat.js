// One seat: its live picture, and what an operator can say about it.

import { api, get } from "./api.js";
import { button, fill, h, link, named, sentence, tag, toast, whenChanged } from "./dom.js";
import { personPicker } from "./picker.js";
import { livePicture, portrait } from "./pictures.js";
import { advice, seatName, sitter, status, tone } from "./seats.js";

export function seatPanel(first, pageSignal, refresh, close) {
  const path = `seats/${first.seat}`;
  const closing = new AbortController();
  const remove = () => (closing.abort(), element.remove());
  pageSignal.addEventListener("abort", remove, { signal: closing.signal });
  const say = (method, what, body) => api(method, `${path}/${what}`, body).then(refresh);

  async function seatByHand(person) {
    await say("PUT", "person", { person: person.id });
    if (person.declined) toast(`${person.name} has declined recognition. You can pause this seat.`);
  }

  const summary = h("div.summary");
  const enrolled = h("span", { title: "As enrolled" });
  const actions = h("div.actions");
  const element = h(
    "aside.card.panel",
    { tabIndex: -1, ariaLabel: seatName(first) },
    h("div.heading", h("h2", seatName(first)), button("Close", close, "quiet")),
    h("div", livePicture(first.seat, closing.signal), summary, actions),
    h("div", h("h3", "Seat someone by hand"), personPicker(closing.signal, seatByHand, 4)),
  );

  function drawActions({ person, by, paused, corrected, faceMatch, refused, rejected }) {
    const who = { person: person?.id };
    return [
      refused && button("This is a real person", () => say("POST", "real-person"), "primary"),
      faceMatch && button("Confirm", () => say("POST", "confirm", who), "primary"),
      person && by !== "badge" && button("Not this person", () => say("POST", "bar", who)),
      rejected && button("Undo rejection", () => say("DELETE", "bar")),
      corrected && button("Clear correction", () => say("DELETE", "person")),
      button(paused ? "Resume seat" : "Pause seat", () => say("PUT", "pause", { paused: !paused })),
      !paused && link("Enrol from camera", `#/enrol/live/${first.seat}`, "button"),
    ];
  }

  async function showEnrolled(id) {
    const person = await get(`people/${id}`, closing.signal);
    if (enrolled.shown === JSON.stringify(id)) fill(enrolled, portrait(person));
  }

  function update(seat, room, flags) {
    const { person, by, paused, corrected, rejected, confirmed_by: confirmers } = seat;
    const refused = seat.reason === "picture";
    const faceMatch = person && !refused && by !== "operator" && by !== "badge";
    const choices = { person, by, paused, corrected, faceMatch, refused, rejected };
    whenChanged(actions, choices, drawActions);
    whenChanged(
      enrolled,
      person?.id ?? null,
      (id) => void (id && showEnrolled(id).catch(() => {})),
    );
    whenChanged(summary, [seat, flags], () => [
      person && enrolled,
      h("strong", person ? link(named(sitter(seat)), `#/person/${person.id}`) : sitter(seat)),
      status(seat) && tag(status(seat), tone(seat)),
      seat.fix && h("p.problem", sentence(seat.fix)),
      rejected && h("p", "An operator said that this is not ", named(rejected), "."),
      advice(seat) && h("p", advice(seat)),
      confirmers &&
        h("p", `Confirmed by ${confirmers.join(", ")}, of ${room.confirmations} needed.`),
      flags.map((flag) => h("p.caution", flag.message)),
    ]);
  }

  return { seat: first.seat, element, update, remove };
}
