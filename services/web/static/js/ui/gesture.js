/**
 * Stops a double tap from acting twice. After a click, or a change of the legal moves or of a dialog's words,
 * buttons are ignored for a moment. Otherwise a tap would land on whatever had just appeared under the finger.
 *
 * A button with `data-repeats` is exempt, since it is meant to be pressed repeatedly.
 */

const IGNORE_MS = 450;
const CONTROLS = ":is(button, a.button):not([data-repeats])";

let timer = 0;
let ignoredUntil = 0;

export const areButtonsIgnored = () => document.body.classList.contains("resting");

/** Ignores buttons for this long, or for longer if that has been asked for already. */
export function ignoreButtonsBriefly(ms = IGNORE_MS) {
  const until = performance.now() + ms;
  if (areButtonsIgnored() && until < ignoredUntil) return;
  ignoredUntil = until;
  document.body.classList.add("resting");
  clearTimeout(timer);
  timer = setTimeout(stopIgnoring, ms);
}

function stopIgnoring() {
  if (!areButtonsIgnored()) return;
  document.body.classList.remove("resting");
  dispatchEvent(new Event("rested"));
}

/** @param {Event} event */
const isOnControl = ({ target }) => target instanceof Element && target.closest(CONTROLS) !== null;

addEventListener(
  "click",
  (event) => {
    if (!isOnControl(event)) return;
    if (!areButtonsIgnored()) return ignoreButtonsBriefly();
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

// Typing, or moving the focus, begins another gesture. Holding a key down doesn't.
addEventListener("input", stopIgnoring);
addEventListener("keydown", (event) => {
  if (event.key === "Tab") stopIgnoring();
  else if (event.repeat && (event.key === "Enter" || (event.key === " " && isOnControl(event)))) {
    event.preventDefault();
  }
});
