/**
 * The part of Web Storage that the client uses. `localStorage` and `sessionStorage` both have it.
 *
 * @typedef {object} StorageArea
 * @property {number} length How many keys it has.
 * @property {(index: number) => string | null} key The key at an index, from 0.
 * @property {(key: string) => string | null} getItem A key's value, or null.
 * @property {(key: string, value: string) => void} setItem Stores a value. If it throws, the value is kept in memory.
 * @property {(key: string) => void} removeItem Forgets a key.
 */

/** JSON values in a storage area. They stay in memory if there is no area, or if it refuses to store them. */
export class JsonStore {
  /** Null stands for a value that the area refused to remove. @type {Map<string, string | null>} */
  #unsaved = new Map();
  #area;
  #prefix;

  /**
   * @param {() => StorageArea | undefined} area It may throw, as reading `localStorage` does where that is blocked.
   * @param {() => string} prefix What every key begins with.
   */
  constructor(area, prefix) {
    this.#area = area;
    this.#prefix = prefix;
  }

  /** @param {string} key @returns {any} */
  get(key) {
    const name = this.#prefix() + key;
    try {
      const text = this.#unsaved.has(name) ? this.#unsaved.get(name) : this.#area()?.getItem(name);
      return JSON.parse(text ?? "null");
    } catch {
      return null;
    }
  }

  /** @param {string} start @returns {string[]} */
  keys(start) {
    const prefix = this.#prefix();
    return [...new Set([...this.#unsaved.keys(), ...this.#savedNames()])]
      .filter((name) => name.startsWith(prefix + start) && this.#unsaved.get(name) !== null)
      .map((name) => name.slice(prefix.length));
  }

  /** @param {string} key @param {unknown} value Null forgets it. */
  set(key, value) {
    const [name, text] = [this.#prefix() + key, value === null ? null : JSON.stringify(value)];
    this.#unsaved.delete(name);
    try {
      const area = this.#area();
      if (text === null) area?.removeItem(name);
      else if (area) area.setItem(name, text);
      else this.#unsaved.set(name, text);
    } catch {
      this.#unsaved.set(name, text);
    }
  }

  /** Forgets all but the newest of these values, by their `at`. @param {string[]} keys @param {number} most */
  keepNewest(keys, most) {
    if (keys.length <= most) return;
    const dated = keys.map((key) => ({ key, at: this.get(key)?.at ?? 0 }));
    for (const { key } of dated.sort((one, other) => other.at - one.at).slice(most)) this.set(key, null);
  }

  #savedNames() {
    try {
      const area = this.#area();
      if (!area) return [];
      // A browser's own area lists its keys in one call, which costs less than a call for each.
      if (globalThis.Storage && area instanceof Storage) return Object.keys(area);
      return Array.from({ length: area.length }, (_, index) => area.key(index) ?? "");
    } catch {
      return []; // then nothing was saved
    }
  }
}
