// The five ways to enrol. Each fills a draft, which the operator then checks.

import { api, get, query, upload } from "./api.js";
import { showBatches } from "./batches.js";
import { field, fill, form, h, heading, link } from "./dom.js";
import { capture, isZip, pathOf, progressBar, sendPhotos } from "./filling.js";
import { identity } from "./picker.js";
import { livePicture } from "./pictures.js";
import { seatName, sitter } from "./seats.js";
import { detailFields, detailsIn } from "./terms.js";

const WAYS = {
  roster: ["Roster and photos", "From a spreadsheet", rosterWay],
  photos: ["One person", "From photos or a clip", photosWay],
  live: ["Live from a seat", "In about five seconds", liveWay],
  room: ["The whole room", "From a seating plan or badges", roomWay],
  recording: ["A recording", "With or without subtitles", recordingWay],
};
const MAX_RECORDING_GB = 4;
const ENCODINGS = {
  "utf-8-sig": "UTF-8",
  cp1252: "Western European (Windows)",
  cp1250: "Central European (Windows)",
  cp1251: "Cyrillic (Windows)",
  "utf-16": "UTF-16",
};
const ZIP_ENCODINGS = {
  "utf-8": "Unicode",
  cp850: "Western European (Windows)",
  cp437: "English (Windows, United States)",
  cp852: "Central European (Windows)",
  cp866: "Cyrillic (Windows)",
};

export async function enrolPage(root, signal, way, ...path) {
  if (!Object.hasOwn(WAYS, way)) way = "roster";
  const tabs = Object.entries(WAYS).map(([key, [title, help]]) =>
    h(
      "a.way",
      { href: `#/enrol/${key}`, ariaCurrent: key === way },
      h("strong", title),
      h("small", help),
    ),
  );
  const progress = progressBar();

  /** `work` fills the new draft. One that fails or is left behind is thrown away. */
  async function drafting(start, work, next = "draft") {
    progress.show("Starting");
    const { id } = await api("POST", "drafts", start).finally(() => (progress.hidden = true));
    try {
      await work(id);
      location.hash = `#/${next}/${id}`;
    } catch (error) {
      progress.hidden = true;
      await api("DELETE", `drafts/${id}`).catch(() => {});
      throw error;
    }
  }

  const [content, history] = [
    await WAYS[way][2]({ signal, progress, drafting }, ...path),
    h("div"),
  ];
  fill(
    root,
    heading("Enrol"),
    h("nav.ways", { ariaLabel: "Ways to enrol" }, tabs),
    h("div.card", content),
    history,
  );
  await showBatches(history, signal);
}

const filesIn = (name, properties) => h("input", { type: "file", name, ...properties });
const submit = (text, progress) => [
  progress,
  h(
    "div.actions",
    h("button.primary", text),
    h("small", "Nothing is stored until you have seen the preview."),
  ),
];

function encodingField(question, label, name, encodings) {
  const options = Object.entries(encodings).map(([value, text]) => h("option", { value }, text));
  return h("details", h("summary", question), field(label, h("select", { name }, options)));
}
const textEncoding = (label) => encodingField("Not saved as UTF-8?", label, "encoding", ENCODINGS);

function listFields(label, help) {
  const encoding = textEncoding("Encoding of the CSV file");
  return h(
    "div",
    field(label, filesIn("roster", { accept: ".csv,.tsv,.txt,.xlsx" }), help),
    encoding,
  );
}

function sendRoster(id, file, encoding, { progress, signal }) {
  progress.show("Reading the list");
  return upload("PUT", `drafts/${id}/roster${query({ name: file.name, encoding })}`, file, signal);
}

const PHOTO = /\.(jpe?g|png|hei[cf]|avif|webp|tiff?|bmp|pgm|mp4|mov)$/i;

function rosterWay(page) {
  const sources = {
    file: "The roster file",
    known: "The control system's delegates, and others already known",
    names: "The photos' file or folder names",
  };
  const list = listFields(
    "Roster",
    "CSV or XLSX with a Name column. Optional: Id, Title, Delegation, Photo, Consent, Erase on.",
  );
  const onchange = (event) => (list.hidden = event.target.value !== "file");
  const source = h(
    "select",
    { name: "source", onchange },
    Object.entries(sources).map(([value, text]) => h("option", { value }, text)),
  );

  function start({ roster, encoding, folder, photos, zip }) {
    const files = [...folder.files, ...photos.files];
    if (source.value === "file" && !roster.files.length) throw new Error("Choose the roster file.");
    if (source.value !== "file" && !files.length) throw new Error("Choose the photos.");
    if (source.value === "names" && files.some(isZip))
      throw new Error("Without a roster, unpack the ZIP and choose its folder.");
    const starts = {
      file: {},
      known: { start_with: "known" },
      names: { paths: files.map(pathOf).filter((path) => PHOTO.test(path)) },
    };
    return page.drafting(starts[source.value], async (id) => {
      if (source.value === "file") await sendRoster(id, roster.files[0], encoding.value, page);
      await sendPhotos(id, files, page.progress, page.signal, { zip_encoding: zip.value });
    });
  }
  const matching = "Matched by the Photo column, or by the id or name in the file's name.";
  const photos = h(
    "div",
    field("Photos or a ZIP", filesIn("photos", { multiple: true }), matching),
    field("Or a folder of photos", filesIn("folder", { webkitdirectory: true })),
    encodingField("Names in the ZIP are not Unicode?", "Their encoding", "zip", ZIP_ENCODINGS),
  );
  return form(
    start,
    h("div.fields", h("div", field("Names come from", source), list), photos),
    submit("Preview", page.progress),
  );
}

