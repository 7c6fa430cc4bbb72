/** What a player is shown when a check of the journal has found a fault. */

/** @import { Fault } from "/static/client/proof/journal-store.js" */

import { save } from "../browser/download.js";
import { journalStore, keys } from "../network/context.js";
import { dialog } from "../ui/dialog.js";
import { button, h } from "../ui/dom.js";
import { ignoreButtonsBriefly } from "../ui/gesture.js";
import { note } from "../ui/layout.js";

/** The gravest kind is first. @type {Record<Fault["kind"], {title: string, explanation: string}>} */
const WORDS = {
  changed: {
    title: "The journal has changed",
    explanation:
      "The service may have rewritten its history, but an honest restore from a backup looks the same.",
  },
  badly_signed: {
    title: "The journal is badly signed",
    explanation: "Nothing can be proved to be in the journal until that is mended.",
  },
  bad_proof: {
    title: "A game's proof is wrong",
    explanation: "The service may have left the game out, or may be faulty.",
  },
  missing: {
    title: "A game isn't in the journal",
    explanation:
      "The journal may only be late. Otherwise the service has left the game out, or has undone it by an honest restore from a backup.",
  },
};

/** Tells the player of each fault once, in a tab that they can see. */
export function warnOfJournalFaults() {
  const untold = document.hidden ? [] : journalStore.takeUntoldFaults();
  const found = Object.entries(WORDS).flatMap(([kind, { title, explanation }]) => {
    const alike = untold.filter((fault) => fault.kind === kind);
    const more = alike.length > 1 ? ` There are ${alike.length} such faults.` : "";
    return alike.length ? { title, text: `${alike[0].why}${more} ${explanation}` } : [];
  });
  if (!found.length) return;
  ignoreButtonsBriefly();
  dialog(
    found[0].title,
    found.map(({ text }) => h("p", {}, text)),
    note(
      "The journal is the service's signed list of every finished game. This browser keeps the evidence, and any replay offers it again.",
    ),
    journalEvidenceButton({ class: "primary" }),
  );
}

/** @param {import("../ui/dom.js").Props} [props] */
export const journalEvidenceButton = (props) => button("Download the checkpoints", download, props);

function download() {
  const evidence = { faults: journalStore.faults(), keys: keys.known };
  save("croupier-journal-evidence.json", JSON.stringify(evidence, null, 2));
}
