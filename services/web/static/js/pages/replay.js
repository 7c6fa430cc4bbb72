/** One game, step by step, from any seat. The address always names the moment shown. */

/** @import { Recording } from "../replay/recording.js" */
/** @import { Position } from "../replay/timeline.js" */

import { save } from "../browser/download.js";
import { lookOf } from "../games/looks.js";
import { journalStore } from "../network/context.js";
import { downloadEvidence } from "../proof/dispute.js";
import { journalEvidenceButton, warnOfJournalFaults } from "../proof/journal-warning.js";
import { chart, MATCH_SCORE, STACKS } from "../replay/chart.js";
import { findingsPanel } from "../replay/checks.js";
import { checkInJournal, UNDER_WAY } from "../replay/journal-check.js";
import { fetchMoment, fetchRecording, viewpoints } from "../replay/recording.js";
import { timeline } from "../replay/timeline.js";
import { setClocks } from "../table/clock.js";
import { commentaryPanel } from "../table/commentary.js";
import { felt } from "../table/felt.js";
import { heading, room } from "../table/room.js";
import { termsPanel } from "../table/terms.js";
import { shareLink } from "../ui/dialog.js";
import { button, h } from "../ui/dom.js";
import { buttonRow } from "../ui/layout.js";
import { attempt } from "../ui/toast.js";

/** @param {import("../types.js").Visit} visit */
export async function replayPage({ path: [table, game], query, signal, draw }) {
  const recording = await fetchRecording(table, Number(game));
  const { kind, records, steps, names, findings } = recording;
  const look = lookOf(kind);
  const tallies = [look.tally, recording.isMatch ? MATCH_SCORE : STACKS];
  const charts = tallies.map((tally) => tally && chart(tally, records, steps, names));
  const download = downloadLink(recording, signal);
  const evidence = attempt(() => downloadEvidence(table));
  let wanted = positionIn(query, recording);
  let journal = UNDER_WAY;
  let redraw = () => {};

  // The slider moves faster than requests return, so only its latest position is fetched.
  const catchUp = attempt(async () => {
    let shown;
    while (shown !== wanted && !signal.aborted) {
      shown = wanted;
      await show(shown);
    }
  });

  /** @param {Partial<Position>} change */
  function go(change) {
    wanted = { ...wanted, ...change };
    catchUp();
  }

  /** @param {Position} position */
  async function show(position) {
    const fetched = await fetchMoment(recording, position.step, position.viewpoint);
    redraw = () => drawMoment(position, fetched);
    redraw();
  }

  /** @param {Position} position @param {Awaited<ReturnType<typeof fetchMoment>>} fetched */
  function drawMoment(position, { scene, lines }) {
    if (signal.aborted) return;
    const { proof } = journal;
    const { view } = scene;
    const address = `#/replay/${table}/${game}?at=${view.seq}&seat=${position.viewpoint}`;
    const share = () => shareLink("Link to this moment", "It opens the replay at this very step.", address);
    const subtitle = `Game ${game} replay`;
    const panels = [
      commentaryPanel(kind, lines),
      termsPanel(view),
      charts.map((drawn) => drawn?.(position.step)),
      findingsPanel(
        [...findings, ...journal.findings],
        buttonRow(
          download.cloneNode(true),
          proof &&
            button("Download the proof", () => save(`croupier-${table}-game-${game}.tlog-proof`, proof)),
          recording.hasEvidence && button("Download the evidence", evidence),
          journalStore.faults().length > 0 && journalEvidenceButton(),
        ),
      ),
      look.aside?.(scene),
    ];
    const tournament =
      view.tournament && h("a.button.quiet", { href: `#/tournament/${view.tournament}` }, "Standings");
    const head = heading(view, subtitle, tournament, button("Share", share, { class: "quiet" }));
    draw(`Replay of ${view.name}`, room(head, felt(scene), timeline(recording, view, position, go), panels));
    history.replaceState(null, "", address);
    setClocks(view.now);
  }

  await show(wanted);
  journal = await checkInJournal(recording);
  redraw();
  warnOfJournalFaults();
}

/** @param {URLSearchParams} query @param {Recording} recording @returns {Position} */
function positionIn(query, recording) {
  const choices = viewpoints(recording).map(([viewpoint]) => viewpoint);
  const reached = recording.steps.findLastIndex((seq) => seq <= Number(query.get("at")));
  return {
    step: Math.max(0, reached),
    viewpoint: choices.find((viewpoint) => viewpoint === query.get("seat")) ?? choices[choices.length - 1],
  };
}

/** @param {Recording} recording @param {AbortSignal} signal */
function downloadLink({ table, game, text }, signal) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ndjson" }));
  signal.addEventListener("abort", () => URL.revokeObjectURL(href));
  return h("a.button", { href, download: `croupier-${table}-game-${game}.jsonl` }, "Download the log");
}
