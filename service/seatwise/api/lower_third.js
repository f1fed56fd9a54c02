"use strict";
// Heartbeats come every 2 s. After this long without one, the name on air may be wrong.
const SILENCE_MS = 5000;
const RETRY_MS = 1000;
const [plate, caption, detail] = ["plate", "caption", "detail"].map((id) =>
  document.getElementById(id),
);
let stream, watchdog;
let asked = 0;

async function refresh() {
  const mine = ++asked;
  try {
    const [current] = await (await fetch(`api/v1/captions.json${location.search}`)).json();
    if (mine !== asked) return;
    caption.textContent = current.caption;
    detail.textContent = [current.title, current.delegation].filter(Boolean).join(" · ");
    plate.hidden = !current.caption;
  } catch {
    if (mine === asked) restart();
  }
}

function expect(ms, otherwise) {
  clearTimeout(watchdog);
  watchdog = setTimeout(otherwise, ms);
}

function restart() {
  asked++;
  plate.hidden = true;
  stream.close();
  expect(RETRY_MS, connect);
}

function connect() {
  stream = new EventSource(`api/v1/events${location.search}`);
  stream.onopen = refresh;
  stream.onerror = restart;
  stream.onmessage = ({ data }) => {
    expect(SILENCE_MS, restart);
    if (["speaker", "reset"].includes(JSON.parse(data).type)) refresh();
  };
  expect(SILENCE_MS, restart);
}

connect();
