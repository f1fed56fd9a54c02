// The live grid of seats.

import { api } from "./api.js";
import {
  ask,
  button,
  checkbox,
  count,
  field,
  fill,
  h,
  heading,
  named,
  nothing,
  whenChanged,
} from "./dom.js";
import { seatPanel } from "./seat.js";
import { followRoom, needsHelp, seatName, sitter, status, tone } from "./seats.js";
import { followSystems } from "./systems.js";

const FILTERS = [
  ["All", "", () => true],
  ["Need help", "warn", needsHelp],
  ["Named", "good", (seat) => seat.state === "identified"],
  ["Speaking", "speaking", (seat) => seat.speaking],
  ["Empty", "empty", (seat) => seat.state === "empty"],
];
const MAX_LARGE = 30;
const MAX_NAMED = 200;

export function roomPage(root, signal, firstSeat) {
  const tiles = new Map();
  let room,
    panel,
    filter = FILTERS[0];

  const actions = h("div.actions");
  const notices = h("div");
  const systems = h("div");
  const speakers = h("p.speakers");
  const chips = FILTERS.map((one) =>
    button("", () => ((filter = one), show(room)), `chip.${one[1]}`),
  );
  const redraw = () => show(room);
  const search = h("input", {
    type: "search",
    placeholder: "Find a name or seat",
    maxLength: 200,
    oninput: () => refresh().catch(() => {}),
  });
  search.ariaLabel = search.placeholder;
  const names = checkbox("Names", { onchange: redraw });
  const grid = h("div.seats", { role: "group", ariaLabel: "Seats", onkeydown: moveFocus });
  const none = nothing();
  const layout = h("div.room", h("div", grid, none));
  const tools = h("div.tools", chips, names, speakers, search);
  fill(root, heading("Room", actions), notices, systems, tools, layout);
  root.classList.add("wide");
  root.addEventListener("keydown", (event) => event.key === "Escape" && close());

  const refresh = followRoom(signal, show, () => search.value.trim());
  const flagsOf = followSystems(signal, () => room, systems);

  function show(next) {
    room = next;
    const { paused } = room;
    whenChanged(actions, [room.meeting, paused], () => roomActions(room.meeting, paused, refresh));
    const unverified = room.seats.filter((seat) => seat.reason === "unverified" && seat.by_hand);
    whenChanged(notices, [room.storage_fault, paused, unverified], ([fault]) => [
      fault && h("p.banner.bad", `Events are not being stored. ${fault}`),
      paused && h("p.banner", "Recognition is paused. Seats keep their sitters."),
      unverified.length > 0 && unverifiedBanner(unverified, refresh),
    ]);
    const speaking = room.seats.filter((seat) => seat.speaking).slice(0, 3);
    const said = speaking
      .map((seat) => (seat.by ? `${seat.person.name} (${seat.label})` : seatName(seat)))
      .join("  ·  ");
    whenChanged(speakers, said, () => said && [h("span.mic"), named(said)]);
    FILTERS.forEach(([text, , test], index) => {
      whenChanged(chips[index], room.seats.filter(test).length, (n) => [text, h("b", n)]);
      chips[index].ariaPressed = FILTERS[index] === filter;
    });
    showSeats();
    if (firstSeat) open(Number(firstSeat), (firstSeat = null));
    const seat = room.seats.find((one) => one.seat === panel?.seat);
    if (seat) panel.update(seat, room, flagsOf(seat.seat));
    else close();
  }

  function showSeats() {
    if (room.seats.length !== tiles.size || room.seats.some(({ seat }) => !tiles.has(seat))) {
      tiles.clear();
      for (const { seat } of room.seats)
        tiles.set(seat, h("button", { onclick: () => open(seat) }));
      fill(grid, [...tiles.values()]);
    }
    const found = room.found && new Set(room.found);
    const fits = ({ seat }) => !found || found.has(seat);
    const shown = [];
    for (const seat of room.seats) {
      const tile = tiles.get(seat.seat);
      const hidden = !(filter[2](seat) && fits(seat));
      whenChanged(tile, seat, () => drawTile(tile, seat));
      if (tile.hidden !== hidden) tile.hidden = hidden;
      if (!hidden) shown.push(tile);
    }
    // The whole grid is one stop for the Tab key.
    const stop = shown.find((tile) => tile.tabIndex === 0) ?? shown[0];
    if (stop) setStop(stop);
    names.hidden = shown.length <= MAX_NAMED;
    const size = shown.length <= MAX_LARGE ? "large" : "small";
    grid.dataset.size = names.hidden || names.firstChild.checked ? size : "map";
    none.hidden = shown.length > 0;
    none.textContent = tiles.size
      ? "No seat is in this view."
      : "There are no seats. Add them to seatwise.toml.";
  }

  function setStop(stop) {
    for (const tile of tiles.values()) {
      const index = tile === stop ? 0 : -1;
      if (tile.tabIndex !== index) tile.tabIndex = index;
    }
  }

  function moveFocus(event) {
    const shown = [...tiles.values()].filter((tile) => !tile.hidden);
    const at = shown.indexOf(event.target);
    const across = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across };
    const next = { Home: shown[0], End: shown.at(-1) }[event.key] ?? shown[at + steps[event.key]];
    if (!next) return;
    event.preventDefault();
    setStop(next);
    next.focus();
  }

  function open(id) {
    close();
    const seat = room.seats.find((one) => one.seat === id);
    if (!seat) return;
    panel = seatPanel(seat, signal, refresh, close);
    panel.update(seat, room, flagsOf(id));
    tiles.get(id).ariaCurrent = true;
    setStop(tiles.get(id));
    layout.append(panel.element);
    panel.element.focus({ preventScroll: true });
  }

  function close() {
    if (!panel) return;
    const tile = tiles.get(panel.seat);
    panel.remove();
    panel = null;
    tile?.removeAttribute("aria-current");
    tile?.focus({ preventScroll: true });
  }
}

