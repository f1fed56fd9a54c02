// Pictures from cameras and from the gallery.

import { every, request, sleep, url } from "./api.js";
import { h, sentence } from "./dom.js";

export function screen() {
  const image = h("img", { alt: "The camera's picture", hidden: true });
  const message = h("span", "Waiting for a picture…");
  const element = h("div.screen", image, message);

  /** False if the camera gave no picture, in which case the last one is taken away. */
  element.load = async (path, signal) => {
    try {
      const address = URL.createObjectURL(
        await (await request("GET", path, undefined, signal)).blob(),
      );
      image.src = address;
      await image.decode().finally(() => URL.revokeObjectURL(address));
      [image.hidden, message.hidden] = [false, true];
    } catch (error) {
      [image.hidden, message.hidden, message.title] = [true, false, sentence(error.message)];
      message.textContent = "No picture";
    }
    return message.hidden;
  };
  return element;
}

/** The daemon makes pictures only while this keeps asking. */
export function livePicture(seat, signal) {
  const element = screen();
  const next = () => element.load(`seats/${seat}/picture?live=true`, signal);
  every(30, signal, async () => (await next()) || sleep(1000));
  return element;
}

export const face = (path, alt = "") => h("img.face", { src: url(path), alt, loading: "lazy" });

export function portrait({ name, samples }) {
  if (samples.length) return face(`samples/${samples[0]}`);
  return h("span.face", { ariaHidden: true }, [...name.trim()][0]);
}
