// Reads a shelf's older pages while the newest are on show, says how far it has got, and keeps the shelf fresh.

import { fill, h } from "./dom.js";
import { number } from "./format.js";
import { button, problem } from "./widgets.js";

export function shelfProgress(shelf, { signal, onChange }, paint) {
  const element = h("div.list-foot");

  async function readOn() {
    if (shelf.isWhole) return fill(element);
    fill(element, h("p.hint", { role: "status" }, "Reading older memories…"));
    try {
      await shelf.readMany(signal);
      showExtent();
    } catch (error) {
      fill(element, problem(error, readOn));
    }
    paint();
  }

  function showExtent() {
    const partial = h("p.hint", `The timeline and the filter cover the newest ${number(shelf.size)} memories.`);
    fill(element, !shelf.isWhole && [partial, button("Read more", readOn)]);
  }

  async function reread() {
    try {
      await shelf.reread();
      showExtent();
      paint();
    } catch (error) {
      fill(element, problem(error, reread));
    }
  }

  onChange(reread);
  readOn();
  return element;
}