function drawTile(tile, seat) {
  const words = [seatName(seat), sitter(seat), status(seat), seat.speaking && "Speaking"];
  tile.title = tile.ariaLabel = words.filter(Boolean).join(", ");
  tile.className = `seat ${tone(seat)} ${seat.speaking ? "speaking" : ""}`;
  return [
    h("span.label", seat.label),
    seat.speaking && h("span.mic"),
    h("bdi.name", sitter(seat)),
    h("bdi.delegation", seat.person?.delegation),
    h("span.status", status(seat)),
  ];
}

function unverifiedBanner(seats, refresh) {
  async function confirm() {
    const line = (seat) => h("li", `${seatName(seat)}: `, named(seat.person.name));
    const list = h("ul", seats.map(line));
    if (await ask("Are these people in their seats?", "Yes, all of them", "primary", list)) {
      const people = Object.fromEntries(seats.map(({ seat, person }) => [seat, person.id]));
      await api("POST", "confirm-unverified", { people }).then(refresh);
    }
  }
  const text = `${count(seats.length, "name")} given by hand could not be checked. `;
  return h("p.banner.warn", text, button("Confirm all…", confirm));
}

function roomActions(meeting, paused, refresh) {
  async function start() {
    const title = h("input", { name: "title", maxLength: 200 });
    if (await ask("Start a meeting", "Start", "primary", field("Title", title))) {
      await api("POST", "meetings", title.value ? { title: title.value } : {}).then(refresh);
    }
  }
  async function end() {
    const effect = h("p", "Attendance stops counting, and operators' corrections end.");
    if (await ask("End the meeting?", "End it", "primary", effect)) {
      await api("POST", `meetings/${meeting.id}/end`).then(refresh);
    }
  }
  const pause = () => api("PUT", "pause", { paused: !paused }).then(refresh);
  const since =
    meeting && new Date(meeting.started_at).toLocaleTimeString([], { timeStyle: "short" });
  return [
    meeting && h("span.meeting", named(meeting.title || "Meeting"), h("small", ` since ${since}`)),
    button(paused ? "Resume recognition" : "Pause recognition", pause),
    meeting ? button("End meeting", end) : button("Start meeting", start, "primary"),
  ];
}
