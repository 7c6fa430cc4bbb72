/** The header of every page: the player's name and balance, and a link to whatever waits for them. */

import { me } from "../account/me.js";
import { challengesToMe, feed } from "../network/feed.js";
import { byId, h, patch } from "./dom.js";
import { isk } from "./format.js";
import { bdi } from "./layout.js";

function draw() {
  const showAccount = () => location.assign("#/account");
  patch(
    byId("account"),
    me
      ? [
          waiting(),
          h("a.history", { href: `#/player/${me.id}` }, "History"),
          h(
            "button.purse",
            { type: "button", onclick: showAccount },
            bdi(me.name),
            h("strong", {}, isk(me.balance)),
          ),
        ]
      : h("a", { href: "#/sign-in" }, "Sign in"),
  );
}

function waiting() {
  const [turn, ...more] = feed.turns;
  if (turn)
    return h(
      "a.due",
      { href: `#/table/${turn.table}` },
      more.length ? `${more.length + 1} to move` : "To move",
    );
  const match = feed.tournaments.find(({ table }) => table && location.hash !== `#/table/${table}`);
  if (match) return h("a.due", { href: `#/table/${match.table}` }, `Round ${match.round}`);
  return challengesToMe().length > 0 && h("a.due", { href: "#/" }, "Challenge");
}

addEventListener("account", draw);
addEventListener("feed", draw);
