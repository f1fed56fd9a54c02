// What must be put right before the doors open, each with its fix.

import { api, every, get } from "./api.js";
import { ask, button, count, fill, h, heading, link, sentence, tag, whenChanged } from "./dom.js";
import { mergePeople } from "./person.js";
import { identity } from "./picker.js";
import { seatName } from "./seats.js";
import { systemProblems } from "./systems.js";
import { noticeField } from "./terms.js";

const FOLDED_FROM = 8;

export async function readyPage(root, signal) {
  const verdict = h("div");
  const sections = Array.from({ length: 5 }, () => h("section"));
  const [cameras, photos, doubles, alike, consents] = sections;
  fill(root, heading("Ready for the meeting?"), verdict, sections);

  async function recordConsent(people) {
    const whom = people.length === 1 ? people[0].name : count(people.length, "person", "people");
    const answer = await ask(
      `Record the consent of ${whom}`,
      "Record",
      "primary",
      noticeField(true),
    );
    if (!answer) return;
    await api("POST", "people/consent", {
      notice: answer.notice.value,
      people: people.map((p) => p.id),
    });
    await refresh();
  }

  const declines = (person) =>
    button("Declines", async () => {
      const effect = h("p", "Any stored face is erased. Their name stays, for seating by hand.");
      if (
        !(await ask(`${person.name} declines recognition?`, "Yes, they decline", "danger", effect))
      )
        return;
      await api("PATCH", `people/${person.id}`, { declined: true }).then(refresh);
    });
  const row = (person, ...fixes) =>
    h(
      "li",
      link(identity(person), `#/person/${person.id}`),
      h("div.actions", fixes, declines(person)),
    );

  async function refresh() {
    const [ready, control, cluster] = await Promise.all(
      ["ready", "control", "workers"].map((path) => get(path, signal)),
    );
    const problems = systemProblems(control, cluster);
    const { warnings } = ready;
    const { attendees, declined, lacking_photo: noPhoto, lacking_consent: noConsent } = ready;
    const faults = ready.cameras.length + problems.length + warnings.length;
    const open = faults + noPhoto.total + noConsent.total + ready.same_face.length;
    const comparing = ready.faces_to_compare > 0;
    whenChanged(verdict, [attendees, declined, open, comparing, problems, warnings], () => [
      verdictOf(attendees, declined, open, comparing),
      problems.map((problem) => h("p.banner.bad", problem)),
      warnings.map((warning) => h("p.banner.warn", warning)),
    ]);
    whenChanged(cameras, ready.cameras, (failing) =>
      section("Failing cameras", failing.length, "Every camera works", failing.map(cameraRow)),
    );
    whenChanged(photos, noPhoto, ({ total, people }) => {
      const rows = people.map((person) =>
        row(
          person,
          link("Add a photo", `#/enrol/photos/${person.id}`, "button"),
          link("From a seat", `#/enrol/live/any/${person.id}`, "button"),
        ),
      );
      const all = link("Enrol the whole room", "#/enrol/room", "button");
      return section("Without a usable photo", total, "Nobody lacks a photo", rows, all);
    });
    whenChanged(doubles, ready.same_face, (pairs) => {
      const rows = pairs.map((pair) =>
        h(
          "li",
          pair.map((person) => link(identity(person), `#/person/${person.id}`)),
          button("Merge…", () => mergePeople(...pair).then(refresh)),
        ),
      );
      const fix = h("small", "A seat names neither. Merge them, or remove the wrong photo.");
      const well = "No face has two names";
      const card = section("One face under two names", pairs.length, well, rows);
      if (rows.length > 0) card.append(fix);
      return card;
    });
    whenChanged(alike, ready.lookalikes, (pairs) => {
      const addPhoto = (person) =>
        h("div", identity(person), " ", link("Add a photo", `#/enrol/photos/${person.id}`));
      const rows = pairs.map((pair) => h("li", pair.map(addPhoto)));
      const card = section("People who look alike", pairs.length, "Nobody looks too alike", rows);
      const fix = h("small", "A seat may name neither. Add photos of both, or seat them by hand.");
      if (rows.length > 0) card.append(fix);
      return card;
    });
    whenChanged(consents, noConsent, ({ total, people }) => {
      const rows = people.map((one) =>
        row(
          one,
          button("Record consent", () => recordConsent([one])),
        ),
      );
      const all = button(`Record for these ${people.length}`, () => recordConsent(people));
      return section("Without consent", total, "Nobody lacks consent", rows, all);
    });
  }
  await refresh();
  every(3000, signal, refresh);
}

function verdictOf(attendees, declined, open, comparing) {
  if (!attendees) {
    return h(
      "p.banner.warn",
      "Nobody is enrolled. ",
      link("Import a roster", "#/enrol"),
      " to begin.",
    );
  }
  const who = `${count(attendees, "attendee")}${declined ? `, ${declined} to seat by hand` : ""}.`;
  const otherwise = comparing ? "Still comparing the faces. " : "Everything is ready. ";
  const state = open ? `${count(open, "thing")} to put right. ` : otherwise;
  return h(`p.banner.${open || comparing ? "warn" : "good"}`, h("strong", state), who);
}

function cameraRow(camera) {
  const text = h(
    "div",
    h("strong", seatName(camera)),
    " ",
    tag(camera.camera, "bad"),
    h("small", sentence(camera.fix)),
  );
  return h("li", text, link("Open", `#/room/${camera.seat}`, "button"));
}

function section(title, total, allWell, rows, forAll) {
  const rest = rows.slice(FOLDED_FROM);
  const unlisted =
    total > rows.length &&
    h("small", `And ${total - rows.length} more, which come up as you fix these.`);
  if (!total) return h("div.card.well", tag("✓", "good"), h("h2", allWell));
  return h(
    "div.card",
    h("div.heading", h("h2", title, " ", tag(total.toLocaleString(), "warn")), total > 1 && forAll),
    h("ul.rows", rows.slice(0, FOLDED_FROM)),
    rest.length > 0 &&
      h("details", h("summary", `Show ${rest.length} more`), h("ul.rows", rest), unlisted),
  );
}
