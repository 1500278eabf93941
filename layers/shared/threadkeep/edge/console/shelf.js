// The memories read so far. What a memory replaced may lie many pages back, so more are read than are shown.

import * as api from "./api.js";

const PAGE = 500;
const PAGES_AT_ONCE = 9;

const newestFirst = (a, b) => Date.parse(b.created_at) - Date.parse(a.created_at);
const folded = (text) => text.normalize("NFKC").toLowerCase();

export class MemoryShelf {
  #scope;
  #types;
  #memories = new Map();
  #cursor = null;
  #entries = null;
  isWhole = false;

  /** Without `types`, it holds all. */
  constructor(scope, types = []) {
    this.#types = types.join();
    this.#scope = scope;
  }

  get size() {
    return this.#memories.size;
  }

  async #read(cursor) {
    const query = { scope: this.#scope, type: this.#types, status: "all", limit: PAGE, cursor };
    const page = await api.get("/v1/memories", query);
    for (const memory of page.memories) this.put(memory);
    return page;
  }

  /** A correction adds the old wording as a version. */
  readNewest() {
    return this.#read(null);
  }

  async readPage() {
    const page = await this.#read(this.#cursor);
    this.#cursor = page.cursor;
    this.isWhole = !page.cursor;
  }

  async readMany(signal) {
    for (let read = 0; read < PAGES_AT_ONCE && !this.isWhole && !signal.aborted; read++) await this.readPage();
  }

  put(memory) {
    this.#memories.set(memory.id, memory);
    this.#entries = null;
  }

  /** As in the service, a current memory takes its earlier versions along, and an earlier one goes alone. */
  forget(memory) {
    const bySuccessor = this.#bySuccessor();
    const earlier = memory.status === "current" ? earlierVersions(memory, bySuccessor) : [];
    for (const before of bySuccessor.get(memory.id) ?? []) before.replaced_by = memory.replaced_by;
    for (const gone of [memory, ...earlier]) this.#memories.delete(gone.id);
    this.#entries = null;
  }

  /** Each `{memory, earlier}` in which some version or quote holds `text`, newest first. */
  entries(text) {
    const wanted = folded(text.trim());
    this.#entries ??= this.#arrange();
    return this.#entries.filter((entry) => entry.words.includes(wanted));
  }

  #bySuccessor() {
    return Map.groupBy(this.#memories.values(), (memory) => memory.replaced_by);
  }

  #arrange() {
    const bySuccessor = this.#bySuccessor();
    const heads = [...this.#memories.values()].filter((memory) => !this.#memories.has(memory.replaced_by));
    return heads.sort(newestFirst).map((memory) => {
      const earlier = earlierVersions(memory, bySuccessor).sort(newestFirst);
      const texts = [memory, ...earlier].flatMap((version) => [version, ...version.quotes]).map(({ text }) => text);
      return { memory, earlier, words: folded(texts.join("\n")) };
    });
  }
}

function earlierVersions(memory, bySuccessor) {
  // A set visits what is added while it is walked, and each version once.
  const versions = new Set([memory]);
  for (const { id } of versions) for (const before of bySuccessor.get(id) ?? []) versions.add(before);
  return [...versions].slice(1);
}
