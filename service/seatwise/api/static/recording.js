// Follows the trainer through a recording, and lets the operator name whom it found.

import { api, get, sleep, url } from "./api.js";
import { button, checkbox, dialog, field, fill, form, h, heading, nothing, tag } from "./dom.js";
import { progressBar } from "./filling.js";
import { personPicker } from "./picker.js";

const clock = (seconds) => new Date(1000 * seconds).toISOString().slice(11, 19);

/** The choices for the last recording, so that going back from the preview loses no name. */
let kept = {};

export async function recordingPage(root, signal, id) {
  const path = `drafts/${id}/recording`;
  let status = await get(path, signal);
  const progress = progressBar();
  const discard = (text) =>
    button(text, () =>
      api("DELETE", `drafts/${id}`).then(() => (location.hash = "#/enrol/recording")),
    );
  const title = () => heading(["Who is in ", h("bdi", status.name), "?"]);
  const help =
    "The seats come first, so this can take as long as the recording. You can leave this page.";
  fill(root, title(), h("div.card", progress, h("p", help), h("div.actions", discard("Cancel"))));

  while (status.state === "working") {
    const { done, total } = await get(`drafts/${id}/progress`, signal);
    if (done && done < total)
      progress.show(`Finding faces: ${clock(done)} of ${clock(total)}`, done / total);
    else progress.show(done ? "Telling the people apart" : "Finding faces");
    await sleep(500);
    status = await get(path, signal);
  }
  if (status.fault) {
    fill(root, title(), h("p.banner.bad", status.fault), h("div.actions", discard("Start again")));
    return;
  }

  const found = await get(`${path}/people`, signal);
  const names = found.speakers.filter((name) => !found.labels.includes(name));
  const rank = (one) => (one.known || one.speaker ? 0 : one.maybe.length ? 1 : 2);
  if (kept.id !== id) kept = { id, choices: new Map() };
  const cards = found.people
    .toSorted((one, other) => rank(one) - rank(other))
    .map((one) => personCard(one, names, path, signal, kept.choices.get(one.key)));
  signal.addEventListener("abort", () => {
    for (const card of cards) kept.choices.set(card.choice().key, card.choice());
  });

  async function preview() {
    const people = cards.map((card) => naming(card.choice())).filter(Boolean);
    if (!people.length) throw new Error("Give at least one person a name.");
    await api("PUT", `${path}/people`, { people });
    location.hash = `#/draft/${id}`;
  }
  const advice =
    "Check each name. Give one name to two rows to merge them, and leave a name empty to skip " +
    "that person. Untick a face that is someone else's.";
  fill(
    root,
    title(),
    found.notes.map((note) => h("p.banner.warn", note)),
    cards.length ? h("p", advice) : nothing("Nobody's face is clear enough to enrol."),
    h(
      "datalist",
      { id: "speakers" },
      names.map((value) => h("option", { value })),
    ),
    form(
      preview,
      cards,
      h("div.actions", cards.length > 0 && h("button.primary", "Preview"), discard("Discard")),
    ),
  );
}

/** `names` are the speakers who have a real name. The card's `choice` gives the operator's choice. */
function personCard(person, names, path, signal, before) {
  let known = before ? before.known : person.known;
  const spoken = names.includes(person.speaker) ? person.speaker : "";
  const input = h("input", {
    value: before?.name ?? known?.name ?? spoken,
    maxLength: 200,
    placeholder: "Skip",
  });
  input.setAttribute("list", "speakers");
  const faces = person.faces.map((face, at) =>
    checkbox(
      h("img", {
        src: url(`${path}/faces/${person.key}/${face}`),
        alt: `Face ${at + 1}`,
        loading: "lazy",
      }),
      {
        checked: !before?.leftOut.includes(face),
        value: face,
      },
    ),
  );
  async function chooseKnown() {
    const chosen = await dialog("Who is this?", (finish) => personPicker(signal, finish));
    if (chosen) [known, input.value] = [chosen, chosen.name];
  }
  const offer = (name) => button(["Maybe ", h("bdi", name)], () => (input.value = name));
  const card = h(
    "section.card.found",
    h("div.faces", faces),
    h(
      "div",
      field(
        `Name of person ${person.key + 1}`,
        input,
        `On screen for ${clock(Math.ceil(person.seen_s))}`,
      ),
      h(
        "div.actions",
        person.known && tag("In the gallery", "good"),
        person.speaker && tag(["Speaks as ", h("bdi", person.speaker)]),
        !person.known && person.maybe.filter((name) => names.includes(name)).map(offer),
        button("Someone in the gallery…", chooseKnown),
        button("Skip", () => (input.value = "")),
      ),
    ),
  );
  card.choice = () => {
    const unticked = card.querySelectorAll("[type=checkbox]:not(:checked)");
    const leftOut = [...unticked].map((one) => one.value);
    return { key: person.key, name: input.value.trim(), known, leftOut };
  };
  return card;
}

function naming({ key, name, known, leftOut }) {
  const who = name === known?.name ? { person: known.id } : { name };
  return name && { key, ...who, leave_out: leftOut };
}
