// Reads a shelf's older pages while the newest are on show, and says how far it has got.

import { fill, h } from "./dom.js";
import { number } from "./format.js";
import { button, problem } from "./widgets.js";

export function shelfProgress(shelf, signal, paint) {
  const element = h("div.list-foot");

  async function readOn() {
    if (shelf.isWhole) return fill(element);
    fill(element, h("p.hint", { role: "status" }, "Reading older memories…"));
    try {
      await shelf.readMany(signal);
      const partial = h("p.hint", `The timeline and the filter cover the newest ${number(shelf.size)} memories.`);
      fill(element, !shelf.isWhole && [partial, button("Read more", readOn)]);
    } catch (error) {
      fill(element, problem(error, readOn));
    }
    paint();
  }

  readOn();
  return element;
}
