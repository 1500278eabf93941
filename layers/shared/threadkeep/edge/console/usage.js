// What the models were asked, and its price. Only the root key is told.

import { h } from "./dom.js";
import { count, number } from "./format.js";

const PURPOSES = { reply: "Replies", extraction: "Extraction", embedding: "Embeddings" };
const DOLLARS = new Intl.NumberFormat(undefined, { style: "currency", currency: "USD", maximumFractionDigits: 4 });

function row(used) {
  const calls =
    count(used.calls, "call") + (used.unmeasured_calls ? ` (${number(used.unmeasured_calls)} unmeasured)` : "");
  const tokens = `${count(used.input_tokens, "token")} in (${number(used.cached_tokens)} cached), ${number(used.output_tokens)} out`;
  return h(
    "li",
    h("div", h("h2", `${PURPOSES[used.purpose]} · ${used.model}`), h("p.hint", `${calls} · ${tokens}`)),
    used.dollars === null ? h("span.hint", "No price set") : h("strong", DOLLARS.format(used.dollars)),
  );
}

export const usagePanel = (usage) =>
  usage?.length > 0 && [
    h("p.hint", "Model usage of all scopes in the last 30 days"),
    h("ul.card.settings", { "aria-label": "Model usage" }, usage.map(row)),
  ];
