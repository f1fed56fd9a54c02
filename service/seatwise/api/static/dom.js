// Builds elements. A string only ever becomes text, so no name can be markup.

/** `h("button.primary", { onclick }, "Save")`. Children that are null, false or "" are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [key, value] of Object.entries(properties)) {
    if (key.includes("-")) element.setAttribute(key, value);
    else element[key] = value;
  }
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** Draws again only when `data` has changed, so that polling takes no focus or click away. */
export function whenChanged(element, data, draw) {
  const shown = JSON.stringify(data);
  if (element.shown === shown) return;
  element.shown = shown;
  const hadFocus = element.contains(document.activeElement);
  const wasOpen = element.querySelector("details[open]");
  fill(element, draw(data));
  if (wasOpen) element.querySelector("details")?.toggleAttribute("open", true);
  if (hadFocus) element.querySelector("button, a")?.focus({ preventScroll: true });
}

export const named = (name) => h("bdi", name);
export const tag = (text, tone = "") => h(`span.tag.${tone}`, text);
export const link = (text, href, look = "") => h(`a.${look}`, { href }, text);
export const sentence = (text) => text[0].toUpperCase() + text.slice(1).replace(/[^.?]$/u, "$&.");
export const count = (n, one, many = `${one}s`) => `${n.toLocaleString()} ${n === 1 ? one : many}`;
export const dayAndTime = (time) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const heading = (title, ...rest) => h("div.heading", h("h1", title), rest);
export const nothing = (...text) => h("p.nothing", text);

export function field(label, control, help) {
  return h("label.field", h("span", label), control, help && h("small", help));
}

export function checkbox(label, properties) {
  return h("label.check", h("input", { type: "checkbox", ...properties }), h("span", label));
}

export function table(headings, rows) {
  const head = h(
    "thead",
    h(
      "tr",
      headings.map((text) => h("th", { scope: "col" }, text)),
    ),
  );
  const body = h(
    "tbody",
    rows.map((cells) =>
      h(
        "tr",
        cells.map((cell) => h("td", [cell])),
      ),
    ),
  );
  return h("div.table", h("table", head, body));
}

export function bar(share, look = "") {
  const filled = h(`span.${look}`);
  filled.style.width = `${Math.min(share || 0, 1) * 100}%`;
  return filled;
}

export function toast(text, tone = "") {
  const note = h(`p.toast.${tone}`, { onclick: () => note.remove() }, sentence(text));
  fill(document.getElementById("toasts"), note);
  setTimeout(() => note.remove(), tone === "bad" ? 12000 : 5000);
}

/** Runs an operator's action once at a time, and says why if it fails. */
async function attempt(element, action) {
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    if (error.name !== "AbortError") toast(error.message, "bad");
  } finally {
    element.ariaBusy = null;
  }
}

export function button(text, action, look = "", properties = {}) {
  const onclick = () => attempt(element, action);
  const element = h(`button.${look}`, { type: "button", onclick, ...properties }, text);
  return element;
}

/** `action` gets the form's controls by name. */
export function form(action, ...children) {
  const element = h("form", children);
  element.onsubmit = (event) => {
    event.preventDefault();
    attempt(element, () => action(Object.fromEntries([...element].map((one) => [one.name, one]))));
  };
  return element;
}

/** A modal dialog. `draw` gets a function that closes it with a result; Escape gives undefined. */
export function dialog(title, draw) {
  return new Promise((resolve) => {
    const box = h("dialog", { ariaLabel: title, onclose: () => finish() });
    const finish = (result) => {
      resolve(result);
      box.close();
      box.remove();
    };
    document.body.append(fill(box, h("h2", title), draw(finish)));
    box.showModal();
  });
}

/** Gives the form's controls, or undefined if the operator cancels. */
export function ask(title, verb, look, ...content) {
  return dialog(title, (finish) => {
    const cancel = button("Cancel", () => finish());
    return form(finish, content, h("div.actions.end", cancel, h(`button.${look}`, verb)));
  });
}
