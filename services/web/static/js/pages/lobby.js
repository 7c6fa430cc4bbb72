import { grant } from "../account/grant.js";
import { ensureSignedIn, guestName, me, playerNamed, refresh } from "../account/me.js";
import { poll } from "../browser/timers.js";
import { askToChallenge, challengeList } from "../lobby/challenges.js";
import { seekPanel } from "../lobby/pairing.js";
import { tableFilter, tableList, tablesAt } from "../lobby/tables.js";
import { tile } from "../lobby/tile.js";
import { gameOffers, ignoreRefusal } from "../network/api.js";
import { feed } from "../network/feed.js";
import { isMyTurn } from "../table/action-bar.js";
import { currentTournaments, tournamentList } from "../tournament/listing.js";
import { button, byId, entered, form, h, submit } from "../ui/dom.js";
import { actionButton, inputField, panel } from "../ui/layout.js";
import { partialNote } from "../ui/partial.js";
import { attempt } from "../ui/toast.js";

const REFRESH_MS = 5000;
const OWN_PAGES = 10;
const RUNNING_LOW = 1000; // ISK, below which a player will wonder about the grant

/** @param {import("../types.js").Visit} visit */
export async function lobbyPage({ signal, draw }) {
  const offers = await gameOffers();
  let name = guestName;
  let pages = 1;
  let redraws = 0;
  /** @type {import("../lobby/tables.js").Filter} */
  let filter = {};

  const rename = (/** @type {Event} */ event) => {
    name = entered(event);
  };
  const register = attempt(() => ensureSignedIn(name).then(redraw));
  const more = attempt(() => {
    pages++;
    return redraw();
  });

  /** @param {typeof filter} chosen */
  function narrow(chosen) {
    [filter, pages] = [chosen, 1];
    attempt(redraw)();
  }

  async function redraw() {
    const asked = ++redraws;
    const [open, own, current] = await Promise.all([
      tablesAt("/v1/tables", pages, filter),
      me && tablesAt("/v1/me/tables", OWN_PAGES),
      currentTournaments(),
    ]);
    if (asked !== redraws) return;
    const mine = (own?.tables ?? [])
      .filter(({ you, hosted }) => you || hosted)
      .toSorted((one, other) => +isMyTurn(other) - +isMyTurn(one));
    const others = open.tables.filter((view) => !mine.some(({ id }) => id === view.id));
    const tiles = offers.map((game) => tile(game, () => name));
    const isPartial = open.isPartial || own?.isPartial || current.isPartial || feed.partial;
    draw("Lobby", [
      partialNote(isPartial, "tables and tournaments"),
      seekPanel(),
      challengeList(),
      mine.length > 0 && tableList("Your seats", mine),
      welcome(
        !me && form("inline", register, nameField(rename), submit("Keep this name", "plain")),
        me && me.balance < RUNNING_LOW && grant(redraw),
      ),
      h(".tiles", {}, tiles),
      tableList("Open tables", others, tableFilter(offers, narrow), open.more && button("Show more", more)),
      tournamentList(current.tournaments, () => name),
      playerSearch(() => name),
    ]);
  }

  addEventListener("feed", () => redraw().catch(ignoreRefusal), { signal });
  await redraw();
  poll(REFRESH_MS, signal, () => refresh().then(redraw).catch(ignoreRefusal));
}

/** @param {...import("../ui/dom.js").Child} offers */
function welcome(...offers) {
  const lede = "Card games for play money. Every deal can be replayed, and checked by anyone.";
  return h(".welcome", {}, h("h1", {}, "Pull up a chair"), h("p.lede", {}, lede), offers);
}

/** @param {(event: Event) => void} oninput */
function nameField(oninput) {
  const rules = { required: true, maxlength: 64, autocomplete: "nickname" };
  return inputField("Your name", { value: guestName, oninput, ...rules });
}

/** @param {() => string} ownName */
function playerSearch(ownName) {
  const lookUp = attempt(async (/** @type {Record<string, string>} */ { name }) => {
    location.hash = `#/player/${(await playerNamed(name)).id}`;
  });
  const typed = () => /** @type {HTMLInputElement} */ (byId("wanted")).value;
  const name = inputField("Player's name", { id: "wanted", name: "name", required: true });
  return panel(
    "Other players",
    form(
      "inline",
      lookUp,
      name,
      submit("Look up", "plain"),
      actionButton("Challenge a player", () => askToChallenge(typed(), ownName())),
    ),
  );
}
