const KEPT_MS = 60_000; // a browser may read the address some time after the click

/** Downloads text as a file. @param {string} name @param {string} text */
export function save(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEPT_MS);
}

/**
 * Saves fetched CSV. Reading a reply as text drops its BOM, without which Excel garbles letters beyond ASCII.
 * @param {string} name @param {string} text
 */
export const saveCsv = (name, text) => save(name, `\ufeff${text}`);
