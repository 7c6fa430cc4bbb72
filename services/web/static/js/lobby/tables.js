/**
 * Lists of tables to join, watch or return to.
 *
 * @typedef {{game?: string, joinable?: boolean, max_entry_fee?: string}} Filter
 */

/** @import { GameOffer, View } from "../types.js" */
/** @import { Child } from "../ui/dom.js" */

import { unanswered } from "/static/client/network/outbox.js";
import { me } from "../account/me.js";
import { offerOf } from "../games/looks.js";
import { get, ignoreRefusal } from "../network/api.js";
import { context } from "../network/context.js";
import { mayLeave } from "../table/leaving.js";
import { readSeatFacts } from "../table/seat-facts.js";
import { isWelcome, ownSeat } from "../table/seating.js";
import { leaveButton } from "../table/still-seated.js";
import { field, h, select } from "../ui/dom.js";
import { isk, timeLeft, titled } from "../ui/format.js";
import { inputField, listItem, note, panel } from "../ui/layout.js";
import { gameChoices } from "./new-table.js";

const PAGE = 20;
const MOST_READS_FOR_A_PAGE = 5; // a filter may drop most of what each read returns

/** @param {string} path @param {number} pages @param {Filter} [filter] */
export async function tablesAt(path, pages, filter = {}) {
  /** @type {View[]} */
  const tables = [];
  let cursor = "";
  let isPartial = false;
  for (
    let reads = pages * MOST_READS_FOR_A_PAGE;
    reads && cursor !== null && tables.length < pages * PAGE;
    reads--
  ) {
    const { items, next, partial } = await get(path, { ...filter, cursor, limit: PAGE });
    tables.push(...items);
    cursor = next;
    isPartial ||= Boolean(partial);
  }
  // Only a table's log says whether a player who is leaving was removed, and so may still leave at once.
  await Promise.all(tables.filter((view) => ownSeat(view)?.leaving).map(readSeatFacts)).catch(ignoreRefusal);
  return { tables, more: cursor !== null, isPartial };
}

/** @param {GameOffer[]} offers @param {(filter: Filter) => void} chosen */
export function tableFilter(offers, chosen) {
  /** @param {Event} event */
  const onchange = (event) => {
    const values = new FormData(/** @type {HTMLFormElement} */ (event.currentTarget));
    const [game, max_entry_fee] = ["game", "stake"].map((name) => `${values.get(name)}` || undefined);
    chosen({ game, max_entry_fee, joinable: values.has("joinable") });
  };
  return h(
    "form.filter",
    { onchange, onsubmit: (/** @type {Event} */ event) => event.preventDefault() },
    field("Game", select([["", "Any"], ...gameChoices(offers)], "", { name: "game" })),
    inputField("Highest stake", { type: "number", name: "stake", min: 0, placeholder: "Any" }),
    inputField("Only where I can sit", { type: "checkbox", name: "joinable" }),
  );
}

/** @param {string} title @param {View[]} tables @param {Child} [above] @param {Child} [below] */
export function tableList(title, tables, above, below) {
  const empty = note("None just now. Make one, and send a friend its link.");
  return panel(title, above, tables.length ? h("ul.listing", {}, tables.map(row)) : empty, below);
}

/** @param {View} view */
function row(view) {
  const mine = ownSeat(view);
  const hasRoom = view.seats.length < view.max_seats && isWelcome(view);
  const verb = mine || view.host === me?.id ? "Return" : hasRoom ? "Join" : "Watch";
  const isMyTurn = mine && view.to_act.includes(mine.seat);
  const queued = unanswered(context, view.id).length;
  const own = [
    isMyTurn && `Your move${mine.deadline ? `, ${timeLeft(mine.deadline, view.now)}` : ""}`,
    mine && !view.tournament && `Your stack is ${isk(mine.stack)}`,
    mine?.leaving ? "Your seat ends with this game" : mine?.sitting_out && "Sitting out",
    queued && `${queued} ${queued > 1 ? "things wait" : "thing waits"} to be sent`,
  ].filter(Boolean);
  const facts = [
    offerOf(view.game)?.name,
    view.tournament ? "Tournament" : view.entry_fee ? `${isk(view.entry_fee)} a game` : "Free",
    view.rated && "Rated",
    `${view.seats.length} of ${view.max_seats} seats`,
    view.invited && !mine && "By invitation",
    !isMyTurn && titled(view.status),
    view.escrow && !view.tournament && `${isk(view.escrow)} in Escrow`,
  ];
  const link = h(
    "a.button",
    { href: `#/table/${view.id}`, "aria-label": `${verb}: ${view.name}`, class: isMyTurn && "primary" },
    verb,
  );
  return listItem(
    view.id,
    [h("bdi.title", {}, view.name), own.length > 0 && h("span.own-seat", {}, own.join(" · "))],
    facts.filter(Boolean).join(" · "),
    mayLeave(view)
      ? h(
          "span.seat-buttons",
          {},
          link,
          leaveButton(view, { class: "quiet", "aria-label": `Leave: ${view.name}` }),
        )
      : link,
  );
}
