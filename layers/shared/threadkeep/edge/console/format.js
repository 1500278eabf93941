// Numbers and times, in the reader's own locale and zone.

const NUMBER = new Intl.NumberFormat();
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const UNITS = [
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
];
const BYTES_PER_TOKEN = 4;

export const timezone = DAY.resolvedOptions().timeZone;

export const number = (value) => NUMBER.format(value);
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const day = (iso) => DAY.format(new Date(iso));
export const moment = (iso) => MOMENT.format(new Date(iso));
export const tokens = (text) => Math.ceil(new TextEncoder().encode(text).length / BYTES_PER_TOKEN);

export const holdings = ({ memories, messages }) =>
  `${count(memories, "memory", "memories")} · ${count(messages, "message")}`;

export function duration(seconds) {
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? ["second", 1];
  return count(Math.floor(seconds / size), unit);
}
