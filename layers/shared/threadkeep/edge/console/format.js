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
const LAST_DAY_MS = 10.5 * 3_600_000;

export const timezone = DAY.resolvedOptions().timeZone;

export const number = (value) => NUMBER.format(value);
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const day = (iso) => DAY.format(new Date(iso));
/** A day without a time, such as 2026-10-12, is that day in every zone. */
export const calendarDay = (date) => day(`${date}T12:00`);
export const moment = (iso) => MOMENT.format(new Date(iso));
export const tokens = (text) => Math.ceil(new TextEncoder().encode(text).length / BYTES_PER_TOKEN);

/** Without the spaces and invisible marks that a paste brings along. */
export const trimmed = (name) => name.replace(/^[\s\p{Cf}]+|[\s\p{Cf}]+$/gu, "");

/** In lower case and without accents, for comparing. */
export const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .toLowerCase();

/** The midnight that ends a day of the reader's. */
export function endOfDay(date) {
  return new Date(`${date}T24:00`).toISOString();
}

/** A state expires at its speaker's midnight. This is the day before it, in any zone from Hawaii to New Zealand. */
export const lastDay = (expiry) => calendarDay(new Date(Date.parse(expiry) - LAST_DAY_MS).toISOString().slice(0, 10));
export const hasLapsed = ({ expires_at }) => Date.parse(expires_at) <= Date.now();

export const holdings = ({ memories, events, messages }) =>
  [count(memories, "memory", "memories"), events && count(events, "event"), count(messages, "message")]
    .filter(Boolean)
    .join(" · ");

/** An event's own day, or else the reader's day on which the memory was first said, as 2026-10-12. */
export function dayOf({ on, created_at }) {
  const said = new Date(created_at);
  return on ?? new Date(said - said.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function duration(seconds) {
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? ["second", 1];
  return count(Math.floor(seconds / size), unit);
}
