// Picks one of a batch's labels, by its number, by a few of its letters or with a pointer.

import { fill, hasKeyboard, keyCap, make, say } from "./dom.js";

const FEW = 9;
const MOST_SHOWN = 100;

const folded = (text) =>
  text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (text) => folded(text).split(/[^\p{L}\p{N}]+/u).filter(Boolean);

// Lower is better, and -1 is no match. "ca arr" and "cna" both find card_not_arrived.
function rank({ label, words }, query, parts) {
  const [whole, typed] = [label.toLowerCase(), query.toLowerCase()];
  const joined = parts.join("");
  const ways = [
    label === query,
    whole === typed,
    whole.startsWith(typed),
    joined && parts.every((part) => words.some((word) => word.startsWith(part))),
    joined && words.map((word) => word[0]).join("").startsWith(joined),
    whole.includes(typed) || (joined && parts.every((part) => words.join("").includes(part))),
  ];
  return ways.findIndex(Boolean);
}

export function labelEditor(labels, row, { onChange, onPick }) {
  // The answer may be no label, but the reason why the model can't tell.
  const given = [row.answer, ...row.rivals.filter((label) => labels.includes(label))].filter((one) => one !== null);
  const isFew = labels.length <= FEW;
  // A few labels keep their places and numbers from row to row. Of many, those that were given come first.
  const all = [...new Set(isFew ? [...labels, ...given] : [...given, ...labels])].map((label) => ({ label, words: wordsOf(label) }));
  const numbered = labels.some((label) => /^\d/.test(label))
    ? []
    : (isFew ? labels : given.filter((label) => label !== row.answer)).slice(0, FEW);

  const search = make("input", {
    type: "text", role: "combobox", ariaLabel: "Find a label", ariaExpanded: "true", ariaAutoComplete: "list",
    placeholder: "Type to find another label", autocomplete: "off", autocapitalize: "off", spellcheck: false,
    oninput: list,
  });
  search.setAttribute("aria-controls", "labels");
  const options = make("ul", { id: "labels", role: "listbox", ariaLabel: "Labels" });
  const rest = make("p", { className: "note", role: "status" });
  let shown, chosen;

  function list() {
    const query = search.value.trim();
    const parts = wordsOf(query);
    const ranked = all.map((one) => [query ? rank(one, query, parts) : 0, one.label]).filter(([way]) => way >= 0);
    // Whoever types wants another label, so the row's own comes last among equals.
    const isOwn = (label) => Boolean(query) && label === row.answer;
    ranked.sort((a, b) => a[0] - b[0] || isOwn(a[1]) - isOwn(b[1]));
    shown = ranked.slice(0, MOST_SHOWN).map(([, label]) => label);
    fill(options, shown.map((label, place) => option(label, place, !query)));
    const more = ranked.length - shown.length;
    say(rest, more ? `Type to find the other ${more.toLocaleString("en")}.` : shown.length ? "" : "No label matches.");
    choose(query ? 0 : shown.indexOf(row.answer));
  }

  function option(label, place, withNumber) {
    const own = label === row.answer && (row.reviewed ? "reviewed" : "the answer");
    const tag = own || (label === row.model_answer ? "the model's" : given.includes(label) && "rival");
    const number = withNumber && numbered.indexOf(label) + 1;
    const onclick = (event) => event.detail < 2 && pick(place);
    return make(
      "li", { id: `label-${place}`, role: "option", className: own ? "own" : "", ariaSelected: "false", onclick },
      make("span", { dir: "auto" }, label), tag && make("small", { className: own ? "" : "rival" }, tag),
      number && keyCap(number),
    );
  }

  function choose(place) {
    options.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
    chosen = shown[place];
    const item = options.children[place];
    item?.setAttribute("aria-selected", "true");
    item?.scrollIntoView({ block: "nearest" });
    search.setAttribute("aria-activedescendant", item?.id ?? "");
    if (options.isConnected) onChange();
  }

  function pick(place) {
    onPick(() => choose(place));
  }

  function reset() {
    search.value = "";
    list();
    return true;
  }

  function handle(event) {
    const { key } = event;
    if (key === "ArrowDown" || key === "ArrowUp") {
      const place = shown.indexOf(chosen) + (key === "ArrowDown" ? 1 : -1);
      choose(place < 0 ? shown.length - 1 : place % shown.length);
    } else if (key === "Escape") {
      reset();
    } else if (!search.value && /^\d$/.test(key) && numbered[key - 1]) {
      if (!event.repeat) pick(shown.indexOf(numbered[key - 1]));
    } else {
      // The letter then lands in the search.
      if (key.length === 1 && key !== " ") search.focus();
      return false;
    }
    return true;
  }

  const isChanged = () => search.value !== "" || (chosen ?? row.answer) !== row.answer;
  list();
  return {
    element: make("div", { className: isFew ? "labels few" : "labels" }, search, options, rest),
    handle,
    start: () => hasKeyboard() && search.focus({ preventScroll: true }),
    isTyping: ({ key }) => search.value !== "" || (key.length === 1 && labels.some((label) => label.startsWith(key))),
    isChanged,
    undo: () => isChanged() && reset(),
    verdict: () => (chosen === undefined ? null : chosen === row.answer ? {} : { answer: chosen }),
    saveWords: () => (chosen === undefined ? "Pick a label" : `${chosen === row.answer ? "Accept" : "Change to"} ${chosen}`),
    showFault() {},
  };
}
