// The memories read so far. What a memory replaced may lie many pages back, so more are read than are shown.

import * as api from "./api.js";
import { folded } from "./format.js";
import { oneAtATime } from "./widgets.js";

const PAGE = 500;
const PAGES_AT_ONCE = 9;

const newestFirst = (a, b) => Date.parse(b.created_at) - Date.parse(a.created_at);

export class MemoryShelf {
  #scope;
  #types;
  #memories = new Map();
  #pages = [];
  #inTurn = oneAtATime();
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

  async #read(pages, upTo) {
    while (pages.length < upTo && pages.at(-1)?.cursor !== null) {
      const query = { scope: this.#scope, type: this.#types, status: "all", limit: PAGE, cursor: pages.at(-1)?.cursor };
      pages.push(await api.get("/v1/memories", query));
    }
    this.#pages = pages;
    this.#memories = new Map(pages.flatMap(({ memories }) => memories).map((memory) => [memory.id, memory]));
    this.#entries = null;
    this.isWhole = !pages.at(-1).cursor;
  }

  readPage() {
    return this.#inTurn(() => this.#read([...this.#pages], this.#pages.length + 1));
  }

  /** One change can touch many memories, so all that were read are read again. A whole shelf stays whole. */
  reread() {
    return this.#inTurn(() => this.#read([], this.#pages.length + Number(this.isWhole)));
  }

  async readMany(signal) {
    for (let read = 0; read < PAGES_AT_ONCE && !this.isWhole && !signal.aborted; read++) await this.readPage();
  }

  /** Each `{memory, earlier}` in which some version or quote holds `text`, newest first. */
  entries(text) {
    const wanted = folded(text.trim());
    this.#entries ??= this.#arrange();
    return this.#entries.filter((entry) => entry.words.includes(wanted));
  }

  #arrange() {
    const bySuccessor = Map.groupBy(this.#memories.values(), (memory) => memory.replaced_by);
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
