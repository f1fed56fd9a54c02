// Signs in, and shows the page that the address names.

import { api, every, get, sleep } from "./api.js";
import { attendancePage } from "./attendance.js";
import { auditPage } from "./audit.js";
import { backupsPage } from "./backups.js";
import { camerasPage } from "./cameras.js";
import { field, fill, form, h, link, nothing, sentence } from "./dom.js";
import { draftPage } from "./draft.js";
import { enrolPage } from "./enrol.js";
import { peoplePage } from "./people.js";
import { personPage } from "./person.js";
import { readyPage } from "./ready.js";
import { recordingPage } from "./recording.js";
import { roomPage } from "./room.js";

const PAGES = {
  room: ["Room", roomPage],
  ready: ["Ready", readyPage],
  cameras: ["Cameras", camerasPage],
  people: ["People", peoplePage],
  enrol: ["Enrol", enrolPage],
  attendance: ["Attendance", attendancePage],
  audit: ["Audit log", auditPage],
  backups: ["Backups", backupsPage, "technicians"],
  person: ["People", personPage, "unlisted"],
  recording: ["Enrol", recordingPage, "unlisted"],
  draft: ["Enrol", draftPage, "unlisted"],
};

const main = document.querySelector("main");
const top = document.getElementById("top");
let isTechnician = false;
let leaving = new AbortController();
let signedIn = new AbortController();

/** Ends whatever the last page was doing, and gives the next a place of its own. */
function turnPage() {
  leaving.abort();
  leaving = new AbortController();
  for (const box of document.querySelectorAll("dialog")) box.close();
  return fill(main, h("div.page")).firstChild;
}

async function showPage() {
  const [, name, ...path] = location.hash.split("/");
  const [title, page] = Object.hasOwn(PAGES, name) ? PAGES[name] : PAGES.room;
  const links = Object.entries(PAGES)
    .filter(([, [, , only]]) => !only || (only === "technicians" && isTechnician))
    .map(([key, [text]]) => h("a", { href: `#/${key}`, ariaCurrent: text === title }, text));
  fill(top.querySelector("nav"), links);
  document.title = `${title} · Seatwise`;
  const root = turnPage();
  const { signal } = leaving;
  root.tabIndex = -1;
  root.focus({ preventScroll: true });
  scrollTo(0, 0);
  try {
    await page(root, signal, ...path.map(encodeURIComponent));
  } catch (error) {
    fill(root, nothing(sentence(error.message), " ", link("Back to the room", "#/room")));
    if (error.status) return;
    await sleep(2000);
    if (!signal.aborted) showPage();
  }
}

function enter({ operator, technician }) {
  isTechnician = technician;
  document.getElementById("operator").textContent = operator;
  top.hidden = false;
  showPage();
  // A page that asks for nothing more must still lose its names when the sign-in ends.
  signedIn.abort();
  signedIn = new AbortController();
  every(2000, signedIn.signal, () => get("sign-in"));
}

function showSignIn(problem = "") {
  signedIn.abort();
  top.hidden = true;
  const message = h("p.problem", { role: "alert" }, problem);
  const token = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const signIn = () =>
    api("POST", "sign-in", { token: token.value }).then(enter, (error) => {
      message.textContent = error.message;
    });
  const help = ["To get one, run ", h("code", "seatwise operators add NAME"), " on the node."];
  const card = form(
    signIn,
    h("img", { src: "icon.svg", alt: "", width: 48, height: 48 }),
    h("h1", "Sign in to Seatwise"),
    field("Your token", token, help),
    message,
    h("button.primary", "Sign in"),
  );
  card.className = "card sign-in";
  fill(turnPage(), card);
  token.focus();
}

async function start() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) history.replaceState(null, "", "#/room");
  try {
    enter(await (token ? api("POST", "sign-in", { token }) : get("sign-in")));
  } catch (error) {
    showSignIn(token || error.status !== 401 ? error.message : "");
  }
}

document.getElementById("sign-out").onclick = () =>
  api("DELETE", "sign-in").then(() => showSignIn());
addEventListener("signed-out", () => top.hidden || showSignIn("Sign in again to go on."));
addEventListener("hashchange", () =>
  top.hidden || location.hash.startsWith("#token=") ? start() : showPage(),
);
start();
