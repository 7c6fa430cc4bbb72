/** Clocks and countdowns, which run by the service's time and not this device's. */

import { h } from "../ui/dom.js";
import { duration } from "../ui/format.js";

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

/** Sets every clock on the page. @param {number} now */
export function setClocks(now) {
  for (const clock of document.querySelectorAll("[data-until]")) {
    if (!(clock instanceof HTMLElement)) continue;
    const left = Number(clock.dataset.until) - now;
    const [bank, turn] = [Number(clock.dataset.bank ?? 0), Number(clock.dataset.turn)];
    const inBank = bank > 0 && left <= bank;
    const text = inBank
      ? `bank ${duration(left)}`
      : duration(left - bank) + (bank ? ` + ${duration(bank)}` : "");
    if (clock.textContent !== text) clock.textContent = text;
    if (!turn) continue;
    clock.style.setProperty(
      "--left",
      `${Math.max(0, Math.min(1, inBank ? left / bank : (left - bank) / turn))}`,
    );
    clock.classList.toggle("urgent", inBank || left < URGENT_MS);
  }
}
