/** Clocks and countdowns, which run by the service's time and not this device's. */

import { h } from "../ui/dom.js";
import { dateAndTime, duration, isFarOff } from "../ui/format.js";

const URGENT_MS = 5000;

/** @param {import("../types.js").View} view @param {import("../types.js").Seat} seat */
export function seatClock(view, { deadline, bank_ms }) {
  if (deadline === null)
    return bank_ms > 0 && view.turn_ms !== null && h("span.bank", {}, `bank ${duration(bank_ms)}`);
  const data = { "data-until": deadline, "data-bank": bank_ms, "data-turn": view.turn_ms };
  return h("span.clock", { role: "timer", ...data });
}

/** @param {number} until */
export const countdown = (until) => h("span.countdown", { role: "timer", "data-until": until });

/**
 * Sets every clock on the page.
 * @param {number} now
 * @param {"running" | "stopped"} [live] At a live table. Clocks are stopped while the table can't be reached.
 */
export function setClocks(now, live) {
  for (const clock of document.querySelectorAll("[data-until]")) {
    if (!(clock instanceof HTMLElement)) continue;
    const until = Number(clock.dataset.until);
    const left = until - now;
    const [bank, turn] = [Number(clock.dataset.bank ?? 0), Number(clock.dataset.turn)];
    const inBank = bank > 0 && left <= bank;
    // Only the service can say that time has run out, since it may yet give back the time of an outage.
    const text =
      live && left <= 0
        ? "…"
        : inBank
          ? `bank ${duration(left)}`
          : duration(left - bank) + (bank ? ` + ${duration(bank)}` : "");
    const date = isFarOff(until, now) ? ` ${turn ? dateAndTime(until) : `(${dateAndTime(until)})`}` : "";
    if (clock.textContent !== text + date) clock.replaceChildren(text, date && h("span.date", {}, date));
    clock.classList.toggle("stopped", live === "stopped");
    if (!turn) continue;
    clock.style.setProperty(
      "--left",
      `${Math.max(0, Math.min(1, inBank ? left / bank : (left - bank) / turn))}`,
    );
    clock.classList.toggle("urgent", live !== "stopped" && (inBank || left < URGENT_MS));
  }
}
