/**
 * A live table.
 *
 * @typedef {import("../types.js").View} View
 * @typedef {import("../types.js").Scene} Scene
 * @typedef {import("../types.js").Command} Command
 */

import { me, refresh } from "../account.js";
import { get } from "../api.js";
import { Connection } from "../connection.js";
import { button, h } from "../dom.js";
import { lookOf } from "../games/looks.js";
import { attempt, dialog, tell } from "../notice.js";
import { Contributor, ENTROPY_COMMANDS, LEFT_OUT } from "../proof/entropy.js";
import { downloadEvidence, isDisputed } from "../proof/evidence.js";
import { Witness } from "../proof/witness.js";
import { actionBar } from "../table/action-bar.js";
import { setClocks } from "../table/clock.js";
import { Commentary } from "../table/commentary.js";
import { controls, invite, vacancy } from "../table/controls.js";
import { felt } from "../table/felt.js";
import { offerFocus } from "../table/focus.js";
import { heading, room } from "../table/room.js";

const REWRITTEN = "This table's history has changed";
const TICK_MS = 200;
const TOUCHES_A_WALLET = ["player_seated", "stack_topped_up", "transfer_confirmed"];

/** @param {import("../types.js").Visit} visit */
export async function tablePage({ path: [id], signal, draw }) {
  /** @type {View} */
  let view = await get(`/v1/tables/${id}`);
  let skew = view.now - Date.now();
  let warnedOfGame = 0;
  let answeredTurn = -1;
  /** @type {Parameters<Scene["send"]>[]} */
  const deferred = [];
  if (signal.aborted) return;

  const look = lookOf(view.game);
  const commentary = new Commentary(view, redraw);
  const witness = new Witness(view.id, (why) => signal.aborted || warnOfRewrite(view.id, why));
  const contributor = new Contributor((command) => connection.send(command));
  const connection = new Connection(view.id, { update, refused, changed: redraw }, signal);
  const ticking = setInterval(() => setClocks(Date.now() + skew), TICK_MS);
  signal.addEventListener("abort", () => clearInterval(ticking));
  redraw();

  /** @param {import("../connection.js").Update} news */
  function update({ view: latest, records, story, receipts = [], more }) {
    view = latest;
    skew = view.now - Date.now();
    witness.update(view, records, receipts);
    commentary.add(story, view.seq - records.length, view.seq);
    if (records.some(({ type }) => TOUCHES_A_WALLET.includes(type))) attempt(refresh)();
    if (!more) contributor.update(view, records);
    if (view.you?.missed_reveal && warnedOfGame !== view.game_number) {
      warnedOfGame = view.game_number;
      tell(LEFT_OUT);
    }
    for (const [command, when] of deferred.splice(0)) send(command, when, true);
    redraw();
  }

  /** @param {string} code @param {string} detail @param {Command} [command] */
  function refused(code, detail, command) {
    if (code === "banned") return location.reload(); // every page then says so, and nothing else
    if (command?.turn === answeredTurn) answeredTurn = -1;
    if (code === "history_diverged") witness.diverged(detail);
    else if (!ENTROPY_COMMANDS.includes(command?.type ?? "")) tell(detail);
    redraw();
  }

  /** @param {Command} command @param {(view: View) => boolean} [when] */
  function send(command, when, told = false) {
    if (when && !when(view)) {
      deferred.push([command, when]);
      if (!told) tell("That will be sent as soon as the rules allow, if you keep this page open.");
      return;
    }
    const { you } = view;
    const isMove =
      you?.legal.some(({ type }) => type === command.type) || look.unlistedMoves?.includes(command.type);
    if (you && isMove) answeredTurn = you.turn;
    connection.send(isMove ? { ...command, turn: you?.turn } : command);
  }

  function redraw() {
    const { you } = view;
    const answered =
      you?.turn === answeredTurn || connection.unanswered.some(({ turn }) => turn === you?.turn);
    /** @type {Scene} */
    const scene = {
      view,
      me: me?.id,
      hands: new Map(you ? [[you.seat, you.hand]] : []),
      legal: you && !answered ? you.legal : [],
      send,
    };
    const myTurn = you !== null && view.to_act.includes(you.seat);
    const offer = vacancy(scene, () => connection.reopen());
    const play = [felt(scene, offer), actionBar(scene, myTurn, connection.online)];
    const panels = [
      isDisputed(view.id) &&
        h("section.panel", { "data-key": "disputed" }, h("h2.failed", {}, REWRITTEN), evidenceOf(view.id)),
      look.panel?.(scene),
      view.state && look.aside?.(scene),
      commentary.panel(),
      controls(scene),
    ];
    draw(myTurn ? `Your move · ${view.name}` : view.name, [tableHeading(view), room(play, panels)]);
    setClocks(Date.now() + skew);
    if (myTurn) offerFocus();
  }
}

/** @param {string} table @param {string} why */
function warnOfRewrite(table, why) {
  if (document.querySelector("dialog .rewrite")) return;
  dialog(
    REWRITTEN,
    h("p.rewrite", {}, `${why} The service may have lost data, or rewritten it.`),
    evidenceOf(table),
  );
}

/** @param {string} table */
const evidenceOf = (table) => [
  h("p", {}, "This browser keeps what it saw, for ", h("code", {}, "croupier verify"), " to check."),
  button(
    "Download the evidence",
    attempt(() => downloadEvidence(table)),
    { class: "primary" },
  ),
];

/** @param {View} view */
function tableHeading(view) {
  const replay = view.last_result && `#/replay/${view.id}/${view.last_result.number}`;
  return heading(
    view,
    view.game_number ? `Game ${view.game_number}` : "Before the first game",
    replay && h("a.button.quiet", { href: replay, target: "_blank" }, "Replay"),
    view.status !== "closed" && button("Invite", () => invite(view), { class: "quiet" }),
  );
}
