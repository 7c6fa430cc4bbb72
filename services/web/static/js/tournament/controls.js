/**
 * What an entrant and a host can do on a tournament's page.
 *
 * @typedef {(type: string, partner?: string) => Promise<unknown>} Send
 */

/** @import { Tournament } from "../types.js" */
/** @import { Accept, Question } from "../ui/dialog.js" */

import { ensureSignedIn, isInvited, me } from "../account/me.js";
import { partnerField, partnerFrom } from "../lobby/partner.js";
import { get } from "../network/api.js";
import { nameField } from "../table/seating.js";
import { askAbout } from "../ui/dialog.js";
import { button } from "../ui/dom.js";
import { isk } from "../ui/format.js";
import { actionButton } from "../ui/layout.js";

/** @param {Tournament} tournament @param {Send} send */
export function ownControls(tournament, send) {
  /** @type {Accept} */
  const join = async ({ player = "", partner }) => {
    await ensureSignedIn(player);
    await send("join", await partnerFrom(partner));
  };
  const label = tournament.entry_fee ? `Join for ${isk(tournament.entry_fee)}` : "Join";
  return [
    buttonThatAsks(label, tournament, joining, join, { class: "primary" }),
    buttonThatAsks("Withdraw", tournament, withdrawing, () => send("withdraw")),
  ];
}

/** @param {Tournament} tournament @param {Send} send */
export function hostControls(tournament, send) {
  const { status, entrants, joined, starts_at, team_size } = tournament;
  return [
    status === "open" &&
      !starts_at &&
      actionButton("Start now", () => send("start"), {
        disabled: entrants < 2 * team_size,
        class: joined && "primary",
      }),
    buttonThatAsks("Cancel it", tournament, cancelling, () => send("cancel")),
  ];
}

/**
 * A button that asks a question. It is there only while the question makes sense.
 * @param {string} label @param {Tournament} tournament @param {(now: Tournament) => Question | string} word
 * @param {Accept} accept @param {import("../ui/dom.js").Props} [props]
 */
function buttonThatAsks(label, tournament, word, accept, props) {
  const reread = () => get(`/v1/tournaments/${tournament.id}`);
  const open = () => askAbout(tournament, word, accept, reread);
  return typeof word(tournament) !== "string" && button(label, open, props);
}

/** @param {Tournament} tournament */
const ownEntry = ({ standings }) => standings.find(({ player }) => player === me?.id);

/** Says that a tournament has ended, if it has. @param {Tournament} tournament */
function ending({ status }) {
  if (status === "cancelled") return "The tournament has been cancelled, and every entry fee refunded.";
  return status === "finished" ? "The tournament is over." : null;
}

/** @param {Tournament} tournament @returns {Question | string} */
function joining(tournament) {
  const { status, entry_fee, standings, settings, team_size } = tournament;
  if (ownEntry(tournament)) return "You are in this tournament already.";
  if (status !== "open") return ending(tournament) ?? "The tournament started before you joined.";
  if (!isInvited(settings.invited)) return "This tournament is for invited players only.";
  if (standings.length >= settings.max_entrants) return "The last place was taken before you joined.";
  const cost = entry_fee
    ? `It costs ${isk(entry_fee)}, which comes back if you withdraw before the start. `
    : "";
  return {
    title: "Join the tournament",
    about: `${cost}If you miss your first move in a match, you are out.`,
    fields: [team_size > 1 && partnerField(), nameField()],
    verb: "Join",
  };
}

/** @param {Tournament} tournament @returns {Question | string} */
function withdrawing(tournament) {
  const { status, entry_fee, table } = tournament;
  const [own, ended] = [ownEntry(tournament), ending(tournament)];
  if (ended) return ended;
  if (tournament.left_out.includes(me?.id ?? ""))
    return "The tournament started with no partner for you, so your entry fee has been refunded.";
  if (!own || own.eliminated || own.withdrawn) return "You are out of this tournament already.";
  if (status === "open") {
    const about = entry_fee ? `Your entry fee of ${isk(entry_fee)} comes back.` : "You give up your place.";
    return { title: "Withdraw", about };
  }
  const loss = `${own.team ? "You and your team" : "You"} ${table ? "forfeit the match that you are in, and " : ""}play no more.`;
  const fee = entry_fee ? ` Your entry fee of ${isk(entry_fee)} stays in the prizes.` : "";
  return { title: "Withdraw", about: `The tournament has started. ${loss}${fee}` };
}

/** @param {Tournament} tournament @returns {Question | string} */
function cancelling(tournament) {
  const { status, joined, entry_fee } = tournament;
  const ended = ending(tournament);
  if (ended) return ended;
  if (status === "running" && joined)
    return "The tournament has started, and you play in it, so only the operator can cancel it now.";
  const games = status === "running" ? "The tournament has started, so its running games are voided. " : "";
  const about = `${games}${entry_fee ? "Every entry fee is refunded, and nobody wins." : "Nobody wins."}`;
  return { title: "Cancel the tournament", about };
}
