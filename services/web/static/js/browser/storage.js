/** JSON values in localStorage or sessionStorage. If the browser refuses to store them, they stay in memory. */

/** @param {() => Storage} area */
function jsonStorage(area) {
  /** @type {Map<string, any>} */
  const unsaved = new Map();
  return {
    /** @param {string} key @returns {any} */
    get(key) {
      if (unsaved.has(key)) return unsaved.get(key);
      try {
        return JSON.parse(area().getItem(`croupier:${key}`) ?? "null");
      } catch {
        return null;
      }
    },
    /** @param {string} prefix @returns {string[]} */
    keys(prefix) {
      const names = [...unsaved.keys()];
      try {
        names.push(...Object.keys(area()).flatMap((name) => name.match(/^croupier:(.*)/)?.[1] ?? []));
      } catch {
        // then nothing was saved
      }
      return [...new Set(names)].filter((name) => name.startsWith(prefix) && unsaved.get(name) !== null);
    },
    /** @param {string} key @param {unknown} value Null forgets it. */
    set(key, value) {
      try {
        if (value === null) area().removeItem(`croupier:${key}`);
        else area().setItem(`croupier:${key}`, JSON.stringify(value));
        unsaved.delete(key);
      } catch {
        unsaved.set(key, value);
      }
    },
  };
}

export const forBrowser = jsonStorage(() => localStorage);
export const forTab = jsonStorage(() => sessionStorage);

/** Forgets all but the newest of these values, by their `at`. @param {string[]} keys @param {number} most */
export function keepNewest(keys, most) {
  if (keys.length <= most) return;
  const dated = keys.map((key) => ({ key, at: forBrowser.get(key)?.at ?? 0 }));
  for (const { key } of dated.sort((one, other) => other.at - one.at).slice(most)) forBrowser.set(key, null);
}
