// The enrolments, each of which can be undone.

import { api, get } from "./api.js";
import { ask, button, count, dayAndTime, fill, h, named, table, toast } from "./dom.js";

const PAGE = 10;

function effectOf(effect) {
  const part = (lines, text) =>
    lines.length > 0 && [
      h("h3", `${text} (${lines.length.toLocaleString()})`),
      h(
        "ul.affected",
        lines.map((line) => h("li", named(line))),
      ),
    ];
  return [
    h("p", `It removes ${count(effect.samples, "face")}. What later enrolments said stays.`),
    part(effect.erased, "Erased for good, also from past attendance"),
    part(effect.kept, "They stay, as another enrolment lists them too"),
    part(effect.restored, "Their details are put back"),
    part(effect.left_without_face, "They stay, but without a face"),
    part(effect.faces_lost, "Recorded as declining: their erased faces cannot come back"),
    effect.attendees_restored > 0 && h("p", "Today's attendees go back to what they were."),
  ];
}

export async function showBatches(element, signal, shown = PAGE) {
  const batches = await get("batches", signal);
  const row = ({ id, people, samples, origin, at, operator, source }) => {
    async function undo() {
      const effect = effectOf(await get(`batches/${id}/undo`, signal));
      if (!(await ask("Undo this enrolment?", "Undo it", "danger", effect))) return;
      await api("DELETE", `batches/${id}`);
      toast("The enrolment is undone.");
      await showBatches(element, signal, shown);
    }
    const from = named(source ?? origin ?? "roster");
    return [dayAndTime(at), from, named(operator), people, samples, button("Undo", undo)];
  };
  fill(
    element,
    batches.length > 0 && [
      h("h2", "Enrolments"),
      table(["When", "From", "By", "People", "Faces", ""], batches.slice(0, shown).map(row)),
      batches.length > shown && button("Show older", () => showBatches(element, signal, 5 * shown)),
    ],
  );
}
