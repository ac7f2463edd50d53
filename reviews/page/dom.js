// Builds elements. Strings become text nodes, so a row's text is never read as markup.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

// As `replaceChildren`, which can't be spread over a very long list.
export function fill(element, children) {
  element.replaceChildren();
  for (const child of children) if (child) element.append(child);
}

// An element with nothing to say is hidden.
export function say(element, words) {
  if (element.textContent !== (words ?? "")) element.textContent = words ?? "";
  element.hidden = !words;
}

export const keyCap = (key) => make("kbd", { ariaHidden: "true" }, String(key));
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const brief = (text, most = 60) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
export const hasKeyboard = () => matchMedia("(hover: hover)").matches;
