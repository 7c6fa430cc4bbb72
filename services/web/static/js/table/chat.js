/**
 * A table's chat, and who is there to read it.
 *
 * @typedef {{id: string, at: number, player: string, name: string, text: string, spectator: boolean}} Message
 */

/** @import { View } from "../types.js" */

import { ensureSignedIn, guestName, me } from "../account/me.js";
import { openPlayerMenu } from "../account/player-menu.js";
import { call, get, post } from "../network/api.js";
import { h } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { actionButton, bdi, note } from "../ui/layout.js";
import { attempt, tell } from "../ui/toast.js";

const LONGEST_TEXT = 500;
const PREVIEW_LENGTH = 80;

export class Chat {
  /** The ids of the seated players who are here, once that is known. @type {string[] | undefined} */
  connected;
  #watching = 0;
  /** @type {Message[]} */
  #messages = [];
  #path;
  #signedUp;

  /** @param {string} table @param {() => void} signedUp Called if a visitor takes a name in order to speak. */
  constructor(table, signedUp) {
    this.#path = `/v1/tables/${table}`;
    this.#signedUp = signedUp;
  }

  /** @param {any} frame @param {View} view */
  onFrame(frame, view) {
    if (frame.type === "presence") {
      [this.connected, this.#watching] = [frame.connected, frame.watching];
      return;
    }
    const kept = frame.reset ? [] : this.#messages.filter(({ id }) => !frame.deleted.includes(id));
    this.#messages = [...kept, ...frame.items].sort((one, other) => one.at - other.at);
    const last = frame.items.at(-1);
    const isNews =
      last && !frame.reset && !last.spectator && last.player !== me?.id && last.at > view.now - 5000;
    if (isNews && !isChatInView()) tell(`${last.name}: ${[...last.text].slice(0, PREVIEW_LENGTH).join("")}`);
  }

  /** @param {View} view */
  panel(view) {
    const input = h("input", {
      name: "text",
      "aria-label": "Your message",
      maxlength: LONGEST_TEXT,
      autocomplete: "off",
      required: true,
    });
    const isWithheld = !view.you && view.status === "playing";
    /** @param {SubmitEvent} event */
    const onsubmit = (event) => {
      event.preventDefault();
      this.#say(/** @type {HTMLFormElement} */ (event.currentTarget).text);
    };
    return h(
      "section.panel",
      { "data-key": "chat" },
      h("h2", {}, "Chat ", this.#watching > 0 && h("small", {}, `${this.#watching} watching`)),
      h(
        ".chat",
        { role: "log", "aria-label": "Chat", tabindex: 0 },
        h(
          "ol",
          {},
          this.#messages.map((message) => this.#line(message, view)),
        ),
      ),
      h(
        "form.say",
        { onsubmit },
        input,
        h("button.button", { type: "submit", "data-repeats": true }, "Send"),
      ),
      isWithheld && note("The players will read spectators only after this game."),
    );
  }

  #say = attempt(async (/** @type {HTMLInputElement} */ input) => {
    const text = input.value;
    if (!me) await ensureSignedIn(guestName).then(this.#signedUp);
    await post(`${this.#path}/chat`, { text });
    if (input.value.startsWith(text)) input.value = input.value.slice(text.length);
  });

  /** @param {Message} message @param {View} view */
  #line(message, view) {
    const open = attempt(() => this.#offerActions(message, view));
    return h(
      "li",
      { "data-key": message.id },
      h(
        "button.speaker",
        { type: "button", onclick: open, class: message.spectator && "spectator" },
        bdi(message.name),
      ),
      bdi(message.text),
    );
  }

  /** @param {Message} message @param {View} view */
  async #offerActions({ id, at, player, name, text, spectator }, view) {
    const [isOwn, isHost] = [player === me?.id, view.host === me?.id];
    const isOther = me && !isOwn && player !== "operator";
    const isSilenced = isHost && (await get(`${this.#path}/chat`)).silenced.includes(player);
    const silence = `${this.#path}/silenced/${player}`;
    /** @param {() => void} close */
    const actions = (close) => {
      /** @param {string} label @param {string} method @param {string} path @param {string} done */
      const action = (label, method, path, done) =>
        actionButton(label, async () => {
          await call(method, path);
          close();
          tell(done);
        });
      return [
        (isOwn || (isHost && isOther)) &&
          action("Delete", "DELETE", `${this.#path}/chat/${id}`, "The message is deleted."),
        isHost &&
          isOther &&
          (isSilenced
            ? action("Let them speak", "DELETE", silence, `${name} may speak again.`)
            : action("Silence", "PUT", silence, `${name} can't speak at this table now.`)),
      ];
    };
    const about = [
      note(bdi(name), `${spectator ? ", watching" : ""} · ${moment(at)}`),
      h("p", {}, bdi(text)),
    ];
    openPlayerMenu({ id: player, name }, { about, actions, evidence: { table: view.id, message: id } });
  }
}

const isChatInView = () =>
  (document.querySelector(".chat")?.getBoundingClientRect().bottom ?? 0) < innerHeight;
