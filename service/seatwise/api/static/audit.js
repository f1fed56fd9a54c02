// Who did what to whom.

import { get, query, url } from "./api.js";
import { button, fill, h, heading, nothing, table } from "./dom.js";

const PAGE = 100;
const FOLDED_FROM = 300;

/** A line about a whole roster opens on request. */
function about(text) {
  if (text.length < FOLDED_FROM) return h("bdi", text);
  const start = h("summary", h("bdi", `${text.slice(0, FOLDED_FROM / 2)}…`));
  return h("details", start, h("bdi", text));
}

const row = (line) => [
  new Date(line.time).toLocaleString(),
  h("bdi", line.operator),
  line.action,
  about(line.about),
];

export async function auditPage(root, signal) {
  const log = h("div");
  const search = h("input", { type: "search", placeholder: "Name, seat or action", maxLength: 200 });
  search.ariaLabel = "Search the audit log";
  const download = h("a.button", { download: "" }, "Export");

  async function show(earlier = []) {
    const q = search.value;
    const before = earlier.length ? { before: earlier.at(-1).id } : {};
    const page = await get(`audit${query({ q, limit: PAGE, ...before })}`, signal);
    if (q !== search.value) return;
    const lines = [...earlier, ...page];
    download.href = url(`audit.csv${query({ q })}`);
    fill(
      log,
      lines.length
        ? table(["When", "Operator", "Action", "About"], lines.map(row))
        : nothing(q ? "Nothing fits." : "Nothing yet."),
      page.length === PAGE && button("Show older", () => show(lines)),
    );
  }
  search.oninput = () => show().catch(() => {});
  await show();
  fill(root, heading("Audit log", h("div.actions", download)), h("div.tools", search), log);
}
