/**
 * This browser's part in each deal: it commits to secret entropy, and reveals it once the deal is locked.
 *
 * @typedef {import("../types.js").View} View
 * @typedef {{commitment: string, entropy: string, spent?: boolean}} Secret
 */

import { randomHex } from "../api.js";
import { forBrowser } from "../storage.js";
import { keep, seenAt } from "./evidence.js";
import { sha256 } from "./hashing.js";

const MOST_SECRETS = 300;

export const ENTROPY_COMMANDS = ["commit_entropy", "reveal_entropy"];

/** @returns {Secret[]} */
const secrets = () => forBrowser.get("entropy") ?? [];

/** @param {Secret} secret */
function store(secret) {
  const others = secrets().filter(({ commitment }) => commitment !== secret.commitment);
  forBrowser.set("entropy", [...others, secret].slice(-MOST_SECRETS));
}

/** A commitment to new entropy, which is stored first so that it outlives the page. */
export function newCommitment() {
  const entropy = randomHex();
  const commitment = sha256(entropy);
  store({ commitment, entropy });
  return commitment;
}

/** Commits and reveals for a seat. */
export class Contributor {
  #committedIn = -1;
  #revealed = "";
  #send;

  /** @param {(command: import("../types.js").Command) => void} send */
  constructor(send) {
    this.#send = send;
  }

  /** @param {View} view */
  update(view) {
    const { you } = view;
    const secret = secrets().find(({ commitment }) => commitment === you?.commitment);
    if (!you?.reveal) this.#revealed = ""; // a reveal that met a pause must be sent again
    if (!you || view.status === "paused") return;
    if (you.reveal) {
      if (secret && this.#revealed !== secret.commitment) this.#reveal(view, secret);
    } else if ((!secret || secret.spent) && this.#committedIn !== view.game_number) {
      // Once a game, or two devices would replace each other's commitment without end.
      this.#committedIn = view.game_number;
      this.#send({ type: "commit_entropy", commitment: newCommitment() });
    }
  }

  /** @param {View} view @param {Secret} secret */
  #reveal({ id, game_number, seq, hash }, secret) {
    this.#revealed = secret.commitment;
    store({ ...secret, spent: true });
    keep(id, { game: game_number + 1, seq, hash, entropy: secret.entropy });
    this.#send({ type: "reveal_entropy", entropy: secret.entropy, commitment: newCommitment() });
  }
}

export const LEFT_OUT = "Your reveal was left out of this deal: it came late, or the service dropped it.";

/** What a player who was dealt in should know of the deal. @param {View} view */
export function partInDeal({ id, game_number, you }) {
  if (you?.missed_reveal) return LEFT_OUT;
  return seenAt(id).some(({ game, entropy }) => game === game_number && entropy)
    ? "Your own entropy went into this deal, after it was locked."
    : "This deal has no entropy from this browser.";
}
