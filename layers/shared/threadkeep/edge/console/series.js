// Finds the quantity that changes across a memory's versions, such as the kilograms in "Weighs 79.4 kg".

const DAY_OR_TIME = /\d{4}-\d\d-\d\d|\d{1,2}:\d\d/g;
// A number, and the word or sign on either side. Digits inside a name, as in HbA1c, are no number.
const NUMBER = /(\p{L}+|\p{Sc})?\s*(?<![A-Za-z\d.,-])([-−]?\d+(?:[.,]\d+)*)(?=\s?([\p{L}%°\p{Sc}]+)?)/gu;
const GROUPED = /^-?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*(?=$|[.,]\d+$)/;

/** Reads 1,550 and 1.550 as thousands, and 77.8 and 77,8 as decimals. */
function valueOf(written) {
  const whole = written.replace("−", "-").replace(GROUPED, (digits) => digits.replace(/[.,]/g, ""));
  return Number(whole.replace(",", "."));
}

/** A text's numbers by what they measure: the unit after each, or else the word before it. */
function quantities(text) {
  const found = new Map();
  for (const [, before = "", written, unit] of text.replace(DAY_OR_TIME, " ").matchAll(NUMBER)) {
    const isMoney = /\p{Sc}/u.test(before);
    const measure = (isMoney ? before : (unit ?? before)).toLowerCase();
    const label = isMoney ? before + written : [written, unit].join(" ").trim();
    if (!found.has(measure) && Number.isFinite(valueOf(written)))
      found.set(measure, { value: valueOf(written), label });
  }
  return found;
}

/** The `{value, label, at}` of each version that holds the first of the latest one's quantities to change, or null. */
export function seriesOf(versions) {
  const read = versions.map((version) => ({ at: version.created_at, found: quantities(version.text) }));
  for (const measure of read.at(-1)?.found.keys() ?? []) {
    const points = read
      .filter(({ found }) => found.has(measure))
      .map(({ at, found }) => ({ at, ...found.get(measure) }));
    if (new Set(points.map(({ value }) => value)).size > 1) return points;
  }
  return null;
}
