/** A sound and a notification when something waits for the player. Each has a switch, and is off at first. */

import { forBrowser } from "../browser/storage.js";
import { field, h } from "./dom.js";
import { tell } from "./toast.js";

const NOTES_HZ = [660, 880];
const NOTE_S = 0.14;

/** @type {AudioContext | undefined} */
let speaker;

/** @param {string} text @param {string} address Where the notification leads. */
export function alertPlayer(text, address) {
  if (forBrowser.get("sound")) chime();
  if (forBrowser.get("notifications") && canNotify() && !document.hasFocus()) notify(text, address);
}

export function alertSwitches() {
  const hint = canNotify()
    ? "While Croupier is open in a tab that you aren't looking at."
    : "This browser has none for this address.";
  return [
    field("Sound", toggle("sound", chime), "On your turn, and when you are challenged."),
    field("Notifications", toggle("notifications", askPermission, !canNotify()), hint),
  ];
}

/** @param {string} name @param {() => unknown} tryOut Returns false if the browser won't allow it. */
function toggle(name, tryOut, disabled = false) {
  /** @param {Event} event */
  const onchange = async (event) => {
    const box = /** @type {HTMLInputElement} */ (event.currentTarget);
    box.checked &&= (await tryOut()) !== false;
    forBrowser.set(name, box.checked || null);
  };
  return h("input", { type: "checkbox", role: "switch", checked: forBrowser.get(name), disabled, onchange });
}

const canNotify = () => isSecureContext && "Notification" in window;

async function askPermission() {
  const isGranted = (await Notification.requestPermission()) === "granted";
  if (!isGranted) tell("Your browser blocks notifications from this site.");
  return isGranted;
}

/** @param {string} body @param {string} address */
function notify(body, address) {
  try {
    new Notification("Croupier", { body, tag: address }).onclick = () => {
      focus();
      location.assign(address);
    };
  } catch {
    // Phones allow notifications only from a service worker.
  }
}

function chime() {
  if (navigator.userActivation?.hasBeenActive === false) return; // a browser would refuse
  speaker ??= new AudioContext();
  speaker.resume();
  for (const [place, frequency] of NOTES_HZ.entries()) {
    const at = speaker.currentTime + place * NOTE_S;
    const [note, volume] = [new OscillatorNode(speaker, { frequency }), new GainNode(speaker, { gain: 0 })];
    volume.gain.setValueAtTime(0.2, at).exponentialRampToValueAtTime(0.001, at + 2 * NOTE_S);
    note.connect(volume).connect(speaker.destination);
    note.start(at);
    note.stop(at + 2 * NOTE_S);
  }
}
