/** A live table. */

/** @import { Refusal } from "../network/api.js" */
/** @import { Command, Scene, View, Visit } from "../types.js" */

import { LiveTable } from "/static/client/network/live-table.js";
import { withTurn } from "/static/client/network/moments.js";
import { Outbox } from "/static/client/network/outbox.js";
import { ENTROPY_COMMANDS } from "/static/client/proof/entropy.js";
import { me } from "../account/me.js";
import { lookOf } from "../games/looks.js";
import { get, ignoreRefusal } from "../network/api.js";
import { context, journalSchedule } from "../network/context.js";
import { disputePanel, warnOfChangedHistory } from "../proof/dispute.js";
import { LEFT_OUT, wasLeftOut } from "../proof/part-in-deal.js";
import { actionBar, isMyTurn } from "../table/action-bar.js";
import { Chat } from "../table/chat.js";
import { setClocks } from "../table/clock.js";
import { Commentary } from "../table/commentary.js";
import { controls } from "../table/controls.js";
import { felt } from "../table/felt.js";
import { focusFirstMove } from "../table/focus.js";
import { tableHeading } from "../table/heading.js";
import { botsAtTable } from "../table/house-bots.js";
import { noteDepartures, noteResults, recallDepartures } from "../table/outcome.js";
import { room } from "../table/room.js";
import { noteSeatFacts, readSeatFacts } from "../table/seat-facts.js";
import { vacancy } from "../table/seating.js";
import { warnOfStakes, withdrawWarning } from "../table/still-seated.js";
import { termsPanel } from "../table/terms.js";
import { tellOfTimeOuts } from "../table/time-outs.js";
import { waitingList, waitingRules } from "../table/waiting.js";
import { alertPlayer } from "../ui/alerts.js";
import { updateQuestions } from "../ui/dialog.js";
import { ignoreButtonsBriefly } from "../ui/gesture.js";
import { attempt, complain, tell, withdrawComplaint } from "../ui/toast.js";

const TICK_MS = 200;
const TOO_LATE = "That move came after your turn had ended, so it didn't count.";

