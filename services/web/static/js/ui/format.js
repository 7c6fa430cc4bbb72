/** Numbers, times and names as people read them. */

const FAR_OFF_MS = 60 * 60_000;
const MONTH_AND_DAY = /** @type {const} */ ({ month: "short", day: "numeric" });

/** @param {number} amount */
export const number = (amount) => amount.toLocaleString("en");

/** @param {number} amount */
export const isk = (amount) => `${number(amount)} ISK`;

/** 1st, 2nd and so on. @param {number} place */
export function ordinal(place) {
  const kind = new Intl.PluralRules("en", { type: "ordinal" }).select(place);
  return `${place}${{ one: "st", two: "nd", few: "rd" }[/** @type {"one"} */ (kind)] ?? "th"}`;
}

/** @param {number} amount */
export const signed = (amount) =>
  amount < 0 ? `−${number(-amount)}` : `${amount ? "+" : ""}${number(amount)}`;

/** @param {number} ms */
export function duration(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 24 * 60) return `${Math.floor(minutes / (24 * 60))} d ${Math.floor(minutes / 60) % 24} h`;
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `${minutes}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @param {number} at */
export const moment = (at) => new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** A time to the second, with its date unless it falls on the same day as `now`. @param {number} at */
export function timeOfDay(at, now = Date.now()) {
  const date = new Date(at);
  return date.toDateString() === new Date(now).toDateString()
    ? date.toLocaleTimeString()
    : date.toLocaleString([], { ...MONTH_AND_DAY, hour: "numeric", minute: "2-digit", second: "2-digit" });
}

/** As in "Jan 8, 2:30 PM". @param {number} at */
export const dateAndTime = (at) =>
  new Date(at).toLocaleString([], { ...MONTH_AND_DAY, hour: "numeric", minute: "2-digit" });

/** Whether a deadline is so far off that it should be given with its date. @param {number} at @param {number} now */
export const isFarOff = (at, now) => at - now >= FAR_OFF_MS;

/**
 * The time until a deadline, as in "0:25 left" or "6 d 23 h left, until Jan 8, 2:30 PM".
 * @param {number} at @param {number} now
 */
export const timeLeft = (at, now) =>
  `${duration(at - now)} left${isFarOff(at, now) ? `, until ${dateAndTime(at)}` : ""}`;

/** `double_indemnity` as `Double Indemnity`. @param {string} name */
export const titled = (name) =>
  name
    .split("_")
    .map((word) => (["of", "a"].includes(word) ? word : word.charAt(0).toUpperCase() + word.slice(1)))
    .join(" ");

/** @param {string[]} items */
export const listed = (items) => new Intl.ListFormat("en").format(items);

/**
 * The name of the player who was dealt in at a seat, even if they have left.
 * @param {import("../types.js").View} view @param {number} seat
 */
export function nameAt(view, seat) {
  const sitter = view.seats.find((taken) => taken.seat === seat && taken.dealt_in);
  const entrant = view.last_result?.players.find((player) => player.seat === seat);
  return (sitter ?? entrant)?.name ?? `Seat ${seat + 1}`;
}

/** As in "1 seat" and "2 seats". @param {number} amount @param {string} noun */
export const counted = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;
