/**
 * One gesture, one action. After a button is pressed, and after the moves on offer change, every button rests
 * for a moment. Or the second half of a double tap would land on whatever had come under the finger.
 *
 * A button with `data-repeats` is meant to be pressed again and again.
 */

const REST_MS = 450;
const CONTROLS = ":is(button, a.button):not([data-repeats])";

let timer = 0;

export const isResting = () => document.body.classList.contains("resting");

export function rest() {
  document.body.classList.add("resting");
  clearTimeout(timer);
  timer = setTimeout(wake, REST_MS);
}

function wake() {
  if (!isResting()) return;
  document.body.classList.remove("resting");
  dispatchEvent(new Event("rested"));
}

/** @param {Event} event */
const isOnControl = ({ target }) => target instanceof Element && target.closest(CONTROLS) !== null;

addEventListener(
  "click",
  (event) => {
    if (!isOnControl(event)) return;
    if (!isResting()) return rest();
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

// Typing, or moving the focus, begins another gesture. Holding a key down doesn't.
addEventListener("input", wake);
addEventListener("keydown", (event) => {
  if (event.key === "Tab") wake();
  else if (event.repeat && (event.key === "Enter" || (event.key === " " && isOnControl(event)))) {
    event.preventDefault();
  }
});
