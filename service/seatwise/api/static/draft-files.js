// The parts of a preview that are about the input: the roster's columns, and stray photos.

import { api } from "./api.js";
import { button, count, dialog, field, fill, h, toast } from "./dom.js";
import { face } from "./pictures.js";

const MAX_LISTED = 500;
const SHARED_USES = ["consent", "declined"];
const USES = {
  ignore: "Ignored",
  name: "Name",
  first: "First name",
  last: "Last name",
  id: "Id",
  title: "Title",
  delegation: "Delegation",
  file: "Photo",
  consent: "Consent",
  consent_at: "Consent date",
  notice: "Privacy notice",
  declined: "Declined",
  erase: "Erase on",
  seat: "Seat",
};

/** What tells an entry from another of the same name. */
export const entryDetails = (entry) =>
  [
    entry.seat && `Seat ${entry.seat}`,
    entry.delegation,
    entry.external_id && `Id ${entry.external_id}`,
    entry.line && `Row ${entry.line}`,
  ].filter(Boolean);

export function rosterColumns(path, columns, reload) {
  function choice({ heading, used_as: usedAs }) {
    const onchange = ({ target }) => {
      // The column that had this use loses it, unless it may hold someone's refusal.
      const loses = (one) => one.used_as === target.value && !SHARED_USES.includes(one.used_as);
      const others = (one) => (loses(one) ? "ignore" : one.used_as);
      const pairs = columns.map((one) => [one.heading, others(one)]);
      const uses = Object.fromEntries(pairs.reverse()); // of two equal headings, the first counts
      api("PUT", `${path}/columns`, { columns: { ...uses, [heading]: target.value } })
        .catch((error) => toast(error.message, "bad"))
        .then(reload);
    };
    const option = ([value, text]) => h("option", { value, selected: value === usedAs }, text);
    return field(h("bdi", heading), h("select", { onchange }, Object.entries(USES).map(option)));
  }
  const ignored = columns.filter((one) => one.used_as === "ignore").map((one) => one.heading);
  const used = count(columns.length - ignored.length, "column");
  const summary = h("summary", `${used} used. Ignored: `, h("bdi", ignored.join(", ") || "none"));
  return h(
    `details.banner.${ignored.length ? "warn" : ""}`,
    { open: ignored.length > 0 },
    summary,
    h("div.uses", columns.map(choice)),
  );
}

export function strayFiles(path, files, entries, reload) {
  async function give(file) {
    const key = await dialog(`Whose is ${file.name}?`, (finish) => entryPicker(entries, finish));
    if (key === undefined) return;
    await api("POST", `${path}/entries/${key}/files`, { name: file.name }).then(reload);
  }
  const line = (file) =>
    h(
      "li",
      file.faces.length > 0 && face(`${path}/faces/-1/${encodeURIComponent(file.faces[0])}`),
      h("span", h("bdi", file.name), `: ${file.refusal}.`),
      file.faces.length > 0 && button("Give to…", () => give(file)),
    );
  return h(
    "details.banner.warn",
    { open: files.length <= 3 },
    h("summary", `${count(files.length, "file")} could not be matched`),
    h("ul.strays", files.slice(0, MAX_LISTED).map(line)),
  );
}

/** Those without a face come first. */
function entryPicker(entries, finish) {
  const option = (entry) =>
    h("option", { value: entry.key }, [entry.name, ...entryDetails(entry)].join(" · "));
  const usable = entries.filter((entry) => !entry.declined && !entry.problem);
  const select = h("select", { size: 10, ariaLabel: "Person" });
  fill(select, usable.sort((a, b) => a.files.length - b.files.length).map(option));
  select.selectedIndex = 0;
  return [
    select,
    h(
      "div.actions.end",
      button("Cancel", () => finish()),
      button("It is theirs", () => finish(Number(select.value)), "primary"),
    ),
  ];
}
