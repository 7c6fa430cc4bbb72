// One seat's socket, for each kind of client. It reads as little as it can, since it shares the server's cores.
// tests/browser/test_traffic.py holds `browser` to what the real one sends.
import { createHash, randomBytes } from "node:crypto";
import { patched } from "../../../clients/js/src/network/json-patch.js";

const WANTED = {
  plain: {},
  story: { story: true, patches: true },
  lean: { patches: true, records: false },
  browser: { story: true, details: false, patches: true, receipts: true, chat: true, presence: true, renames: true },
};
const UPDATE = '{"type":"update"', PATCH = '"patch":', END = ',"more":false}';
const NEEDED = /^\/(status|to_act|you)\b/;
const randomHex = () => randomBytes(16).toString("hex");

export class Seat {
  #kind; #send; #view; #unread; #entropy; #revealed = false;

  constructor(kind, send) {
    this.#kind = kind;
    this.#send = (frame) => send(JSON.stringify(frame));
  }

  // What `sit` takes, besides the seat and the buy-in.
  sitting() {
    return this.#kind === "browser" ? { commitment: this.#commit() } : {};
  }

  hello(token) {
    this.#send({ type: "hello", token, ...WANTED[this.#kind] });
  }

  // What it says to its player's feed. A browser names the table that it is showing.
  static feedHello(token, shows) {
    return JSON.stringify({ type: "hello", token, shows });
  }

  // Whether this is an update of a game in play.
  hear(text) {
    if (!text.startsWith(UPDATE)) return false;
    if (this.#kind === "plain") {
      this.#unread = text;
      return text.includes('"status":"playing"');
    }
    const at = text.lastIndexOf(PATCH);
    if (at < 0) this.#view = needed(JSON.parse(text).view);
    else this.#view = patched(this.#view, JSON.parse(text.slice(at + PATCH.length, -END.length)).filter(({ path }) => NEEDED.test(path)));
    const { reveal } = this.#view.you;
    if (reveal && !this.#revealed) this.#command({ type: "reveal_entropy", entropy: this.#entropy, commitment: this.#commit() });
    this.#revealed = reveal;
    return this.#view.status === "playing";
  }

  get view() {
    if (this.#unread) [this.#view, this.#unread] = [JSON.parse(this.#unread).view, null];
    return this.#view;
  }

  move(move) {
    this.#command({ ...move, turn: this.view.you.turn });
  }

  #command(command) {
    this.#send(this.#kind === "browser" ? { ...command, id: randomHex() } : command);
  }

  #commit() {
    this.#entropy = randomHex();
    return createHash("sha256").update(this.#entropy).digest("hex");
  }
}

const needed = ({ status, to_act, you }) => ({ status, to_act, you });
