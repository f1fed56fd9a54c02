// Searches the gallery as the operator types.

import { get, query } from "./api.js";
import { button, count, fill, h, tag } from "./dom.js";
import { portrait } from "./pictures.js";

/** Calls `show` with each result, and never with one that a later search has overtaken. */
export function peopleSearch(signal, limit, show) {
  let asked = 0;
  const input = h("input", {
    type: "search",
    placeholder: "Name, id or delegation",
    maxLength: 200,
  });
  input.ariaLabel = "Find a person";
  input.search = async (offset = 0) => {
    const turn = ++asked;
    const found = await get(`people${query({ q: input.value, offset, limit })}`, signal);
    if (turn === asked) show(found, offset);
  };
  input.oninput = () => input.search().catch(() => {});
  return input;
}

export function identity(person) {
  const details = [
    person.title,
    person.delegation,
    person.external_id && `Id ${person.external_id}`,
  ]
    .filter(Boolean)
    .join(" · ");
  const words = h("span", h("bdi.name", person.name), h("small", h("bdi", details)));
  return h("span.identity", portrait(person), words);
}

export function personPicker(signal, pick, limit = 6, except = null) {
  const results = h("div.picks");
  const input = peopleSearch(signal, limit, ({ total, people }) => {
    const row = (one) => button([identity(one), one.declined && tag("Declined")], () => pick(one));
    const more = total - people.length;
    const rest = more ? `${count(more, "more", "more")}. Type to narrow it.` : "";
    const rows = people.filter(({ id }) => id !== except).map(row);
    fill(results, rows, h("small", total ? rest : "Nobody fits."));
  });
  input.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    results.querySelector("button")?.focus();
  };
  input.oninput();
  return h("div.picker", input, results);
}
