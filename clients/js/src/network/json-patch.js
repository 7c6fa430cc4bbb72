/**
 * The part of JSON Patch (RFC 6902) that the service sends.
 *
 * @typedef {{op: "add" | "remove" | "replace", path: string, value?: unknown}} Operation
 */

/**
 * Applies a patch to a copy of the document. Unchanged parts are shared with the original.
 * @template T @param {T} document @param {Operation[]} patch @returns {T}
 */
export const patched = (document, patch) =>
  patch.reduce((value, operation) => changed(value, operation.path.split("/").slice(1), operation), document);

/** @param {any} parent @param {string[]} steps @param {Operation} operation @returns {any} */
function changed(parent, [step, ...rest], operation) {
  if (step === undefined) return operation.value;
  const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
  const op = rest.length ? "replace" : operation.op;
  if (Array.isArray(parent)) {
    const [copy, place] = [[...parent], key === "-" ? parent.length : Number(key)];
    if (op === "remove") copy.splice(place, 1);
    else copy.splice(place, op === "add" ? 0 : 1, changed(parent[place], rest, operation));
    return copy;
  }
  const copy = { ...parent, [key]: changed(parent[key], rest, operation) };
  if (op === "remove") delete copy[key];
  return copy;
}
