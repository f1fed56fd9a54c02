// The preview of an enrolment: each face beside its name, for approval.

import { api, get, query } from "./api.js";
import { button, checkbox, count, fill, form, h, heading, sentence, tag, toast } from "./dom.js";
import { entryDetails, rosterColumns, strayFiles } from "./draft-files.js";
import { capture, progressBar, sendPhotos } from "./filling.js";
import { face } from "./pictures.js";
import { endDateField, noticeField } from "./terms.js";

const PAGE = 240;
const CHANGES = {
  new: ["New", "good"],
  changed: ["Known, updated", "busy"],
  unchanged: ["Known, unchanged", ""],
  unusable: ["Cannot be used", "bad"],
};

const hasFace = (entry) => entry.files.some((file) => file.faces.length);
const refused = (entry) => entry.files.filter((file) => file.refusal);
const needsLook = (entry) =>
  Boolean(entry.problem || entry.doubt || entry.warnings.length || refused(entry).length);

export async function draftPage(root, signal, id) {
  const path = `drafts/${id}`;
  const [summary, list, progress] = [h("div.tools"), h("div"), progressBar()];
  let draft;

  async function reload() {
    draft = await get(path, signal);
    const { columns, entries, unmatched } = draft;
    const tally = (test, text, tone) => {
      const n = entries.filter(test).length;
      return n > 0 && tag(`${n.toLocaleString()} ${text}`, tone);
    };
    const faceless = entries.some((entry) => entry.seat && !hasFace(entry) && !entry.declined);
    fill(
      summary,
      h("strong", count(entries.length, "person", "people")),
      tally(hasFace, "with a face", "good"),
      tally((entry) => !hasFace(entry) && !entry.declined, "without a photo here"),
      tally((entry) => entry.declined, "declined"),
      tally(needsLook, "to check", "warn"),
      h(
        "div.actions",
        faceless &&
          button("Capture the missing faces", () => more(capture(id, {}, progress, signal))),
        button("Add photos", () => choosePhotos({})),
      ),
    );
    const cards = h("ul.entries");
    const waiting = [...entries].sort((a, b) => needsLook(b) - needsLook(a));
    const showMore = () => {
      cards.append(...waiting.splice(0, PAGE).map(card));
      next.hidden = !waiting.length;
    };
    const next = button("Show more", showMore);
    showMore();
    fill(
      list,
      columns.length > 0 && rosterColumns(path, columns, reload),
      unmatched.length > 0 && strayFiles(path, unmatched, entries, reload),
      cards,
      next,
    );
  }

  const more = (work) => work.then(reload).finally(() => (progress.hidden = true));
  const chooser = h("input", { type: "file", multiple: true, hidden: true });
  function choosePhotos(target) {
    chooser.value = "";
    chooser.onchange = () =>
      more(sendPhotos(id, [...chooser.files], progress, signal, target)).catch((error) =>
        toast(error.message, "bad"),
      );
    chooser.click();
  }

  /** The daemon keeps each decision, so that it outlasts a reload of this page. */
  let deciding = Promise.resolve();
  function decide(key, decision) {
    deciding = deciding
      .then(() => api("PUT", `${path}/entries/${key}`, { decision }))
      .catch((error) => reload().finally(() => toast(error.message, "bad")));
  }

  function card(entry) {
    const figure = (file) => {
      const leaveOut = () =>
        api("DELETE", `${path}/files${query({ name: file.name })}`).then(reload);
      const picture = face(
        `${path}/faces/${entry.key}/${encodeURIComponent(file.faces[0])}`,
        file.name,
      );
      return h(
        "figure",
        { title: file.name },
        picture,
        button("×", leaveOut, "remove", { ariaLabel: `Leave ${file.name} out` }),
      );
    };
    const faces = entry.files.filter((file) => file.faces.length).map(figure);
    const details = [
      ...entryDetails(entry),
      !entry.consents && !entry.declined && "Consent left blank",
      entry.erase_on && `Erased after ${entry.erase_on}`,
    ];
    const lacksFace = !faces.length && !entry.declined && !entry.problem;
    const again = () => more(capture(id, { seat: draft.retry_seat }, progress, signal));
    const note = (tone, text) => h(`p.${tone}`, sentence(text));
    return h(
      `li.card.${needsLook(entry) ? "check" : ""}`,
      h("div.faces", faces.length ? faces : h("span.face", { ariaHidden: true }, "–")),
      h(
        "div",
        h("bdi.name", entry.name || "No name"),
        h("small", details.filter(Boolean).join(" · ")),
        h(
          "div.actions",
          entry.declined ? tag("Declined") : tag(...CHANGES[entry.change]),
          !entry.problem && !entry.doubt && include(entry),
        ),
      ),
      entry.changes.map((change) => h("p", h("bdi", sentence(change)))),
      lacksFace &&
        h(
          "div.actions",
          !entry.has_stored_face && h("span.caution", "No photo, so no seat can name them."),
          draft.retry_seat !== null && button("Capture again", again),
          button("Choose a photo", () => choosePhotos({ entry: entry.key })),
        ),
      entry.problem &&
        note("problem", `${entry.line ? `row ${entry.line}: ` : ""}${entry.problem}`),
      refused(entry).map((file) => h("p.problem", h("bdi", file.name), `: ${file.refusal}.`)),
      entry.warnings.map((warning) => note("caution", warning)),
      entry.doubt && [note("caution", entry.doubt), choice(entry)],
    );
  }

  function include({ key, name, decision }) {
    const onchange = ({ target }) => decide(key, target.checked ? null : "skip");
    return checkbox("Include", {
      checked: decision !== "skip",
      onchange,
      ariaLabel: `Include ${name}`,
    });
  }

  function choice({ key, name, person, decision, can_be_new: canBeNew }) {
    const options = {
      skip: "Leave this entry out",
      approve: person ? "It is the same person" : "Store it as it is",
    };
    if (canBeNew) options.new = "It is someone else of that name";
    const onchange = ({ target }) => decide(key, target.value === "skip" ? null : target.value);
    const option = ([value, text]) => h("option", { value, selected: value === decision }, text);
    return h(
      "select",
      { onchange, ariaLabel: `What to do with ${name}` },
      Object.entries(options).map(option),
    );
  }

  async function store({ agreed, notice, erase_on: end, whole }) {
    await deciding;
    const stored = await api("POST", `${path}/store`, {
      notice: agreed.checked ? notice.value : null,
      erase_on: end.value || null,
      whole_list: whole.checked,
    });
    const added = `${count(stored.people_added, "person", "people")} and ${count(stored.samples_added, "face")}`;
    toast(`Added ${added}.${stored.left_out ? ` Left out: ${stored.left_out}.` : ""}`);
    const [only, other] = stored.person_ids;
    location.hash = only && !other ? `#/person/${only}` : "#/ready";
  }

  const discard = () => api("DELETE", path).then(() => (location.hash = "#/enrol"));
  await reload();
  const terms = termsForm(
    store,
    discard,
    draft.entries.some((entry) => entry.line),
  );
  fill(
    root,
    heading("Check before storing"),
    h("div.review", h("div", summary, progress, list, chooser), terms),
  );
  root.classList.add("wide");
}

function termsForm(store, discard, fromList) {
  const notice = noticeField(false);
  const onchange = ({ target }) => (notice.querySelector("input").required = target.checked);
  const whole = checkbox("These are all of today's attendees", { name: "whole" });
  whole.hidden = !fromList;
  const terms = form(
    store,
    h("h2", "Consent"),
    checkbox("They agreed to this notice", { name: "agreed", onchange }),
    h(
      "p",
      h(
        "small",
        `Without this tick${fromList ? ", or with a blank under Consent in the list," : ""} they are listed as lacking consent.`,
      ),
    ),
    notice,
    endDateField(),
    whole,
    h("div.actions", h("button.primary", "Store"), button("Discard", discard)),
  );
  terms.className = "card";
  return terms;
}
