// Calls the daemon. The sign-in cookie goes along by itself.

export const url = (path) => `../api/v1/${path}`;
export const query = (values) => `?${new URLSearchParams(values)}`;
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const UNREACHABLE = "Seatwise does not answer. Check the network, and that `seatwise serve` runs.";

export async function request(method, path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  let reply;
  try {
    reply = await fetch(url(path), { method, headers, body: JSON.stringify(body), signal });
  } catch (error) {
    if (error.name === "AbortError") throw error;
    setOffline(true);
    throw new Error(UNREACHABLE);
  }
  setOffline(false);
  if (!reply.ok) throw refusal(reply.status, await reply.text());
  return reply;
}

export async function api(method, path, body, signal) {
  const reply = await request(method, path, body, signal);
  return reply.headers.has("Content-Type") && reply.status !== 204 ? reply.json() : null;
}

export const get = (path, signal) => api("GET", path, undefined, signal);

/** Unlike `fetch`, this can tell how much has been sent. */
export function upload(method, path, file, signal, onSent = () => {}) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open(method, url(path));
    sending.upload.onprogress = (event) => onSent(event.loaded / event.total);
    sending.onerror = () => reject(new Error(`${file.name} could not be sent. ${UNREACHABLE}`));
    sending.onabort = () => reject(signal.reason);
    sending.onload = () =>
      sending.status < 400 ? resolve() : reject(refusal(sending.status, sending.response));
    signal.throwIfAborted();
    signal.addEventListener("abort", () => sending.abort());
    sending.send(file);
  });
}

/** Runs `work` again and again, but not while the page is hidden. A failure is only a gap. */
export async function every(ms, signal, work) {
  while (!signal.aborted) {
    try {
      if (!document.hidden) await work();
    } catch (error) {
      if (error instanceof TypeError) console.error(error);
    }
    await sleep(ms);
  }
}

export function setOffline(offline) {
  document.getElementById("offline").hidden = !offline;
  document.body.classList.toggle("offline", offline);
}

function refusal(status, text) {
  if (status === 401) dispatchEvent(new Event("signed-out"));
  let detail = `Seatwise answered with error ${status}. See its log.`;
  if (text.startsWith("{")) detail = JSON.parse(text).detail;
  const message = Array.isArray(detail) ? detail[0].msg.replace("Value error, ", "") : detail;
  return Object.assign(new Error(message), { status });
}
