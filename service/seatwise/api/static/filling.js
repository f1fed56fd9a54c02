// Sends photos to a draft, or has it capture faces, and shows how far that is.

import { api, every, get, query, upload } from "./api.js";
import { h } from "./dom.js";

const AT_ONCE = 4;
const MAX_MEGABYTES = { zip: 4000, other: 40 };

export const pathOf = (file) => file.webkitRelativePath || file.name;
export const isZip = (file) => /\.zip$/i.test(file.name);

export function progressBar() {
  const [text, meter] = [h("strong", { role: "status" }), h("progress", { ariaLabel: "Progress" })];
  const element = h("div.progress", { hidden: true }, text, meter);
  element.show = (words, share) => {
    element.hidden = false;
    if (text.textContent !== words) text.textContent = words;
    if (Number.isFinite(share)) meter.value = share;
    else meter.removeAttribute("value");
  };
  return element;
}

/** Passes on the daemon's own progress for as long as `work` takes. */
async function watching(id, work, show) {
  const ended = new AbortController();
  every(250, ended.signal, async () => show(await get(`drafts/${id}/progress`, ended.signal)));
  await work.finally(() => ended.abort());
}

/** `target` may name the `entry` that the photos are of, and the `zip_encoding`. */
export async function sendPhotos(id, files, progress, signal, target = {}) {
  const address = (file) => `drafts/${id}/files${query({ name: pathOf(file), ...target })}`;
  const send = (file, onSent) => upload("POST", address(file), file, signal, onSent);
  // A browser that is refused in mid-upload shows no reason.
  for (const file of files) {
    const most = MAX_MEGABYTES[isZip(file) ? "zip" : "other"];
    if (file.size > most * 1e6)
      throw new Error(`${pathOf(file)} is over ${most} MB. Leave it out.`);
  }
  for (const file of files.filter(isZip)) {
    let sent = 0;
    await watching(
      id,
      send(file, (share) => (sent = share)),
      ({ done, total }) =>
        sent < 1 || done >= total
          ? progress.show(`Sending ${file.name}`, sent)
          : progress.show(`Examining photos: ${done} of ${total}`, done / total),
    );
  }
  const photos = files.filter((file) => !isZip(file));
  const waiting = [...photos];
  let done = 0;
  async function sendNext() {
    while (waiting.length) {
      progress.show(`Examining photos: ${done} of ${photos.length}`, done / photos.length);
      await send(waiting.shift());
      done++;
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, sendNext)).finally(() => (waiting.length = 0));
}

export function capture(id, body, progress, signal) {
  return watching(
    id,
    api("POST", `drafts/${id}/capture`, body, signal),
    ({ done, total, hint }) => {
      const seats = total > 1 ? `Seats: ${Math.floor(done)} of ${total}. ` : "";
      progress.show(hint ?? `${seats}Look at the camera`, done / total);
    },
  );
}
