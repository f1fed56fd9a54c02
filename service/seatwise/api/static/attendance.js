// Presence and speaking time in a meeting.

import { every, get, url } from "./api.js";
import {
  bar,
  button,
  count,
  dayAndTime,
  fill,
  h,
  heading,
  link,
  nothing,
  table,
  whenChanged,
} from "./dom.js";

const PAGE = 200;
const CHARTED = 8;

function duration(seconds) {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

const nameOf = (row) =>
  row.person?.name ?? (row.label ? `Seat ${row.label}, unnamed` : "Erased person");
const clock = (time) => (time ? new Date(time).toLocaleTimeString([], { timeStyle: "short" }) : "");

export async function attendancePage(root, signal, wanted) {
  const { meetings } = await get("meetings", signal);
  const meeting = meetings.find(({ id }) => id === wanted) ?? meetings[0];
  if (!meeting) {
    return fill(
      root,
      heading("Attendance"),
      nothing("No meeting has been held. ", link("Start one in the room", "#/room")),
    );
  }
  const path = `meetings/${meeting.id}/attendance`;
  const option = ({ id, title, started_at: start, ended_at: end }) =>
    h(
      "option",
      { value: id, selected: id === meeting.id },
      `${title || "Meeting"}, ${dayAndTime(start)}${end ? "" : " (running)"}`,
    );
  const onchange = ({ target }) => (location.hash = `#/attendance/${target.value}`);
  const download = (kind) =>
    h("a.button", { href: url(`${path}.${kind}`), download: "" }, `Export ${kind.toUpperCase()}`);
  const choice = h("select", { ariaLabel: "Meeting", onchange }, meetings.map(option));
  const report = h("div");
  fill(
    root,
    heading("Attendance", h("div.actions", choice, download("csv"), download("xlsx"))),
    report,
  );

  let shown = PAGE;
  async function refresh() {
    const found = await get(path, signal);
    const more = button("Show more", () => ((shown += PAGE), refresh()));
    whenChanged(report, [found, shown], () => [
      charts(found),
      presence(found.people, shown),
      found.people.length > shown && more,
    ]);
  }
  await refresh();
  if (!meeting.ended_at) every(10000, signal, refresh);
}

function charts({ people, unnamed }) {
  const delegations = new Map();
  for (const { delegation, speaking_s: seconds } of people) {
    if (delegation) delegations.set(delegation, (delegations.get(delegation) ?? 0) + seconds);
  }
  const speakers = [...people, ...unnamed].map((row) => [nameOf(row), row.speaking_s]);
  return h(
    "div.columns",
    chart("Longest speakers", speakers),
    delegations.size > 0 && chart("Speaking time by delegation", [...delegations]),
  );
}

function chart(title, values) {
  const top = values
    .filter(([, seconds]) => seconds > 0)
    .sort((a, b) => b[1] - a[1])
    .slice(0, CHARTED);
  const line = ([name, seconds]) => [
    h("bdi", name),
    h("div.bar", bar(seconds / top[0][1])),
    h("small", duration(seconds)),
  ];
  return h(
    "section.card",
    h("h2", title),
    top.length ? h("div.chart", top.map(line)) : h("small", "Nobody has spoken."),
  );
}

function presence(people, shown) {
  if (!people.length) return nothing("Nobody has been named in this meeting.");
  const longest = Math.max(...people.map((row) => row.present_s));
  const row = (one) => [
    [h("bdi.name", nameOf(one)), h("small", h("bdi", one.delegation))],
    one.seats.join(", "),
    `${clock(one.arrived_at)} – ${clock(one.left_at)}`,
    h(
      "div.measure",
      { title: `${duration(one.without_picture_s)} without a picture` },
      h("div.bar", bar(one.seen_s / longest, "good"), bar(one.without_picture_s / longest, "warn")),
      duration(one.present_s),
    ),
    duration(one.speaking_s),
    one.turns,
  ];
  return [
    h(
      "div.heading",
      h("h2", `${count(people.length, "person", "people")} attended`),
      h("small", "Amber is time without a picture."),
    ),
    table(
      ["Person", "Seats", "From – to", "Present", "Speaking", "Turns"],
      people.slice(0, shown).map(row),
    ),
  ];
}
