// The fields that describe a person, their consent and their end date.

import { field, h } from "./dom.js";

export function noticeField(required, value = localStorage.getItem("notice") ?? "") {
  const onchange = (event) => localStorage.setItem("notice", event.target.value);
  const input = h("input", { name: "notice", value, required, maxLength: 200, onchange });
  return field("Privacy notice", input, "The name and version of the notice that they agreed to.");
}

export function endDateField(eraseAt) {
  const value = eraseAt ? new Date(eraseAt).toLocaleDateString("sv") : ""; // Swedish is ISO
  const input = h("input", { name: "erase_on", type: "date", value, defaultValue: value });
  return field("Erase after", input, "Optional. They are erased when this day ends.");
}

const DETAILS = { name: "Name", title: "Title", delegation: "Delegation", external_id: "Id" };

export function detailFields(person = {}) {
  const input = (name) =>
    h("input", {
      name,
      value: person[name] ?? "",
      required: name === "name",
      maxLength: 200,
      dir: "auto",
    });
  return h(
    "div.fields",
    Object.entries(DETAILS).map(([name, label]) => field(label, input(name))),
  );
}

export const detailsIn = (controls) =>
  Object.fromEntries(Object.keys(DETAILS).map((name) => [name, controls[name].value]));
