import { guestName, me, refresh, signedIn } from "../account.js";
import { gameOffers, get, post, Refusal } from "../api.js";
import { button, entered, field, form, h, submit } from "../dom.js";
import { listedTables, tableList } from "../lobby/tables.js";
import { tile } from "../lobby/tile.js";
import { attempt, tell } from "../notice.js";

const REFRESH_MS = 5000;

/** @param {import("../types.js").Visit} visit */
export async function lobbyPage({ signal, draw }) {
  const offers = await gameOffers();
  let name = guestName;
  let pages = 1;

  const rename = (/** @type {Event} */ event) => {
    name = entered(event);
  };
  const register = attempt(() => signedIn(name).then(redraw));
  const claim = attempt(() => post("/v1/me/grant").then(refresh).then(redraw));
  const more = attempt(() => {
    pages++;
    return redraw();
  });

  async function redraw() {
    const [open, own] = await Promise.all([
      listedTables(pages),
      Promise.all((me?.tables ?? []).map((id) => get(`/v1/tables/${id}`).catch(unlessUnknown))),
    ]);
    const mine = own.filter(Boolean);
    const others = open.tables.filter((view) => !me?.tables.includes(view.id));
    const tiles = offers.map((game) => tile(game, () => name));
    draw("Lobby", [
      welcome(
        !me && form("inline", register, nameField(rename), submit("Keep this name", "plain")),
        me?.can_claim && button("Claim today's ISK", claim, { class: "primary" }),
      ),
      h(".tiles", {}, tiles),
      mine.length > 0 && tableList("Your seats", mine, offers),
      tableList("Open tables", others, offers, open.more && button("Show more", more)),
      playerSearch(),
    ]);
  }

  await redraw();
  const quietly = () => document.hidden || refresh().then(redraw).catch(unlessRefused);
  const refreshing = setInterval(() => (signal.aborted ? clearInterval(refreshing) : quietly()), REFRESH_MS);
}

/** A table whose game is no longer installed is left out. @param {unknown} error */
function unlessUnknown(error) {
  if (!(error instanceof Refusal && error.code === "unknown_version")) throw error;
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
    const [player] = (await get("/v1/players", { name })).items;
    if (player) location.hash = `#/player/${player.id}`;
    else tell("Nobody has that name.");
  });
  const name = field("Player's name", h("input", { name: "name", required: true }));
  return h(
    "section.panel",
    { "data-key": "look-up" },
    h("h2", {}, "Check anyone's games"),
    form("inline", lookUp, name, submit("Look up", "plain")),
  );
}
