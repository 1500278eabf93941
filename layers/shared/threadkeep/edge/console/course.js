// The course of a value: its versions in order, under a small chart if they are numbers.

import { drawn, fill, h } from "./dom.js";
import { day } from "./format.js";
import { seriesOf } from "./series.js";
import { badge, button, storedText } from "./widgets.js";

const SHOWN_VERSIONS = 4;

/** Where each value lies between the least and the greatest, from 0 to 1. Null if all are the same. */
function shares(values) {
  const [least, greatest] = [Math.min(...values), Math.max(...values)];
  return least < greatest ? values.map((value) => (value - least) / (greatest - least)) : null;
}

function chart(points) {
  const across = shares(points.map(({ at }) => Date.parse(at))) ?? shares([...points.keys()]);
  const up = shares(points.map(({ value }) => value));
  const places = points.map((_, n) => [`${across[n] * 100}%`, `${(1 - up[n]) * 100}%`]);
  const lines = places.slice(1).map(([x2, y2], n) => drawn("line", { x1: places[n][0], y1: places[n][1], x2, y2 }));
  const dots = places.map(([cx, cy], n) =>
    drawn("circle", { cx, cy, r: 3 }, drawn("title", {}, `${points[n].label}, ${day(points[n].at)}`)),
  );
  const [first, last] = [points[0], points.at(-1)];
  const end = ({ label, at }) => h("span", h("strong", label), h("small", day(at)));
  return h(
    "figure.chart",
    drawn("svg", { role: "img", "aria-label": `From ${first.label} to ${last.label}` }, lines, dots),
    h("figcaption", end(first), end(last)),
  );
}

function row({ text, created_at, never_true }) {
  return h(
    never_true ? "li.untrue" : "li",
    h("time", { datetime: created_at }, day(created_at)),
    storedText(text),
    never_true && badge("Corrected"),
  );
}

/** `earlier` is newest first. What was never true is listed, and left out of the chart. */
export function course({ memory, earlier }) {
  const versions = [memory, ...earlier].reverse();
  const points = seriesOf(versions.filter((version) => !version.never_true));
  const hidden = versions.length - SHOWN_VERSIONS;
  const showAll = () => fill(list, versions.map(row));
  const list = h(
    "ol.versions",
    hidden > 1
      ? [
          row(versions[0]),
          h("li.gap", button(`Show ${hidden} more`, showAll, { style: "link" })),
          versions.slice(hidden + 1).map(row),
        ]
      : versions.map(row),
  );
  return h("article.card.course", points && chart(points), list);
}
