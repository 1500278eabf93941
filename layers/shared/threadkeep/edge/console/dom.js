// Building elements. A string child always becomes a text node, so stored text cannot become markup.

const SVG = "http://www.w3.org/2000/svg";
const ICONS = {
  alert: "M12 4 21 20H3ZM12 10v4M12 17v.2",
  back: "M14 6l-6 6 6 6",
  chat: "M5 5h14a1 1 0 0 1 1 1v9a1 1 0 0 1-1 1h-8l-4 4v-4H5a1 1 0 0 1-1-1V6a1 1 0 0 1 1-1Z",
  copy: "M9 9h11v11H9ZM5 15H4V4h11v1",
  edit: "M4 20l1-5L16 4l4 4L9 19ZM13.5 6.5l4 4",
  history: "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16ZM12 8v4l3 2",
  leave: "M10 5H5v14h5M15 8l4 4-4 4M19 12H10",
  memories: "M3 18c6 1 13-3 13-9a4 4 0 0 0-8 0c0 6 7 10 13 9",
  overview: "M4 4h6v6H4ZM14 4h6v6h-6ZM4 14h6v6H4ZM14 14h6v6h-6Z",
  pin: "M8 4h8M10 4v6l-3.5 5h11L14 10V4M12 15v6",
  plus: "M12 5v14M5 12h14",
  recall: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14ZM16 16l4 4",
  send: "M12 19V5M6 11l6-6 6 6",
  status: "M3 12h4l3-7 4 14 3-7h4",
  timeline: "M4 6h16v14H4ZM4 11h16M8 4v4M16 4v4",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
};

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `h("a.tab", {href, onclick}, ...children)`. Attributes and children that are false or missing are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/** Replaces the children. Focus moves to the new element with the same `data-focus`, or else to the parent. */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  parent.replaceChildren(...present(children));
  if (!focused) return;
  const twin = focused.dataset.focus && parent.querySelector(`[data-focus="${CSS.escape(focused.dataset.focus)}"]`);
  if (parent.contains(focused)) focused.focus({ preventScroll: true });
  else if (twin) twin.focus({ preventScroll: true });
  else focusOn(parent);
}

/** Gives the keyboard a place to go on from, on an element that is not a control. */
export function focusOn(element) {
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/** As `h`, for an element of a drawing. */
export function drawn(tag, attributes, ...children) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...present(children));
  return element;
}

export const icon = (name) =>
  drawn("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, drawn("path", { d: ICONS[name] }));
