/**
 * One game, step by step, from any seat. The address always names the moment shown.
 *
 * @typedef {import("../types.js").LogRecord} LogRecord
 * @typedef {import("../types.js").View} View
 */

import { me } from "../account.js";
import { fetchText, get, Refusal } from "../api.js";
import { button, field, h, select, valueOf } from "../dom.js";
import { moment, timeOfDay } from "../format.js";
import { lookOf } from "../games/looks.js";
import { shareLink, tell } from "../notice.js";
import { receiptsFor } from "../receipts.js";
import { chart, STACKS } from "../replay/chart.js";
import { checkChain, checkReceipt, findingsPanel, judgement } from "../replay/checks.js";
import { setClocks } from "../table/clock.js";
import { commentaryPanel, RECENT_RECORDS } from "../table/commentary.js";
import { felt } from "../table/felt.js";
import { heading } from "../table/heading.js";

const ALL = "all";
const NO_STEP = ["set_entropy", "confirm_transfer"];

/** @param {import("../main.js").Visit} visit */
export async function replayPage({ path: [table, game], query, signal, draw }) {
  const base = `/v1/tables/${table}`;
  const [text, verdict] = await Promise.all([fetchText(`${base}/export`, { game }), get(`${base}/verification`, { game })]);
  const [header, ...log] = text.trim().split("\n").map((line) => JSON.parse(line));
  /** @type {LogRecord[]} */
  const records = log.slice(log.findLastIndex(({ type }) => type === "game_started"));
  const { players, table: standing } = records[0].data;
  /** @type {Map<number, string>} */
  const names = new Map(standing.seats.filter((/** @type {any} */ s) => players.includes(s.seat)).map((/** @type {any} */ s) => [s.seat, s.name]));
  const mine = standing.seats.find((/** @type {any} */ s) => s.player === me?.id && names.has(s.seat))?.seat;
  const over = records.some(({ type }) => type === "game_ended");
  const steps = stepsOf(records);
  const look = lookOf(standing.settings.game);
  const charts = [look.tally, STACKS].map((tally) => tally && chart(tally, records, steps, names));
  const findings = [...judgement(verdict), checkChain(header.previous, log), checkReceipt(receiptsFor(header.table)[header.game], log)];
  const download = URL.createObjectURL(new Blob([text], { type: "application/x-ndjson" }));
  signal.addEventListener("abort", () => URL.revokeObjectURL(download));

  /** @type {[string, string][]} */
  const eyes = [["", "A spectator"]];
  for (const [seat, name] of names) if (over || seat === mine) eyes.push([`${seat}`, name]);
  if (over) eyes.push([ALL, "All cards up"]);
  let eye = eyes.find(([value]) => value === query.get("seat"))?.[0] ?? (over ? ALL : `${mine ?? ""}`);
  let step = Math.max(0, steps.findLastIndex((seq) => seq <= Number(query.get("at"))));
  let loading = false;

  /** Scrubbing outruns the network, so only the latest wish is fetched. */
  async function show() {
    if (loading) return;
    loading = true;
    const [wantedStep, wantedEye] = [step, eye];
    try {
      await drawMoment(wantedStep, wantedEye);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      tell(error.message);
    } finally {
      loading = false;
    }
    if (!signal.aborted && (step !== wantedStep || eye !== wantedEye)) await show();
  }

  /** @param {number} shown @param {string} through */
  async function drawMoment(shown, through) {
    const at = steps[shown];
    const gone = records.filter(({ type, seq }) => type === "player_left" && seq <= at).map(({ data }) => data.seat);
    const seats = (through === ALL ? [...names.keys()] : through ? [Number(through)] : []).filter((seat) => !gone.includes(seat));
    const after = Math.max(records[0].seq - 1, at - RECENT_RECORDS);
    const listener = through === ALL ? { all: true } : { seat: seats[0] };
    /** @type {[any, ...View[]]} */
    const [story, ...views] = await Promise.all([
      get(`${base}/story`, { after, limit: at - after, ...listener }, through ? undefined : null),
      ...(seats.length ? seats.map((seat) => get(base, { at, seat })) : [get(base, { at }, null)]),
    ]);
    const view = views.find(({ you }) => you?.seat === mine) ?? views[0];
    const hands = new Map(views.flatMap(({ you }) => (you ? [[you.seat, you.hand]] : [])));
    const opened = through === ALL ? records.filter(({ seq }) => seq <= at) : undefined;
    const scene = { view, hands, legal: [], send() {}, opened };
    const address = `#/replay/${table}/${game}?at=${at}&seat=${through}`;
    const share = () => shareLink("Link to this moment", "It opens the replay at this very step.", address);
    const save = h("a.button", { href: download, download: `croupier-${table}-game-${game}.jsonl` }, "Download the log");
    draw(`Replay of ${view.name}`, [
      heading(view, `Replay of game ${game} · ${moment(records[0].at)}`, button("Link to this moment", share, { class: "quiet" })),
      h(
        ".room",
        {},
        h(".play", {}, felt(scene), timeline(shown, view)),
        h(".sidebar", {}, commentaryPanel(view.game, story.items), charts.map((drawn) => drawn?.(shown)), findingsPanel(findings, save), look.aside?.(scene)),
      ),
    ]);
    if (signal.aborted) return;
    history.replaceState(null, "", address);
    setClocks(view.now);
  }

  /** @param {number} wanted */
  function goTo(wanted) {
    step = Math.max(0, Math.min(steps.length - 1, wanted));
    const slider = document.querySelector(".timeline input");
    if (slider instanceof HTMLInputElement) slider.value = `${step}`;
    show();
  }

  /** @param {number} shown @param {View} view */
  function timeline(shown, view) {
    const position = `Step ${shown + 1} of ${steps.length} · ${timeOfDay(view.now)} · record ${view.seq}`;
    const oninput = (/** @type {Event} */ event) => goTo(Number(valueOf(event)));
    const onchange = (/** @type {Event} */ event) => {
      eye = valueOf(event);
      show();
    };
    return h(
      ".action-bar.timeline",
      {},
      h(
        ".scrubber",
        {},
        button("‹", () => goTo(step - 1), { "aria-label": "Previous step" }),
        h("input", { type: "range", min: 0, max: steps.length - 1, value: shown, "aria-label": "Timeline", "aria-valuetext": position, oninput }),
        button("›", () => goTo(step + 1), { "aria-label": "Next step" }),
      ),
      h("p.muted", {}, position),
      field("Seen by", select(eyes, eye, { onchange })),
    );
  }

  await drawMoment(step, eye);
}

/** The last record of each commit in which something happened. @param {LogRecord[]} records */
function stepsOf(records) {
  let command = "";
  return records.flatMap(({ type, data, seq }, place) => {
    if (type === "commanded") command = data.command;
    const endsCommit = (records[place + 1]?.type ?? "commanded") === "commanded";
    return endsCommit && !NO_STEP.includes(command) ? [seq] : [];
  });
}
