// The control system's link and the cluster's workers, where there are any.

import { every, get } from "./api.js";
import { bar, count, h, link, sentence, table, tag, whenChanged } from "./dom.js";

const WORKER_TONES = { working: "good", full: "warn", lost: "bad", refused: "bad" };

/** Shows their problems in `element`. Returns a function that gives a seat's flags. */
export function followSystems(signal, room, element) {
  let flags = [];
  let askedAt = -Infinity;
  every(300, signal, async () => {
    if (!room() || performance.now() - askedAt < 2000) return;
    askedAt = performance.now();
    const control = room().has_control ? await get("control", signal) : {};
    const cluster = room().has_cluster ? await get("workers", signal) : {};
    flags = control.flags ?? [];
    whenChanged(element, [systemProblems(control, cluster), control.held, flags], ([problems]) => [
      problems.map((problem) => h("p.banner.bad", problem)),
      control.held && h("p.banner", sentence(`seating is not being written: ${control.held}`)),
      flags.length > 0 && flagList(flags),
    ]);
  });
  return (seat) => flags.filter((flag) => flag.seat === seat);
}

export function systemProblems(control, { broker, workers = [], unwatched = [] }) {
  return [
    control.problem && `The control system: ${control.problem}`,
    broker?.problem && `The cluster's broker: ${broker.problem}`,
    ...workers.map(({ name, problem }) => problem && `Worker ${name}: ${problem}`),
    unwatched.length &&
      `No worker watches ${count(unwatched.length, "seat")}; start another worker`,
  ]
    .filter(Boolean)
    .map(sentence);
}

function flagList(flags) {
  const line = (flag) =>
    h("li", link(`Seat ${flag.label}`, `#/room/${flag.seat}`), " ", flag.message);
  const summary = `The control system differs at ${count(flags.length, "seat")}`;
  return h("details.banner.warn", h("summary", summary), h("ul", flags.map(line)));
}

export function workerTable(workers) {
  return table(
    ["Worker", "State", "Seats", "Load"],
    workers.map((worker) => [
      h("bdi", worker.name),
      tag(worker.state, WORKER_TONES[worker.state]),
      [
        `${worker.seats.length} of ${worker.capacity} `,
        h("small", worker.seats.length > 0 && `(${ranges(worker.seats)})`),
      ],
      h("div.measure", h("div.bar", bar(worker.load)), `${Math.round(worker.load * 100)}%`),
    ]),
  );
}

/** "1–4, 7" */
function ranges(numbers) {
  const runs = [];
  for (const number of [...numbers].sort((a, b) => a - b)) {
    if (runs.at(-1)?.[1] === number - 1) runs.at(-1)[1] = number;
    else runs.push([number, number]);
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}–${last}`)).join(", ");
}