/** @param {Visit} visit */
export async function tablePage({ path: [id], signal, draw }) {
  /** @type {View} */
  let view = await get(`/v1/tables/${id}`);
  let skew = view.now - Date.now();
  let warnedOfGame = 0;
  let answeredTurn = -1;
  let hasEndedUnseen = false;
  if (signal.aborted) return;
  withdrawWarning(view.id);

  const look = lookOf(view.game);
  const departures = new Map();
  const wouldBotSit = botsAtTable(redraw);
  const commentary = new Commentary(view, redraw);
  const chat = new Chat(view.id, () => connection.reopen());
  const outbox = new Outbox(context, view.id, { ...waitingRules(view.game), closed: answered });
  const listener = { update, refused, social, historyChanged, lost: redraw };
  const wanted = { story: true, details: false, chat: true, presence: true };
  const live = new LiveTable(context, outbox, wanted, listener, signal);
  const { connection } = live;
  const ticking = setInterval(tick, TICK_MS);
  signal.addEventListener("abort", () => clearInterval(ticking));
  signal.addEventListener("abort", () => journalSchedule.checkSoon());
  signal.addEventListener("abort", () => location.hash.startsWith(`#/table/${id}`) || warnOfStakes(view));
  addEventListener("rested", () => isMyTurn(view) && focusFirstMove(), { signal });
  document.addEventListener("visibilitychange", noteLook, { signal });
  if (view.tournament) addEventListener("feed", redraw, { signal });
  redraw();
  attempt(() => recallDepartures(departures, view).then(redraw))();

  /** @param {import("/static/client/network/connection.js").Update} news */
  function update({ view: latest, records, story = [], renamed }) {
    const hasNewName = renamed || latest.seats.some((seat) => isRenamed(seat, view)); // as after a reconnection
    if (JSON.stringify(latest.you?.legal) !== JSON.stringify(view.you?.legal) && isMyTurn(latest))
      ignoreButtonsBriefly();
    if (isMyTurn(latest) && !isMyTurn(view)) {
      if (!isBarInView()) tell("It is your move.");
      alertPlayer(`It is your move at ${view.name}.`, `#/table/${view.id}`);
    }
    noteSeatFacts(view.you ? view : latest, records);
    readSeatFacts(latest).then((isNews) => isNews && redraw(), ignoreRefusal);
    tellOfTimeOuts(records, view);
    hasEndedUnseen ||=
      document.hidden && view.you !== null && records.some(({ type }) => type === "game_ended");
    view = latest;
    skew = view.now - Date.now();
    commentary.add(story, view.seq - records.length, view.seq);
    if (hasNewName) commentary.retell();
    noteResults(view, records);
    noteDepartures(departures, records);
    if (view.you?.missed_reveal && warnedOfGame !== view.game_number) {
      warnedOfGame = view.game_number;
      if (wasLeftOut(view)) tell(LEFT_OUT);
    }
    redraw();
  }

  function noteLook() {
    hasEndedUnseen &&= document.hidden;
    redraw();
  }

  /** @param {string} why */
  function historyChanged(why) {
    warnOfChangedHistory(view.id, why);
    redraw();
  }

  /** @param {unknown} frame */
  function social(frame) {
    chat.onFrame(frame, view);
    redraw();
  }

  /** @param {Refusal} refusal */
  function refused({ code, message }) {
    if (code === "banned") return location.reload(); // every page then says so, and nothing else
    tell(message);
    redraw();
  }

  /** @param {Command} command @param {Refusal} [refusal] */
  function answered(command, refusal) {
    if (!refusal)
      answeredTurn = command.turn ?? answeredTurn; // the update that ends the turn may come later
    else if (!ENTROPY_COMMANDS.includes(command.type))
      complain(refusal.code === "stale_turn" ? TOO_LATE : refusal.message);
    redraw();
  }

  /** @type {Scene["send"]} */
  function send(command, when) {
    withdrawComplaint();
    const id = live.send(withTurn(command, view, look.unlistedMoves), when);
    redraw();
    document.querySelector(`.waiting [data-key="${id}"]`)?.scrollIntoView({ block: "nearest" });
    return outbox.outcome(id);
  }

  /** @param {string} id */
  function cancel(id) {
    outbox.cancel(id);
    if (!connection.online)
      tell("It won't be sent again. If it had got through already, it will still count.");
    redraw();
  }

  function tick() {
    const { lostAt } = connection;
    setClocks((lostAt ?? Date.now()) + skew, lostAt === null ? "running" : "stopped");
  }

  function redraw() {
    if (signal.aborted) return;
    const { you } = view;
    const queued = outbox.commands;
    const hasMoved = you?.turn === answeredTurn || queued.some(({ turn }) => turn === you?.turn);
    /** @type {Scene} */
    const scene = {
      view,
      me: me?.id,
      hands: new Map(you ? [[you.seat, you.hand]] : []),
      legal: you && !hasMoved ? you.legal : [],
      send,
      queued,
      departures,
      connected: chat.connected,
    };
    const offer = vacancy(scene, () => connection.reopen(), wouldBotSit);
    const waiting = waitingList(view.game, outbox.waiting, connection.online, cancel);
    const panels = [
      disputePanel(view.id),
      look.panel?.(scene),
      view.state && look.aside?.(scene),
      commentary.panel(),
      chat.panel(view),
      controls(scene),
      termsPanel(view),
    ];
    draw(
      `${isMyTurn(view) ? "Your move · " : hasEndedUnseen ? "Game over · " : ""}${view.name}`,
      room(tableHeading(scene), felt(scene, offer), actionBar(scene, connection, waiting, offer), panels),
    );
    updateQuestions(view, connection.lostAt === null);
    tick();
    if (isMyTurn(view)) focusFirstMove();
  }
}

/** @param {{player: string, name: string}} seat @param {View} before */
const isRenamed = ({ player, name }, before) =>
  before.seats.some((seat) => seat.player === player && seat.name !== name);

const isBarInView = () => (document.querySelector(".action-bar")?.getBoundingClientRect().top ?? 0) >= 0;
