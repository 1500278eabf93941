// What was typed or chosen in a view. It outlasts a change of view and a reload, and goes on signing out.

import { hasKey } from "./api.js";

const itemsOf = (scope) => `threadkeep.draft ${scope === undefined ? "" : JSON.stringify(scope)}`;

/** One value of a scope or, with a null scope, of the tab. */
export function draft(scope, name) {
  const item = `${itemsOf(scope)} ${name}`;
  return {
    read: () => JSON.parse(sessionStorage.getItem(item)),
    write(value) {
      // Once a key is refused, what was kept waits for the next one. After signing out, nothing may be kept.
      if (!hasKey()) return;
      sessionStorage.removeItem(item);
      try {
        if (value !== null) sessionStorage.setItem(item, JSON.stringify(value));
      } catch {
        // Too large for the browser's store, and far too large to be sent. It is still in its field.
      }
    },
  };
}

/** Gives a field its last value, and keeps each new one. */
export function kept(scope, name, control) {
  const [{ read, write }, property] = [draft(scope, name), control.type === "checkbox" ? "checked" : "value"];
  control[property] = read() ?? control[property];
  control.addEventListener("input", () => write(control[property]));
  return control;
}

/** Changes a field as typing would, so that the change is kept. */
export function type(control, text) {
  control.value = text;
  control.dispatchEvent(new Event("input"));
}

/** Those of one scope, or all. */
export function dropDrafts(scope) {
  for (const item of Object.keys(sessionStorage)) if (item.startsWith(itemsOf(scope))) sessionStorage.removeItem(item);
}
