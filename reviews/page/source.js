// Shows what a row asked: its cells, and its file's pages with the quotes marked.

import { byId, fill, make, say } from "./dom.js";
import { ask } from "./server.js";

const [scroller, sheet, number, zoom] = ["source-scroll", "sheet", "page-number", "zoom"].map(byId);

let row, file, followed, onPoint, byQuote;
// The index of the page that is wanted, which may still be on its way.
let wanted;
let pages = new Map();
// For each mark's element, the quotes that it covers.
const covered = new WeakMap();

// Settles once the row's first page is on the screen, or has failed.
export async function showSource(shown, pointed) {
  [row, file, followed, wanted, pages, onPoint] = [shown, null, null, null, new Map(), pointed];
  byQuote = Map.groupBy(row.marks, (one) => one.quote);
  const entry = ([name, value]) => [make("dt", { dir: "auto" }, name), make("dd", { dir: "auto" }, value)];
  fill(byId("cells"), row.cells.flatMap(([name, pieces]) => entry([name, marked(pieces)])));
  fill(byId("others"), row.others.flatMap(entry));
  sheet.replaceChildren();
  byId("paging").hidden = zoom.hidden = true;
  say(byId("file-note"), row.has_file && "Opening the file…");
  byId("caption").hidden = !row.marks.some((one) => one.is_quote);
  scroller.scrollTo(0, 0);
  highlight();
  if (!row.has_file) return;
  try {
    const opened = await ask("pages", { id: row.id });
    if (row !== shown) return;
    file = opened;
  } catch (error) {
    return row === shown && say(byId("file-note"), error.message);
  }
  byId("paging").hidden = file.count < 2;
  byId("page-count").textContent = `of ${(number.max = file.count)}`;
  await turnTo(pageOf(followed) ?? file.pages.find((page) => page !== null) ?? 0);
}

// Turns to the quote of this field, and marks it more strongly than the others.
export function follow(name) {
  followed = name;
  const page = pageOf(name);
  if (page === undefined || page === wanted) highlight();
  else turnTo(page);
}

export function turn(step) {
  if (!(file?.count > 1)) return false;
  turnTo(wanted + step);
  return true;
}

const pageOf = (name) => file?.pages.find((page, place) => page !== null && row.marks[place].about === name);

async function turnTo(page) {
  const [own, index] = [row, Math.min(Math.max(page, 0), file.count - 1)];
  number.value = (wanted = index) + 1;
  const isWanted = () => row === own && wanted === index;
  try {
    const shown = pages.get(index) ?? (await ask("page", { id: row.id, index }));
    const drawn = shown.picture ? await picture(shown) : make("div", { className: "text", dir: "auto" }, marked(shown.pieces));
    if (!isWanted()) return;
    pages.set(index, shown);
    say(byId("file-note"), [shown.file, file.count > 1 && shown.place].filter(Boolean).join(", "));
    zoom.hidden = !shown.picture;
    sheet.replaceChildren(drawn);
    scroller.scrollTo(0, 0);
    highlight();
  } catch (error) {
    if (!isWanted()) return;
    sheet.replaceChildren();
    say(byId("file-note"), error.message);
  }
}

async function picture({ picture: src, boxes, file: name, place }) {
  const image = make("img", { src, alt: `${name}, ${place}` });
  await image.decode();
  const marks = boxes.flatMap(([quote, own]) =>
    own.map(([left, top, right, bottom]) => {
      const box = mark([quote]);
      box.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `calc(${100 * share}% - 2px)`).join(" ");
      return box;
    }),
  );
  return make("div", { className: "picture" }, image, marks);
}

const marked = (pieces) => pieces.map(([text, quotes]) => (quotes.length ? mark(quotes, text) : text));

function mark(quotes, text) {
  const own = quotes.flatMap((quote) => byQuote.get(quote));
  const element = make("mark", { onclick: () => getSelection().isCollapsed && onPoint(own.map((one) => one.about)) }, text);
  // A value that came with no quote is marked only while its field is in focus.
  element.classList.toggle("quoted", own.some((one) => one.is_quote));
  covered.set(element, own);
  return element;
}

function highlight() {
  const marks = [...scroller.querySelectorAll("mark")];
  // A label or a text has no fields, so all its quotes count.
  const isFollowed = (one) => one.about === followed || (!row.has_schema && one.is_quote);
  // Not every quote's place can be found on a page, so its words are given too.
  const quotes = row.marks.filter((one) => one.is_quote && isFollowed(one));
  byId("caption").textContent = quotes.map((one) => `${one.place}: “${one.quote}”`).join("; ");
  const strong = new Set(nearestToAnchor(marks.filter((one) => covered.get(one).some(isFollowed)), marks));
  for (const one of marks) one.classList.toggle("followed", strong.has(one));
  const first = scroller.querySelector("mark.followed");
  if (!first) return;
  const [own, frame] = [first, scroller].map((one) => one.getBoundingClientRect());
  const isInView = own.top >= frame.top && own.bottom <= frame.bottom - 30 && own.left >= frame.left && own.right <= frame.right;
  if (!isInView) first.scrollIntoView({ block: "center", inline: "center" });
}

// A quantity such as 2 is all over an invoice. The one that is meant stands on its item's line.
function nearestToAnchor(candidates, marks) {
  const own = row.marks.find((one) => one.about === followed);
  const isAnchor = (element) => covered.get(element).some((one) => one.quote === own.anchor);
  const anchors = own && own.anchor !== own.quote ? marks.filter(isAnchor) : [];
  if (!anchors.length) return candidates;
  const topOf = (element) => element.getBoundingClientRect().top;
  const distances = candidates.map((one) => Math.min(...anchors.map((anchor) => Math.abs(topOf(anchor) - topOf(one)))));
  const least = distances.reduce((a, b) => Math.min(a, b), Infinity);
  return candidates.filter((_, place) => distances[place] < least + 4);
}

function setZoom(isLarge) {
  zoom.ariaPressed = String(sheet.classList.toggle("large", isLarge));
  if (row) highlight();
}

byId("page-back").onclick = () => turn(-1);
byId("page-on").onclick = () => turn(1);
number.onchange = () => turnTo(Math.round(number.value) - 1);
zoom.onclick = () => setZoom(zoom.ariaPressed !== "true");
// A whole page is too small to read on a phone.
setZoom(matchMedia("(max-width: 50rem)").matches);
