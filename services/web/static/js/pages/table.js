/**
 * A live table.
 *
 * @typedef {import("../types.js").View} View
 * @typedef {import("../types.js").Scene} Scene
 * @typedef {import("../types.js").Command} Command
 */

import { me, refresh } from "../account.js";
import { get, randomHex } from "../api.js";
import { Connection } from "../connection.js";
import { button, h } from "../dom.js";
import { listed, nameAt } from "../format.js";
import { lookOf } from "../games/looks.js";
import { attempt, dialog, tell } from "../notice.js";
import { keepReceipts } from "../receipts.js";
import { countdown, setClocks } from "../table/clock.js";
import { Commentary } from "../table/commentary.js";
import { controls, invite, vacancy } from "../table/controls.js";
import { felt, verdict } from "../table/felt.js";
import { heading } from "../table/heading.js";

const TICK_MS = 200;
const TOUCHES_A_WALLET = ["player_seated", "stack_topped_up", "transfer_confirmed"];

/** @param {import("../main.js").Visit} visit */
export async function tablePage({ path: [id], signal, draw }) {
  /** @type {View} */
  let view = await get(`/v1/tables/${id}`);
  let skew = view.now - Date.now();
  let entropyOfferedIn = -1;
  let answeredTurn = -1;
  if (signal.aborted) return;

  const commentary = new Commentary(view, redraw);
  const connection = new Connection(view.id, { update, refused, changed: redraw }, signal);
  const ticking = setInterval(() => setClocks(Date.now() + skew), TICK_MS);
  signal.addEventListener("abort", () => clearInterval(ticking));
  redraw();

  /** @param {View} latest @param {import("../types.js").LogRecord[]} records */
  function update(latest, records) {
    view = latest;
    skew = view.now - Date.now();
    keepReceipts(view, records);
    commentary.reach(view.seq);
    if (records.some(({ type }) => TOUCHES_A_WALLET.includes(type))) attempt(refresh)();
    // The next game's seed is committed to by now, so the service can't have chosen it to suit this.
    if (view.you && !view.you.entropy_fresh && entropyOfferedIn !== view.game_number) {
      entropyOfferedIn = view.game_number;
      connection.send({ type: "set_entropy", entropy: randomHex() });
    }
    redraw();
  }

  /** @param {string} code @param {string} detail @param {Command} [command] */
  function refused(code, detail, command) {
    if (command?.turn === answeredTurn) answeredTurn = -1;
    if (code === "history_diverged") {
      dialog("This table's history has changed", h("p", {}, `${detail} The service may have lost data, or rewritten it.`));
    } else if (command?.type !== "set_entropy") {
      tell(detail);
    }
    redraw();
  }

  function redraw() {
    const { you } = view;
    const answered = you?.turn === answeredTurn || connection.unanswered.some(({ turn }) => turn === you?.turn);
    /** @type {Scene} */
    const scene = {
      view,
      hands: new Map(you ? [[you.seat, you.hand]] : []),
      legal: you && !answered ? you.legal : [],
      send(command) {
        const isMove = you?.legal.some(({ type }) => type === command.type) || command.type === "declare";
        if (you && isMove) answeredTurn = you.turn;
        connection.send(isMove ? { ...command, turn: you?.turn } : command);
      },
    };
    const myTurn = you !== null && view.to_act.includes(you.seat);
    const look = lookOf(view.game);
    const finished = view.last_result?.number;
    draw(myTurn ? `Your move · ${view.name}` : view.name, [
      heading(
        view,
        view.game_number ? `Game ${view.game_number}` : "Before the first game",
        finished ? h("a.button.quiet", { href: `#/replay/${view.id}/${finished}`, target: "_blank" }, "Replay") : null,
        button("Invite", () => invite(view), { class: "quiet" }),
      ),
      h(
        ".room",
        {},
        h(".play", {}, felt(scene, vacancy(scene, () => connection.reopen())), actionBar(scene, myTurn, connection.online)),
        h(".sidebar", {}, view.state && look.aside?.(scene), commentary.panel(), controls(scene)),
      ),
    ]);
    setClocks(Date.now() + skew);
    if (myTurn) offerFocus();
  }
}

/** @param {Scene} scene @param {boolean} myTurn @param {boolean} online */
function actionBar(scene, myTurn, online) {
  const { view, send } = scene;
  const look = lookOf(view.game);
  const mayStart = view.host === me?.id && !view.game_number && view.status === "waiting" && view.seats.length > 1;
  const status = myTurn && scene.legal.length ? look.prompt(scene) : situation(view);
  return h(
    ".action-bar",
    { class: myTurn && "my-turn" },
    h("p", {}, h("span", { role: "status" }, online ? status : "Connecting…"), view.next_deal_at && [" Next deal in ", countdown(view.next_deal_at)]),
    h(
      ".actions",
      {},
      view.you && view.status === "playing" && look.actions(scene),
      mayStart && button("Deal now", () => send({ type: "start" }), { class: "primary" }),
      (view.status === "closed" || !view.you) && h("a.button", { href: "#/" }, "Lobby"),
    ),
  );
}

/** @param {View} view */
function situation(view) {
  if (view.status === "closed") return "This table is closed.";
  if (view.status === "paused") return "An operator has paused this table.";
  if (view.to_act.length) return `Waiting for ${listed(view.to_act.map((seat) => nameAt(view, seat)))}.`;
  if (view.status === "playing") return "The hand is over.";
  const result = view.last_result ? `${verdict(view, view.last_result)}. ` : "";
  return view.next_deal_at || view.status === "settling" ? result : `${result}Waiting for players who can pay.`;
}

/** Puts the keyboard on the first move, unless it is busy elsewhere. */
function offerFocus() {
  const focused = document.activeElement;
  if (focused && focused !== document.body && focused.id !== "page" && !focused.matches(":disabled")) return;
  const first = document.querySelector(".pick, .actions button:enabled");
  if (first instanceof HTMLElement) first.focus({ preventScroll: true });
}
