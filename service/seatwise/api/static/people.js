// Everyone in the gallery.

import { api, get } from "./api.js";
import {
  ask,
  button,
  checkbox,
  count,
  field,
  fill,
  h,
  heading,
  link,
  nothing,
  table,
  tag,
  toast,
} from "./dom.js";
import { identity, peopleSearch } from "./picker.js";
import { detailFields, detailsIn } from "./terms.js";

const PAGE = 50;

export function consentTag(person) {
  if (person.declined) return tag("Declined");
  return person.consent ? tag("Given", "good") : tag("Lacking", "warn");
}

export async function peoplePage(root, signal) {
  const total = h("small", { role: "status" });
  const list = h("div");
  const search = peopleSearch(signal, PAGE, (found, offset) => {
    const turn = (text, to) =>
      button(text, () => search.search(to).then(() => scrollTo(0, 0)), "", {
        disabled: to < 0 || to >= found.total,
      });
    const pager = h(
      "div.actions.end",
      h("small", `${offset + 1}–${offset + found.people.length}`),
      turn("Previous", offset - PAGE),
      turn("Next", offset + PAGE),
    );
    const rows = table(["Person", "Faces", "Consent", "Erased after"], found.people.map(row));
    const none = nothing(
      search.value ? "Nobody fits." : ["Nobody is enrolled. ", link("Enrol people", "#/enrol")],
    );
    total.textContent = count(found.total, "person", "people");
    fill(list, found.total ? rows : none, found.total > PAGE && pager);
  });

  async function purge() {
    const everyone = count((await get("people?limit=1")).total, "person", "people");
    const effect = h(
      "p",
      `The names and faces of ${everyone} are erased for good. Export the attendance first: it loses its names.`,
    );
    const word = field("Type ERASE to go on", h("input", { required: true, pattern: "ERASE" }));
    if (!(await ask("Erase everyone?", "Erase everyone", "danger", effect, word))) return;
    await api("POST", "people/purge", { erase: "everyone" });
    toast("Everyone is erased.");
    await search.search();
  }

  const actions = h(
    "div.actions",
    button("Erase everyone…", purge, "quiet"),
    button("Add a person", add, "primary"),
  );
  fill(root, heading("People", actions), h("div.tools", search, total), list);
  await search.search();
}

function row(person) {
  const faces = person.samples.length;
  return [
    link(identity(person), `#/person/${person.id}`),
    faces || (person.declined ? "–" : tag("None", "warn")),
    consentTag(person),
    person.erase_at && new Date(person.erase_at).toLocaleDateString([], { dateStyle: "medium" }),
  ];
}

async function add() {
  const declines = checkbox("Declines face recognition, and is seated by hand", {
    name: "declined",
  });
  const answer = await ask("Add a person", "Add", "primary", detailFields(), declines);
  if (!answer) return;
  const person = await api("POST", "people", {
    ...detailsIn(answer),
    declined: answer.declined.checked,
  });
  location.hash = `#/person/${person.id}`;
}
