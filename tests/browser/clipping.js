/** Runs in the page. clipping.py says what counts as cut off. */

const USERS_TEXT = "bdi, [dir=auto]";
const MAY_BREAK = `${USERS_TEXT}, code`;
/** Anything longer is a name or a hash, and not one of our words. */
const WORD = /(?<![\p{L}\d])\p{L}{2,16}(?![\p{L}\d])/gu;
const SLACK_PX = 1;
const ARROW_PX = 16;
/** A line's box is taller than its letters, so this share of it may be lost above or below. */
const LEADING = 0.2;

function cutOffText() {
  const root = [...document.querySelectorAll(":modal")].at(-1) ?? document.body;
  const faults = new Set();
  const report = (text, element, fault) =>
    fault && faults.add(`"${text.trim().slice(0, 60)}" in ${nameOf(element)} ${fault}`);
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { data, parentElement } = walker.currentNode;
    if (!data.trim() || !isShown(parentElement)) continue;
    const lines = linesOf(walker.currentNode);
    for (const line of lines) report(data, parentElement, faultOf(line, parentElement));
    if (lines.length > 1 && !parentElement.closest(MAY_BREAK)) {
      const word = brokenWord(walker.currentNode);
      report(data, parentElement, word && `has too little room, so "${word}" is broken across lines`);
    }
  }
  for (const control of root.querySelectorAll("select, input:placeholder-shown")) {
    if (!isShown(control)) continue;
    const text = control.selectedOptions?.[0]?.text ?? control.placeholder ?? "";
    report(text, control, faultOf(edgesOf(control.getBoundingClientRect()), control));
    report(text, control, isTooNarrow(control, text) && "is too wide for it");
  }
  return [...faults];
}

