// Edits an answer's fields, as the server outlined them. A text is an outline with one field.

import { brief, count, fill, keyCap, make } from "./dom.js";
import { ask } from "./server.js";

const CONTROLS = "textarea, select";
// A text with more characters gets the whole width, and is not selected when the focus comes to it.
const LONG = 60;

const nameOf = (path) =>
  path.map((key) => (typeof key === "number" ? `[${key}]` : `.${key}`)).join("").replace(/^\./, "") || "$";
const within = (node) => node.fields ?? node.items ?? [];
export const namesIn = (node) => [node.name, ...within(node).flatMap(namesIn)];

function edited(node) {
  const { key, was, typed } = node;
  return { key, was, typed, fields: node.fields?.map(edited), items: node.items?.map(edited) };
}

function summary(node) {
  if (node.fields) return node.fields.map(summary).filter(Boolean).join(", ");
  if (!node.items) return node.text;
  return node.items.some((item) => item.fields) ? count(node.items.length, "item") : node.items.map(summary).join(", ");
}

// What was found of the model's fields says nothing of an item that is added, or taken from a rival.
function unnamed(node) {
  return { ...node, name: null, fields: node.fields?.map(unnamed), items: node.items?.map(unnamed) };
}

export function fieldEditor(row, { onChange, onFollow, onFault }) {
  let root = structuredClone(row.outline);
  const untouched = JSON.stringify(edited(root));
  const confidences = new Map(row.confidences);
  // A confidence is shown only where it is lower than another field's.
  const surest = row.confidences.reduce((most, [, confidence]) => Math.max(most, confidence), 0);
  const doubts = Map.groupBy(row.doubts, (doubt) => doubt.about);
  const quotes = Map.groupBy(row.marks.filter((mark) => mark.is_quote), (mark) => mark.about);
  const element = make("div", { className: "fields" });
  // For each field that can be typed into, its node, the name of its present path and its elements.
  let leaves, active;
  // The tree before each change. All that is typed into one field in a row is one change.
  const earlier = [];
  let typedInto = null;

  function beforeChange(control = null) {
    if (!control || control !== typedInto) earlier.push(structuredClone(root));
    typedInto = control;
  }

  function undo() {
    if (!earlier.length) return false;
    const place = leaves.indexOf(active);
    [root, typedInto] = [earlier.pop(), null];
    draw();
    element.closest("main").focus();
    reveal(leaves[place] ?? leaves.at(-1));
    onChange();
    return true;
  }

  function draw() {
    leaves = [];
    fill(element, [drawn(root, [], "")]);
  }

  function drawn(node, path, title, remove) {
    if (!node.fields && !node.items) return leaf(node, path, title, remove);
    const inner = within(node).map((one, place) =>
      node.fields
        ? drawn(one, [...path, one.key], one.key)
        : drawn(one, [...path, place], `Item ${place + 1}`, () => removeItem(node, path, place)),
    );
    const add = node.items && make("button", { className: "add", onclick: () => addItem(node, path) }, `Add to ${title || "the list"}`);
    add?.setAttribute("data-list", nameOf(path));
    const replace = (rival) => restructure(() => {
      const { was, fields, items } = unnamed(rival);
      Object.assign(node, { was, fields, items });
    }, path);
    return make(
      "div", { className: `group ${node.items ? "list" : "object"}`, role: "group", ariaLabel: title || "Fields" },
      title && make("div", { className: "title" }, make("h3", { dir: "auto" }, title), remover(remove, title)),
      reasons(node, path.length > 0, replace), make("div", { className: "inner" }, inner), add,
    );
  }

  function leaf(node, path, title, remove) {
    const id = `field-${leaves.length}`;
    const control = node.options.length
      ? make("select", { id }, [...new Set(["", ...node.options, node.text])].map((value) => make("option", { value }, value)))
      : make("textarea", { id, rows: 1, dir: "auto", spellcheck: false, autocapitalize: "off" });
    // A browser changes the line ends of what it is given, and that is no edit.
    control.value = node.text;
    const first = control.value;
    control.value = node.typed ?? first;
    control.setAttribute("aria-describedby", `${id}-reasons`);
    const restore = make("button", { className: "link restore", onclick: () => set(first) }, `Restore ${brief(first, 30) || "the blank"}`);
    const note = () => {
      node.typed = control.value === first ? undefined : control.value;
      restore.hidden = node.typed === undefined || node.was === null;
      box.classList.toggle("changed", node.typed !== undefined);
    };
    const set = (text) => {
      beforeChange();
      control.value = text;
      // The button that was pressed may vanish, and Enter should now save.
      box.focus();
      changed();
    };
    const changed = () => {
      note();
      control.ariaInvalid = null;
      onChange();
    };
    control.oninput = () => {
      beforeChange(control);
      changed();
    };
    const confidence = confidences.get(node.name);
    const isDoubted = path.length > 0 && doubts.has(node.name);
    const box = make(
      "div", { className: `field${isDoubted ? " doubted" : ""}${first.length > LONG ? " long" : ""}`, tabIndex: -1 },
      make(
        "div", { className: "title" },
        make("label", { htmlFor: id, dir: "auto", title: node.hint, className: title ? "" : "unseen" }, title || "Answer"),
        confidence != null && confidence < surest && make("small", { title: "Confidence" }, confidence.toFixed(2)), remover(remove, title),
      ),
      control,
      make("div", { id: `${id}-reasons` }, reasons(node, path.length > 0, (rival) => set(summary(rival))), quoted(node)),
      restore,
    );
    box.style.flexGrow = Math.min(first.length, LONG) || 4;
    const own = { node, name: nameOf(path), box, control, set, risk: (isDoubted ? 2 : 0) + 1 - (confidence ?? 1) };
    box.addEventListener("focusin", () => activate(own));
    leaves.push(own);
    note();
    return box;
  }

  // The doubts about the whole answer are listed above the fields.
  function reasons(node, withDoubts, use) {
    const button = (rival, place) =>
      make(
        "button", { className: "rival", onclick: () => use(rival) },
        make("span", { dir: "auto" }, `Use ${brief(summary(rival), 200) || "no value"}`), "text" in node && place < 9 && keyCap(place + 1),
      );
    const own = (withDoubts && doubts.get(node.name)) || [];
    return [
      ...own.map((doubt) => make("p", { className: "doubt", dir: "auto" }, doubt.text)),
      node.rivals.length > 0 && make("div", { className: "rivals" }, node.rivals.map(button)),
    ];
  }

  function quoted(node) {
    return (quotes.get(node.name) ?? []).map((mark) =>
      make("p", { className: doubts.has(node.name) ? "quote" : "unseen", dir: "auto" }, make("q", {}, brief(mark.quote, 200)), ` ${mark.place}`),
    );
  }

  function remover(remove, title) {
    return remove && make("button", { className: "link remove", ariaLabel: `Remove ${title}`, onclick: remove }, "Remove");
  }

  // Focus goes to the first field within `path`, or else to that list's button.
  function restructure(change, path, toButton = false) {
    beforeChange();
    change();
    draw();
    const name = nameOf(path);
    const first = leaves.find((one) => name === "$" || `${one.name.replaceAll("[", ".")}.`.startsWith(`${name.replaceAll("[", ".")}.`));
    const button = [...element.querySelectorAll(".add")].find((one) => one.dataset.list === name);
    ((!toButton && first?.control) || button)?.focus();
    onChange();
  }

  function removeItem(node, path, place) {
    restructure(() => node.items.splice(place, 1), path, true);
  }

  async function addItem(node, path) {
    const own = [...path, node.items.length];
    try {
      const item = await ask("blank", { path: own });
      restructure(() => node.items.push(unnamed(item)), own);
    } catch (error) {
      onFault(error);
    }
  }

  function activate(one) {
    active?.box.classList.remove("active");
    active = one;
    one.box.classList.add("active");
    onFollow(one.node.name);
  }

  // Only for the keyboard. A button that moved under a pointer would lose its click.
  function reveal(one) {
    if (!one) return;
    activate(one);
    one.box.scrollIntoView({ block: "nearest" });
  }

  function enter(one) {
    reveal(one);
    one?.control.focus();
    if (one?.control.value.length <= LONG) one.control.select?.();
  }

  // In a field of several lines, the arrows move the caret until it is at an end.
  function isLeaving({ target, key }) {
    if (!target.matches("textarea")) return true;
    const isOneLine = target.scrollHeight < 2 * parseFloat(getComputedStyle(target).lineHeight);
    return isOneLine || (key === "ArrowUp" ? target.selectionEnd === 0 : target.selectionStart === target.value.length);
  }

  function handle(event) {
    const { key, target } = event;
    const isInField = element.contains(target) && target.matches(CONTROLS);
    const rival = !isInField && /^\d$/.test(key) && active?.node.rivals[key - 1];
    if ((key === "ArrowDown" || key === "ArrowUp") && !event.shiftKey && isLeaving(event)) {
      enter(isInField ? leaves[leaves.indexOf(active) + (key === "ArrowDown" ? 1 : -1)] : active);
    } else if (key === "Escape" && element.contains(target)) {
      element.closest("main").focus();
    } else if (rival) {
      active.set(summary(rival));
    } else return false;
    return true;
  }

  const isChanged = () => JSON.stringify(edited(root)) !== untouched;
  draw();
  return {
    element,
    handle,
    start: () => reveal(leaves.reduce((worst, one) => (one.risk > worst.risk ? one : worst), leaves[0])),
    goTo: (names) => enter(leaves.find((one) => names.includes(one.node.name))),
    isTyping: ({ target }) => element.contains(target) && target.matches(CONTROLS),
    undo,
    // In a long text, the browser takes back a few words at a time.
    leavesUndoToBrowser: (target) => target === typedInto && target.value.length > LONG,
    isChanged,
    verdict: () => (!isChanged() ? {} : row.has_schema ? { tree: edited(root) } : { answer: root.typed }),
    saveWords: () => (isChanged() ? "Save the correction" : "Accept"),
    showFault(reason) {
      const faulty = leaves.filter((one) => reason.includes(` ${one.name}: `) || reason.includes(`\n${one.name}: `));
      for (const one of faulty) one.control.ariaInvalid = "true";
      faulty[0]?.control.focus();
    },
  };
}