/** The fields that say who is being enrolled, and a function that reads them. */
async function whom(personId, signal) {
  if (!personId) return [detailFields(), detailsIn];
  const person = await get(`people/${personId}`, signal);
  return [h("p", link(identity(person), `#/person/${person.id}`)), () => ({ person: person.id })];
}

async function photosWay({ signal, progress, drafting }, personId) {
  const [fields, who] = await whom(personId, signal);
  const start = (controls) =>
    drafting(who(controls), (id) => sendPhotos(id, [...controls.photos.files], progress, signal));
  const help = "The face from the front, sharp and well lit. Photos from different days help most.";
  const photos = field(
    "Photos or a clip",
    filesIn("photos", { multiple: true, required: true }),
    help,
  );
  return form(start, fields, photos, submit("Preview", progress));
}

async function liveWay({ signal, progress, drafting }, firstSeat, personId) {
  const [[fields, who], { seats }] = await Promise.all([
    whom(personId, signal),
    get("console/room", signal),
  ]);
  if (!seats.length) return h("p", "There are no seats. Add them to seatwise.toml.");
  const options = seats.map((seat) =>
    h("option", { value: seat.seat }, `${seatName(seat)}: ${sitter(seat)}`),
  );
  const seat = h("select", { onchange: watch }, options);
  const likeliest =
    seats.find((one) => String(one.seat) === firstSeat) ??
    seats.find((one) => one.state === "unknown");
  seat.value = (likeliest ?? seats[0]).seat;
  const picture = h("div");
  let watching;
  function watch() {
    watching?.abort();
    watching = new AbortController();
    fill(picture, livePicture(seat.value, watching.signal));
  }
  signal.addEventListener("abort", () => watching.abort());
  watch();
  const start = (controls) =>
    drafting(who(controls), (id) => capture(id, { seat: Number(seat.value) }, progress, signal));
  return form(
    start,
    h(
      "div.fields",
      h("div", picture, progress),
      h("div", field("Seat", seat), fields, submit("Capture")),
    ),
  );
}

function roomWay(page) {
  function start({ roster, encoding }) {
    const [plan] = roster.files;
    return page.drafting(plan ? {} : { start_with: "seated" }, async (id) => {
      if (plan) await sendRoster(id, plan, encoding.value, page);
      await capture(id, {}, page.progress, page.signal);
    });
  }
  const advice =
    "Ask everyone to take their own seat and look at its camera. People who declined are skipped.";
  const help =
    "CSV or XLSX with Name and Seat columns. Without one, it takes everyone seated by badge or by hand.";
  return form(
    start,
    h("p", advice),
    listFields("Seating plan", help),
    submit("Capture the room", page.progress),
  );
}

async function recordingWay({ signal, progress, drafting }) {
  async function send(
    id,
    {
      video: {
        files: [video],
      },
      subtitles,
      encoding,
      starts,
    },
  ) {
    for (const file of subtitles.files) {
      const options = { name: file.name, encoding: encoding.value };
      if (starts.value) options.starts_at = starts.value;
      progress.show("Reading the subtitles");
      await upload("PUT", `drafts/${id}/subtitles${query(options)}`, file, signal);
    }
    const address = `drafts/${id}/recording${query({ name: video.name })}`;
    await upload("PUT", address, video, signal, (sent) =>
      progress.show(`Sending ${video.name}`, sent),
    );
  }
  async function start(controls) {
    if (controls.video.files[0].size > MAX_RECORDING_GB * 1e9)
      throw new Error(`The recording is over ${MAX_RECORDING_GB} GB. Cut it, or save it smaller.`);
    if ((await get("recordings", signal)).some(({ state }) => state === "working"))
      throw new Error(
        "Another recording is being examined. Wait for it, or open it and cancel it.",
      );
    return drafting({}, (id) => send(id, controls), "recording");
  }
  const open = await get("recordings", signal);
  const states = {
    working: "is being examined",
    done: "waits for names",
    failed: "could not be used",
  };
  const accept = ".srt,.vtt,.ass,.ssa,.csv,.tsv,.xlsx";
  const clock = "For a microphone log in times of day, such as 09:30:00.";
  return form(
    start,
    open.map((one) =>
      h("p.banner.warn", link(one.name, `#/recording/${one.draft}`), ` ${states[one.state]}.`),
    ),
    h(
      "div.fields",
      field(
        "Video",
        filesIn("video", { required: true }),
        "Each face must be at least 36 px wide.",
      ),
      h(
        "div",
        field(
          "Subtitles or a microphone log",
          filesIn("subtitles", { accept }),
          "Optional. They suggest the names.",
        ),
        field("The video starts at", h("input", { name: "starts" }), clock),
        textEncoding("Encoding of the subtitles"),
      ),
    ),
    submit("Find the people", progress),
  );
}