function isShown(element) {
  let boxed = element;
  while (getComputedStyle(boxed).display === "contents") boxed = boxed.parentElement;
  if (!boxed.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
  if (element.matches("details:not([open])")) return false;
  for (let outer = element; outer; outer = outer.parentElement) {
    if (getComputedStyle(outer).clipPath === "inset(50%)") return false;
  }
  return true;
}

/** The edges of the letters in each line of a text node. */
function linesOf(text) {
  const range = new Range();
  range.setStart(text, text.length - text.data.trimStart().length);
  range.setEnd(text, text.data.trimEnd().length);
  return [...range.getClientRects()]
    .filter(({ width }) => width > 0)
    .map((line) => ({
      ...edgesOf(line),
      top: line.top + line.height * LEADING,
      bottom: line.bottom - line.height * LEADING,
    }));
}

function brokenWord(text) {
  const range = new Range();
  return [...text.data.matchAll(WORD)].find(({ 0: word, index }) => {
    range.setStart(text, index);
    range.setEnd(text, index + word.length);
    const parts = [...range.getClientRects()].filter(({ width }) => width > 0);
    return parts.some(({ top }) => top !== parts[0].top);
  })?.[0];
}

/** Follows a line outwards, through each box that can hide it and then the screen. Says what is wrong, if anything. */
function faultOf(edges, element) {
  let line = edges;
  let isFixed = false;
  for (let box = element; box && box !== document.body; box = containerOf(box)) {
    const style = getComputedStyle(box);
    isFixed = style.position === "fixed";
    if (
      style.overflow === "visible" &&
      box.matches("button, .button") &&
      exceedsAcross(line, insideOf(box))
    ) {
      return "spills out of its button";
    }
    if (style.overflow === "visible" || ["inline", "contents"].includes(style.display)) continue;
    if (box.matches("select, input")) continue;
    if (box.closest("[aria-hidden=true]")) return null;
    const inside = insideOf(box);
    const fault = faultAcross(line, inside, box, element) ?? faultDown(line, inside, box);
    if (fault) return fault;
    line = broughtInto(line, inside, style);
  }
  const page = document.documentElement;
  if (exceedsAcross(line, { left: -scrollX, right: page.clientWidth - scrollX })) {
    return "is off the side of the screen";
  }
  const isLocked = [page, document.body].some((one) => hides(getComputedStyle(one).overflowY));
  const reach =
    isFixed || isLocked
      ? { top: 0, bottom: innerHeight }
      : { top: -scrollY, bottom: page.scrollHeight - scrollY };
  return exceedsDown(line, reach) ? "is above or below the screen, out of reach" : null;
}

function faultAcross(line, inside, box, element) {
  const { overflowX, textOverflow, fontSize } = getComputedStyle(box);
  if (overflowX === "visible") return null;
  if (hides(overflowX) && textOverflow === "ellipsis" && box.scrollWidth > box.clientWidth) {
    const shown = { ...inside, right: inside.right - Number.parseFloat(fontSize) };
    if (!exceedsAcross(line, shown)) return null;
    const isExcused = element.closest(USERS_TEXT) && line.left < shown.right;
    return isExcused ? null : `is shortened by an ellipsis in ${nameOf(box)}`;
  }
  if (!exceedsAcross(line, inside)) return null;
  if (hides(overflowX)) return `is clipped at the side by ${nameOf(box)}`;
  return hasHint(box) ? null : `is hidden in ${nameOf(box)}, which scrolls sideways with no hint`;
}

function faultDown(line, inside, box) {
  const { overflowY, flexDirection, display } = getComputedStyle(box);
  if (overflowY === "visible") return null;
  // A reversed column starts scrolled to its end, and its `scrollTop` counts down from 0.
  const isReversed = display.includes("flex") && flexDirection === "column-reverse";
  const top = inside.top - box.scrollTop - (isReversed ? box.scrollHeight - box.clientHeight : 0);
  const canScroll = !hides(overflowY) && box.clientHeight >= line.bottom - line.top;
  const reach = canScroll ? { top, bottom: top + box.scrollHeight } : inside;
  return exceedsDown(line, reach) ? `is clipped above or below by ${nameOf(box)}` : null;
}

/** Where the line is once the box has been scrolled to it, or has shortened it. */
function broughtInto(line, inside, { overflowX, overflowY }) {
  const slid = (start, end, least, most) => {
    const size = Math.min(end - start, most - least);
    const from = Math.max(least, Math.min(start, most - size));
    return [from, from + size];
  };
  const moved = { ...line };
  if (overflowX !== "visible")
    [moved.left, moved.right] = slid(line.left, line.right, inside.left, inside.right);
  if (overflowY !== "visible")
    [moved.top, moved.bottom] = slid(line.top, line.bottom, inside.top, inside.bottom);
  return moved;
}

/** The next element outwards whose overflow applies. A positioned element escapes some of its ancestors. */
function containerOf(element) {
  if (element.matches(":modal, :popover-open")) return null;
  const { position } = getComputedStyle(element);
  let outer = element.parentElement;
  if (position !== "absolute" && position !== "fixed") return outer;
  for (; outer; outer = outer.parentElement) {
    const style = getComputedStyle(outer);
    const isMoved = ["transform", "translate", "rotate", "scale", "filter"].some(
      (name) => style[name] !== "none",
    );
    if (isMoved || (position === "absolute" && style.position !== "static")) break;
  }
  return outer;
}

function hasHint(scroller) {
  const described = (scroller.getAttribute("aria-describedby") ?? "").split(" ");
  const controls = scroller.id ? document.querySelectorAll(`[aria-controls~="${scroller.id}"]`) : [];
  const hints = [...described.map((id) => document.getElementById(id)), ...controls];
  return hints.some((hint) => hint?.textContent.trim() && isShown(hint));
}

function isTooNarrow(control, text) {
  const style = getComputedStyle(control);
  if (control.selectedOptions?.[0]?.matches(USERS_TEXT) && style.textOverflow === "ellipsis") return false;
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  const padding = Number.parseFloat(style.paddingLeft) + Number.parseFloat(style.paddingRight);
  const room = control.clientWidth - padding - (control.matches("select") ? ARROW_PX : 0);
  return pen.measureText(text).width > room + SLACK_PX;
}

/** The edges of a box, inside its borders. */
function insideOf(box) {
  const { left, right, top, bottom } = box.getBoundingClientRect();
  const style = getComputedStyle(box);
  const border = (side) => Number.parseFloat(style[`border${side}Width`]);
  return {
    left: left + border("Left"),
    right: right - border("Right"),
    top: top + border("Top"),
    bottom: bottom - border("Bottom"),
  };
}

const edgesOf = ({ left, right, top, bottom }) => ({ left, right, top, bottom });
const hides = (overflow) => overflow === "hidden" || overflow === "clip";
const exceedsAcross = (line, { left, right }) => line.left < left - SLACK_PX || line.right > right + SLACK_PX;
const exceedsDown = (line, { top, bottom }) => line.top < top - SLACK_PX || line.bottom > bottom + SLACK_PX;

/** A selector by which to find the element in the source, such as `.listing span`. */
function nameOf(element) {
  const named = element.closest("body [class]");
  const own = named === element ? `.${[...element.classList].join(".")}` : element.localName;
  return named && named !== element ? `.${named.classList[0]} ${own}` : own;
}
