// Making a backup, and the key that opens it. For technicians.

import { api, get, request } from "./api.js";
import { ask, button, fill, h, heading, toast } from "./dom.js";

async function download() {
  toast("Making the backup. In a large room that takes some minutes.");
  const reply = await request("POST", "backups");
  const [, name] = reply.headers.get("Content-Disposition").split('"');
  const href = URL.createObjectURL(await reply.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  toast(`Made ${name}`);
}

function nightly({ folder, nightly: names, nightly_fault: fault }) {
  if (!folder) return h("p", "None are made. To start them, set a folder under [backup].");
  return [
    fault && h("p.banner.bad", fault),
    h("p", `In ${folder}: ${names.length ? "" : "none yet."}`),
    h(
      "ul",
      names.map((name) => h("li", name)),
    ),
  ];
}

export async function backupsPage(root, signal) {
  const status = await get("backups", signal);

  async function showKey() {
    const { key } = await get("recovery-key", signal);
    const advice = "Keep it away from this machine and from the backups, as in a password manager.";
    const content = [h("p", h("code.secret", key)), h("p", advice)];
    if (!(await ask("The recovery key", "I keep a copy elsewhere", "primary", content))) return;
    await api("POST", "recovery-key/confirm");
    await backupsPage(root, signal);
  }

  fill(
    root,
    heading("Backups", h("div.actions", button("Download a backup", download, "primary"))),
    !status.key_confirmed &&
      h("p.banner.warn", "Nobody keeps the recovery key yet. Without it, no backup can be opened."),
    h(
      "div.columns",
      h(
        "section.card",
        h("h2", "The recovery key"),
        h("p", "A backup holds every face, token and camera password. Only this key opens it."),
        h("div.actions", button("Show the key", showKey)),
      ),
      h("section.card", h("h2", "Nightly backups"), nightly(status)),
    ),
  );
}
