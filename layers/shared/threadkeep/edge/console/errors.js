// Failures in an owner's words. The API's are for programmers: they name fields, ids and routes.

const TITLES = {
  database_unavailable: "The database is not answering",
  forbidden: "This key may not do that",
  model_failed: "The model did not answer properly",
  rate_limited: "Too many requests",
  unreachable: "No connection",
};
const FIELDS = { before: "date", contains: "name", max_tokens: "token budget", query: "search" };
const TOO_LONG = /^(\w+): String should have at most (\d+) characters.*/;
// By what the API's code and message begin with. The first that fits counts.
const WORDINGS = [
  [/^not_found around/, "That message is no longer there. It may have been deleted."],
  [/^not_found/, "That is no longer there. It may have been deleted or forgotten elsewhere."],
  [/^conflict if_text/, "This was changed after you opened it."],
  [/^conflict id: this memory/, "A newer version has taken its place. Change that one instead."],
  [/^conflict text: memory/, "Another memory already says this. Forget this one instead."],
  [/^erased/, "The scope was erased or the thread deleted meanwhile, so nothing was saved."],
  [/^invalid_input cursor/, "The list has changed. Reload the page."],
  [/^invalid_input query: has only/, "Such common words and signs are not searched. Add a more telling word."],
  [/^internal_error/, "Something went wrong in the service. Its logs say what."],
];

export class ApiError extends Error {
  constructor(status, code, message) {
    super(plainWords(code, message));
    Object.assign(this, { status, code, title: TITLES[code], field: message.match(/^(\w+): /)?.[1] });
  }
}

function plainWords(code, message) {
  const [, known] = WORDINGS.find(([start]) => start.test(`${code} ${message}`)) ?? [];
  const the = (field) => `The ${FIELDS[field] ?? field}`;
  if (known) return known;
  const plain = message
    .replace(
      TOO_LONG,
      (_, field, most) => `${the(field)} is too long. Shorten it to ${(+most).toLocaleString()} characters.`,
    )
    .replace(/^(?:[\w.]+\.)?(\w+): (?=is |must |holds |has )/, (_, field) => `${the(field)} `)
    .replace(/^[\w.]+: /, "")
    .split(/(?<=\.) /)
    .filter((sentence) => !/\/v1\/|\/openapi|`/.test(sentence))
    .join(" ");
  return plain ? plain[0].toUpperCase() + plain.slice(1) : "The service refused this.";
}
