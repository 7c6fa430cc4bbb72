import { guestName, me, playerNamed, refresh, signedIn } from "../account.js";
import { gameOffers, Refusal } from "../api.js";
import { button, entered, field, form, h, submit } from "../dom.js";
import { grant } from "../grant.js";
import { tableFilter, tableList, tablesAt } from "../lobby/tables.js";
import { tile } from "../lobby/tile.js";
import { attempt } from "../notice.js";

const REFRESH_MS = 5000;
const OWN_PAGES = 10;
const RUNNING_LOW = 1000; // ISK, below which a player will wonder about the grant

/** @param {import("../types.js").Visit} visit */
export async function lobbyPage({ signal, draw }) {
  const offers = await gameOffers();
  let name = guestName;
  let pages = 1;
  /** @type {import("../lobby/tables.js").Filter} */
  let filter = {};

  const rename = (/** @type {Event} */ event) => {
    name = entered(event);
  };
  const register = attempt(() => signedIn(name).then(redraw));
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
    const asked = filter;
    const [open, own] = await Promise.all([
      tablesAt("/v1/tables", pages, filter),
      me && tablesAt("/v1/me/tables", OWN_PAGES),
    ]);
    if (asked !== filter) return;
    const mine = own?.tables ?? [];
    const others = open.tables.filter((view) => !mine.some(({ id }) => id === view.id));
    const tiles = offers.map((game) => tile(game, () => name));
    draw("Lobby", [
      mine.length > 0 && tableList("Your seats", mine),
      welcome(
        !me && form("inline", register, nameField(rename), submit("Keep this name", "plain")),
        me && me.balance < RUNNING_LOW && grant(redraw),
      ),
      h(".tiles", {}, tiles),
      tableList("Open tables", others, tableFilter(offers, narrow), open.more && button("Show more", more)),
      playerSearch(),
    ]);
  }

  await redraw();
  const quietly = () => document.hidden || refresh().then(redraw).catch(unlessRefused);
  const refreshing = setInterval(() => (signal.aborted ? clearInterval(refreshing) : quietly()), REFRESH_MS);
}

/** A refresh that fails leaves the lobby as it was. @param {unknown} error */
function unlessRefused(error) {
  if (!(error instanceof Refusal)) throw error;
}

/** @param {...import("../dom.js").Child} offers */
function welcome(...offers) {
  const lede = "Card games for play money. Every deal can be replayed, and checked by anyone.";
  return h(".welcome", {}, h("h1", {}, "Pull up a chair"), h("p.lede", {}, lede), offers);
}

/** @param {(event: Event) => void} oninput */
function nameField(oninput) {
  const rules = { required: true, maxlength: 64, autocomplete: "nickname" };
  return field("Your name", h("input", { value: guestName, oninput, ...rules }));
}

function playerSearch() {
  const lookUp = attempt(async (/** @type {Record<string, string>} */ { name }) => {
    location.hash = `#/player/${(await playerNamed(name)).id}`;
  });
  const name = field("Player's name", h("input", { name: "name", required: true }));
  return h(
    "section.panel",
    { "data-key": "look-up" },
    h("h2", {}, "Check anyone's games"),
    form("inline", lookUp, name, submit("Look up", "plain")),
  );
}
