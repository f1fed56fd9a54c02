// One person: their details, faces, consent and rights.

import { api, get, url } from "./api.js";
import {
  ask,
  button,
  checkbox,
  dayAndTime,
  dialog,
  fill,
  form,
  h,
  heading,
  link,
  named,
  toast,
} from "./dom.js";
import { consentTag } from "./people.js";
import { identity, personPicker } from "./picker.js";
import { face } from "./pictures.js";
import { detailFields, detailsIn, endDateField, noticeField } from "./terms.js";

export async function personPage(root, signal, id) {
  const path = `people/${id}`;
  const person = await get(path, signal);
  const cards = h("div");

  /** Draws the faces and the consent again, and leaves what is being typed under Details. */
  async function again() {
    const now = await get(path, signal);
    fill(cards, faces(now, again), consent(now, change));
  }
  const change = (changes) => api("PATCH", path, changes).then(again);

  /** Only what was edited is sent, so that another operator's changes stay. */
  async function save(controls) {
    const { erase_on: end, exempt } = controls;
    const edited = ([name, value]) => value !== (person[name] ?? "");
    const changes = Object.fromEntries(Object.entries(detailsIn(controls)).filter(edited));
    if (end.value !== end.defaultValue) changes.erase_on = end.value || null;
    if (exempt.checked !== person.exempt_from_learning) changes.exempt_from_learning = exempt.checked;
    if (Object.keys(changes).length) await api("PATCH", path, changes);
    await personPage(root, signal, id);
    toast("Saved.");
  }

  async function merge() {
    const other = await dialog(`Who else is ${person.name}?`, (finish) => [
      personPicker(signal, finish, 6, id),
      h(
        "div.actions.end",
        button("Cancel", () => finish()),
      ),
    ]);
    const keptId = other && (await mergePeople(person, other));
    if (keptId === id) await personPage(root, signal, id);
    else if (keptId) location.hash = `#/person/${keptId}`;
  }

  async function erase() {
    const effect = h("p", "Their name and faces are erased for good, also from past attendance.");
    if (!(await ask(`Erase ${person.name}?`, "Erase for good", "danger", effect))) return;
    await api("DELETE", path);
    toast("The person is erased.");
    location.hash = "#/people";
  }

  const actions = h(
    "div.actions",
    button("Merge…", merge),
    h("a.button", { href: url(`${path}/export`), download: "" }, "Export their data"),
    button("Erase…", erase, "danger"),
  );
  const details = form(
    save,
    detailFields(person),
    endDateField(person.erase_at),
    checkbox("Learn no faces of them in meetings, and erase any learned", {
      name: "exempt",
      checked: person.exempt_from_learning,
    }),
    h("div.actions", h("button.primary", "Save")),
  );
  fill(
    root,
    heading(named(person.name), actions),
    h(
      "div.columns",
      h("section.card", h("h2", "Details"), details),
      fill(cards, faces(person, again), consent(person, change)),
    ),
  );
}

/** Asks first, and lets the operator choose who stays. Gives that person's id if they were merged. */
export async function mergePeople(kept, other) {
  const card = (role, person) =>
    h("div", h("h3", role), identity(person), h("small", `Record ${person.id.slice(0, 8)}`));
  const pair = h("div.fields");
  const show = () => fill(pair, card("Stays", kept), card("Goes", other));
  const swap = button("Keep the other one instead", () => {
    [kept, other] = [other, kept];
    show();
  });
  const effect = h("p", "The faces and history of the second pass to the first. This is for good.");
  show();
  if (!(await ask("Merge them?", "Merge", "danger", pair, h("p", swap), effect))) return null;
  await api("POST", `people/${kept.id}/merge`, { person: other.id });
  return kept.id;
}

function faces(person, again) {
  const sample = (id, index) => {
    const remove = async () => {
      const sure = await ask("Remove this face?", "Remove", "danger", face(`samples/${id}`));
      if (sure) await api("DELETE", `samples/${id}`).then(again);
    };
    const cross = button("×", remove, "remove", { ariaLabel: `Remove face ${index + 1}` });
    return h("figure", face(`samples/${id}`, `Face ${index + 1}`), cross);
  };
  const add = h(
    "div.actions",
    link("Add photos", `#/enrol/photos/${person.id}`, "button"),
    link("From a seat's camera", `#/enrol/live/any/${person.id}`, "button"),
  );
  const stored = person.samples.length
    ? h("div.faces", person.samples.map(sample))
    : h("p", "None is stored.");
  return h("section.card", h("h2", "Faces"), stored, !person.declined && add);
}

function consent(person, change) {
  async function record() {
    const answer = await ask("Record their consent", "Record", "primary", noticeField(true));
    if (answer) await change({ notice: answer.notice.value, declined: false });
  }
  async function decline() {
    const effect = h("p", "Their faces are erased. Their name stays, for seating by hand.");
    if (await ask("They decline recognition?", "Erase their faces", "danger", effect)) {
      await change({ declined: true });
    }
  }
  const given = person.consent;
  const state = given
    ? `To “${given.notice}”, on ${dayAndTime(given.given_at)}. Recorded by ${given.recorded_by}.`
    : person.declined
      ? "They decline face recognition. Seat them by hand."
      : "No consent is recorded.";
  return h(
    "section.card",
    h("h2", "Consent ", consentTag(person)),
    h("p", state),
    h(
      "div.actions",
      button("Record consent", record),
      !person.declined && button("They decline", decline),
    ),
  );
}
