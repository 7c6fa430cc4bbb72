/**
 * Dialogs: to show something, or to ask for it.
 *
 * @typedef {{title: string, about?: Child, fields?: Child, verb?: string}} Question `verb` labels its button.
 * @typedef {(values: Record<string, string>, box: HTMLDialogElement) => unknown} Accept Acts on the answer. The
 *   dialog stays open if this is refused or returns false.
 * @typedef {{id: string, seq: number}} Subject A table or a tournament, as it stood after record `seq`.
 */

/** @import { View } from "../types.js" */
/** @import { Child } from "./dom.js" */

import { poll } from "../browser/timers.js";
import { ignoreRefusal } from "../network/api.js";
import { button, form, h, patch, submit } from "./dom.js";
import { ignoreButtonsBriefly } from "./gesture.js";
import { inputField } from "./layout.js";
import { attempt, complain, tell } from "./toast.js";

const READING_MS = 1000; // for which a dialog's buttons are ignored once its words have changed
const REREAD_MS = 1000;
const TABLE_CHANGED = "Things changed at the table before you answered, so nothing was done.";
const WORDS_CHANGED = "This changed as you pressed, so nothing was done. Please read it again.";
const OUT_OF_TOUCH = "The card room can't be reached just now, so this may be out of date.";

/** A function for each open question, which takes the latest state. @type {Set<(state: any, isCurrent: boolean) => void>} */
const followers = new Set();

/**
 * Opens a modal dialog. Its title and any error stay in view as it scrolls.
 * @param {string} title @param {...Child} content
 */
export function dialog(title, ...content) {
  const box = document.createElement("dialog");
  const close = button("Close", () => box.close(), { class: "quiet" });
  box.setAttribute("aria-label", title);
  box.append(
    h(".dialog-head", {}, h("h2", {}, title), close, h("p.complaint", { role: "alert" })),
    h("div", {}, content),
  );
  box.addEventListener("close", () => box.remove());
  document.body.append(box);
  box.showModal();
  box.querySelector("input")?.focus();
  return box;
}

/**
 * Asks for values or a confirmation, in words that don't change. The dialog closes unanswered if `holdsWhile`
 * is false for a new view of the table on screen.
 * @param {Question & {holdsWhile?: (view: View) => boolean}} question @param {Accept} accept
 */
export function ask(question, accept) {
  const { box, reword } = openQuestion(question, accept);
  const { holdsWhile } = question;
  if (holdsWhile) follow(box, (view) => reword(holdsWhile(view) ? question : TABLE_CHANGED));
}

/**
 * Asks a question about a table or a tournament, in words that follow its state. Returns the dialog, if it opens.
 * @template {Subject} S
 * @param {S} subject
 * @param {(now: S) => Question | string} word Gives the question for a state. If the question no longer makes
 *   sense, it gives a sentence that says why, and the dialog closes.
 * @param {Accept} accept
 * @param {() => Promise<S>} [reread] For a subject that no socket follows. It is called every second, and again
 *   at the press. Without it, the page must call `updateQuestions`.
 */
export function askAbout(subject, word, accept, reread) {
  const first = word(subject);
  if (typeof first === "string") return tell(first);
  let latest = subject;

  /** @param {S} state */
  function keepIfNewer(state) {
    if (state.seq >= latest.seq) latest = state;
  }

  /** @type {Accept} */
  async function acceptIfUnchanged(values, box) {
    const shown = meaningOf(word(latest));
    if (reread) keepIfNewer(await reread());
    if (meaningOf(word(latest)) === shown) return accept(values, box);
    reword(word(latest));
    complain(WORDS_CHANGED);
    return false;
  }

  const { box, reword, closed } = openQuestion(first, acceptIfUnchanged);
  const redraw = (isCurrent = true) => reword(word(latest), isCurrent);
  addEventListener("account", () => redraw(), { signal: closed }); // the words may give the wallet's balance
  if (reread) {
    const refresh = () => reread().then(keepIfNewer);
    const failed = (/** @type {unknown} */ error) => {
      ignoreRefusal(error);
      redraw(false);
    };
    poll(REREAD_MS, closed, () => refresh().then(() => redraw(), failed));
  } else {
    follow(box, (state, isCurrent) => {
      if (state.id !== subject.id) return;
      latest = state;
      redraw(isCurrent);
    });
  }
  return box;
}

/**
 * Rewords the open questions for a new state of the table on screen.
 * @param {View} view @param {boolean} isCurrent False while the table can't be reached.
 */
export function updateQuestions(view, isCurrent) {
  for (const follower of followers) follower(view, isCurrent);
}

/** @param {HTMLDialogElement} box @param {(state: any, isCurrent: boolean) => void} follower */
function follow(box, follower) {
  followers.add(follower);
  box.addEventListener("close", () => followers.delete(follower));
}

/**
 * Opens a question's dialog. `reword` shows another question in it, or closes it with a sentence.
 * @param {Question} first @param {Accept} accept
 */
function openQuestion(first, accept) {
  let [shown, meaning] = [first, meaningOf(first)];
  let isAnswering = false;
  /** The rewording that waits for an answer to be dealt with. @type {(() => void) | null} */
  let postponed = null;

  const answer = attempt(async (/** @type {Record<string, string>} */ values) => {
    isAnswering = true; // the answer itself may change the state
    try {
      if ((await accept(values, box)) !== false) box.close();
    } finally {
      isAnswering = false;
      postponed?.();
    }
  });

  /** @param {Question} question */
  const content = ({ title, about, fields, verb = title }) => [
    about && h("p.about", { "aria-live": "polite" }, about),
    form("stacked", answer, fields, h(".dialog-foot", {}, submit(verb))),
  ];

  /** @param {Question | string} question */
  function reword(question, isCurrent = true) {
    postponed = isAnswering ? () => reword(question, isCurrent) : null;
    if (isAnswering || !box.open) return;
    if (typeof question === "string") {
      box.close();
      ignoreButtonsBriefly();
      return tell(question);
    }
    patch(caveat, !isCurrent && h("p.muted", {}, OUT_OF_TOUCH));
    if (question === shown) return;
    const before = meaning;
    [shown, meaning] = [question, meaningOf(question)];
    patch(body, content(question));
    if (meaning === before) return;
    body.classList.add("reworded");
    ignoreButtonsBriefly(READING_MS);
  }

  const [caveat, body] = [h("div", { role: "status" }), h("div", {}, content(first))];
  const box = dialog(first.title, caveat, body);
  const closing = new AbortController();
  box.addEventListener("close", () => closing.abort());
  return { box, reword, closed: closing.signal };
}

/** What a player agrees to by pressing, as text. @param {Question | string} question */
const meaningOf = (question) =>
  typeof question === "string" ? question : `${textOf(question.about)} ${question.verb}`;

/** @param {Child} child @returns {string} */
function textOf(child) {
  if (Array.isArray(child)) return child.map(textOf).join("");
  return child instanceof Node ? (child.textContent ?? "") : String(child || "");
}

/**
 * Shows a link to share. It is shown as text too, since a page on plain HTTP can't write to the clipboard.
 * @param {string} title @param {string} about @param {string} fragment
 */
export function shareLink(title, about, fragment) {
  const link = `${location.origin}/${fragment}`;
  const copy = async () => {
    await navigator.clipboard.writeText(link);
    box.close();
    tell("Copied.");
  };
  const box = dialog(
    title,
    h("p", {}, about),
    inputField("Link", { readonly: true, value: link }),
    isSecureContext && button("Copy", copy, { class: "primary" }),
  );
  box.querySelector("input")?.select();
}
