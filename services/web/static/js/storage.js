/** Values that outlive the page. Where a browser refuses to store them, they last as long as the page. */

/** @param {() => Storage} area */
function shelf(area) {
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

export const forBrowser = shelf(() => localStorage);
export const forTab = shelf(() => sessionStorage);
