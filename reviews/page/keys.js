// The keyboard. No letter is a shortcut, since any letter may begin a label.

import { hasKeyboard } from "./dom.js";
import { turn } from "./source.js";

export function listenToKeys(editorNow, { save, putOff, undo, help }) {
  function handle(event) {
    const { key, target, repeat } = event;
    const editor = editorNow();
    const isTyping = editor?.isTyping(event);
    const once = (action) => {
      if (!repeat) action();
      return true;
    };
    if (event.ctrlKey || event.metaKey) {
      if (key === "Enter" && editor) return once(save);
      const isZ = /^[a-z]$/i.test(key) ? key.toLowerCase() === "z" : event.code === "KeyZ";
      return isZ && !event.shiftKey && !editor?.leavesUndoToBrowser?.(target) && once(undo);
    }
    if (event.altKey || target.matches("header select, #page-number")) return false;
    if (key === "?" && !isTyping) return once(help);
    if (key === "Enter" && target.matches("button, summary")) return repeat;
    if (!editor) return false;
    if (key === "Enter") {
      const isNewLine = target.matches("textarea") && (event.shiftKey || !hasKeyboard());
      return !isNewLine && once(save);
    }
    if (key === "PageDown" || key === "PageUp") return turn(key === "PageDown" ? 1 : -1);
    // Whoever has gone into the input scrolls it with the arrows.
    if (key.startsWith("Arrow") && target.matches("#source-scroll:focus-visible")) return false;
    if (key === "ArrowRight" && !isTyping && !editor.isChanged()) return once(putOff);
    return editor.handle(event);
  }

  document.addEventListener("keydown", (event) => {
    // Safari marks the Enter that ends a composition only by this code.
    const isComposing = event.isComposing || event.keyCode === 229;
    if (!isComposing && !document.querySelector("dialog[open]") && handle(event)) event.preventDefault();
  });
}
