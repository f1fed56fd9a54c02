// Commissioning: each camera's picture, with the seat whose microphone is on lit up.

import { every, get } from "./api.js";
import { checkbox, fill, h, heading, sentence, whenChanged } from "./dom.js";
import { screen } from "./pictures.js";
import { followRoom, seatName, sitter } from "./seats.js";
import { workerTable } from "./systems.js";

const AT_ONCE = 5; // a browser has six connections to a host
const FRESH_MS = 2000;

export function camerasPage(root, signal) {
  const cameras = new Map();
  let clustered = false;
  const grid = h("div.cameras");
  const workers = h("div");
  const follow = checkbox("Scroll to the microphone", { checked: true });
  const advice =
    "Walk the room and press each microphone. If the lit picture does not show you, " +
    "that seat has another seat's camera: exchange their sources in seatwise.toml.";
  fill(root, heading("Cameras", follow), h("p.lead", advice), workers, grid);
  root.classList.add("wide");

  const inView = new IntersectionObserver((changes) => {
    for (const { target, isIntersecting } of changes) target.inView = isIntersecting;
  });
  signal.addEventListener("abort", () => inView.disconnect());

  function add({ seat }) {
    const camera = h("a.camera", { href: `#/room/${seat}`, seat, dueAt: 0 }, screen(), h("div"));
    cameras.set(seat, camera);
    grid.append(camera);
    inView.observe(camera);
    return camera;
  }

  followRoom(signal, (room) => {
    clustered = room.has_cluster;
    grid.classList.toggle("many", room.seats.length > 24);
    for (const seat of room.seats) {
      const camera = cameras.get(seat.seat) ?? add(seat);
      const pressed = seat.speaking && !camera.classList.contains("speaking");
      camera.classList.toggle("speaking", Boolean(seat.speaking));
      camera.classList.toggle("bad", Boolean(seat.camera));
      whenChanged(camera.lastChild, seat, () => caption(seat));
      if (pressed && follow.firstChild.checked) camera.scrollIntoView({ block: "center" });
    }
  });

  async function loadNext(live) {
    const wanted = (one) => one.inView && one.classList.contains("speaking") === live;
    const due = [...cameras.values()].filter((one) => one.dueAt < performance.now() && wanted(one));
    const [camera] = due.sort((a, b) => a.dueAt - b.dueAt);
    if (!camera) return;
    camera.dueAt = Infinity;
    const shown = await camera.firstChild.load(`seats/${camera.seat}/picture?live=${live}`, signal);
    camera.dueAt = performance.now() + (live && shown ? 0 : FRESH_MS);
  }
  for (let loader = 0; loader < AT_ONCE; loader++) every(40, signal, () => loadNext(loader === 0));

  every(1000, signal, async () => {
    if (clustered) whenChanged(workers, (await get("workers", signal)).workers, workerTable);
  });
}

function caption(seat) {
  return [
    h("strong", seatName(seat)),
    seat.speaking && h("span.mic", { role: "img", ariaLabel: "Microphone on" }),
    h(
      "bdi",
      { title: seat.fix ? sentence(seat.fix) : "" },
      seat.camera ? seat.camera.toUpperCase() : sitter(seat),
    ),
  ];
}
