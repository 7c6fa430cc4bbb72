/**
 * The frame at the top of every page: links to the other pages, to whatever waits for the player and to their
 * inbox, and their wallet. It stays in view at any scroll, and the tab's title repeats what waits.
 */

import { isBanned, me } from "../account/me.js";
import { feed } from "../network/feed.js";
import { byId, h, patch, svg } from "../ui/dom.js";
import { isk } from "../ui/format.js";
import { whatWaits } from "./waiting.js";

const BELL = "M12 3a6 6 0 0 0-6 6v4l-2 4h16l-2-4V9a6 6 0 0 0-6-6zM10 20.5h4";
const BARS = "M4 6h16M4 12h16M4 18h16";

const frame = byId("frame");
const brand = frame.firstElementChild?.cloneNode(true);
/** A page of rules has a path of its own, so its links must lead back to the card room's. */
const root = location.pathname === "/" ? "" : "/";
let pageTitle = document.title;
let isBarOutOfSight = false;

/** Call this after drawing a page. @param {string} title */
export function showPage(title) {
  const whole = `${title} · Croupier`;
  const isNew = whole !== pageTitle;
  pageTitle = whole;
  if (hasBarMoved() || isNew) draw();
}

function draw() {
  const waiting = whatWaits();
  patch(frame, [
    brand?.cloneNode(true),
    h("button.menu", { type: "button", popovertarget: "pages", "aria-label": "Menu" }, icon(BARS)),
    h("nav.pages", { id: "pages", popover: "auto", "aria-label": "Pages" }, pageLinks()),
    h(
      "nav.waits",
      { "aria-label": "Waiting for you" },
      isBarOutOfSight && h("button.due", { type: "button", onclick: toTheTop }, "↑ Over to you"),
      waiting.map(({ kind, label, about, address }) =>
        link("a.due", address, { class: kind, "data-key": kind, "aria-label": `${label}: ${about}` }, label),
      ),
    ),
    h(
      "nav.account-links",
      { id: "account", "aria-label": "Your account" },
      me ? own(me) : !isBanned && signIn(),
    ),
  ]);
  const labels = waiting.map(({ label }) => label).filter((label) => !pageTitle.startsWith(label));
  document.title = `${feed.unread ? `(${feed.unread}) ` : ""}${[...labels, pageTitle].join(" · ")}`;
}

function pageLinks() {
  /** @type {[string, string][]} */
  const pages = [
    ["Play", "#/"],
    ["Tournaments", "#/tournaments"],
    ["Leaderboards", "#/leaderboard"],
  ];
  if (me) pages.push(["History", `#/player/${me.id}`]);
  return [
    pages.map(([name, address]) => link("a", address, { "aria-current": isAt(address) && "page" }, name)),
    me?.moderator && h("a.moderate", { href: "/operator" }, "Moderate"),
  ];
}

/** @param {import("../types.js").Me} player */
function own({ name, balance }) {
  const { unread } = feed;
  const label = unread ? `Inbox: ${unread} unread` : "Inbox";
  return [
    link(
      "a.inbox",
      "#/inbox",
      { "aria-label": label },
      icon(BELL),
      unread > 0 && h("span.unread", {}, unread),
    ),
    h(
      "button.purse",
      { type: "button", onclick: () => location.assign(`${root}#/account`) },
      h("bdi.name", {}, name),
      h("strong", {}, isk(balance)),
    ),
  ];
}

const signIn = () => link("a.sign-in", "#/sign-in", {}, "Sign in");

/** @param {string} path */
const icon = (path) => svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: path }));

/** @param {string} address */
const isAt = (address) => !root && `${location.hash || "#/"}/`.startsWith(`${address}/`);

/**
 * A link that also works on the page that it leads to, where it goes back to the top.
 * @param {string} tag @param {string} address @param {import("../ui/dom.js").Props} props
 * @param {...import("../ui/dom.js").Child} content
 */
const link = (tag, address, props, ...content) =>
  h(tag, { href: root + address, onclick: toTheTop, ...props }, content);

function toTheTop() {
  const pages = byId("pages");
  if (pages.matches(":popover-open")) pages.hidePopover();
  scrollTo(0, 0);
}

/** Notes whether the table on this page wants something of the player, out of their sight. */
function hasBarMoved() {
  const bar = scrollY > 0 && document.querySelector(".action-bar:is(.my-turn, :has(button.primary))");
  const was = isBarOutOfSight;
  isBarOutOfSight = bar ? bar.getBoundingClientRect().top < frame.offsetHeight : false;
  return was !== isBarOutOfSight;
}

// A table fills what is left of the screen, and the frame grows when much is waiting.
new ResizeObserver(() =>
  requestAnimationFrame(() =>
    document.documentElement.style.setProperty("--frame", `${frame.offsetHeight}px`),
  ),
).observe(frame);
addEventListener("scroll", () => hasBarMoved() && draw(), { passive: true });
for (const change of ["account", "feed", "hashchange"]) addEventListener(change, draw);
