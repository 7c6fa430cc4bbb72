/** Sizes and spans of time, roughly. */

/** @param {number} amount @param {[size: number, unit: string][]} units Largest first. */
function roughly(amount, units) {
  const [size, unit] = units.find(([least]) => amount >= least) ?? units.at(-1) ?? [1, ""];
  return (amount / size).toLocaleString("en", { style: "unit", unit, maximumSignificantDigits: 2 });
}

/** @param {number} bytes */
export const size = (bytes) =>
  roughly(bytes, [
    [1e9, "gigabyte"],
    [1e6, "megabyte"],
    [1e3, "kilobyte"],
  ]);

/** @param {number} ms */
export const span = (ms) =>
  roughly(Math.max(0, ms), [
    [86_400_000, "day"],
    [3_600_000, "hour"],
    [60_000, "minute"],
    [1000, "second"],
  ]);
