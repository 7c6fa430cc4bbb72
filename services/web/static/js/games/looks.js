/** Loads each game's look from its package. Where one is missing or fails, the game is drawn plainly. */

/** @import { GameOffer, Look, WholeLook } from "../types.js" */

import { fetchText, gameOffers } from "../network/api.js";
import { h } from "../ui/dom.js";
import { plain } from "./plain.js";

const nothing = () => null;

/** A value of the right type for each part that the plain look lacks. */
const OPTIONAL_PARTS = {
  quickPlay: {},
  links: [],
  aside: nothing,
  panel: nothing,
  waitingFor: nothing,
  question: nothing,
  describe: nothing,
  deferrals: {},
  isLong: false,
  unlistedMoves: [],
  optionControls: {},
  pages: {},
  extras: nothing,
  tally: {},
};

/** @type {Map<string, WholeLook>} */
const looks = new Map();

/** @type {GameOffer[]} */
let offers = [];

/** @param {string} game */
export const offerOf = (game) => offers.find(({ id }) => id === game);

/** @param {string} game */
export const lookOf = (game) => looks.get(game) ?? plain;

/** A page that some game's look adds. @param {string} name */
export const gamePage = (name) =>
  new Map([...looks.values()].flatMap((look) => Object.entries(look.pages ?? {}))).get(name);

export async function loadOffers() {
  offers = await gameOffers();
}

export async function loadLooks() {
  await loadOffers();
  await Promise.all(offers.filter(({ id }) => !looks.has(id)).map(load));
}

/** @param {GameOffer} game */
async function load({ id, rules, look: script, stylesheet }) {
  const [own] = await Promise.all([
    script && import(script).then(checked).catch((error) => failed(id, script, error)),
    stylesheet && link(stylesheet),
  ]);
  const parts = own || {};
  const links = [...(rules ? [{ href: rules, text: "Rules" }] : []), ...(parts.links ?? [])];
  /** @type {WholeLook & Record<string, any>} */
  const look = { ...plain, ...parts, links };
  for (const [name, part] of Object.entries(parts)) {
    if (typeof part !== "function") continue;
    look[name] = (/** @type {any[]} */ ...given) => {
      try {
        return Reflect.apply(part, look, given);
      } catch (error) {
        reportFailure(id)(error);
        return Reflect.get(plain, name)?.apply(look, given);
      }
    };
  }
  looks.set(id, look);
}

/**
 * Reports a look that failed to load. If the network is the cause, it throws that instead.
 * @param {string} game @param {string} script @param {unknown} cause
 */
async function failed(game, script, cause) {
  await fetchText(script, {}, null);
  reportFailure(game)(cause);
}

/** A module's look, if its parts are of the right types. @param {any} module @returns {Look} */
function checked({ default: look }) {
  if (typeOf(look) !== "Object") throw new TypeError("its default export must be an object");
  for (const [name, example] of Object.entries({ ...plain, ...OPTIONAL_PARTS })) {
    if (name in look && typeOf(look[name]) !== typeOf(example))
      throw new TypeError(`its ${name} must be of type ${typeOf(example)}, not ${typeOf(look[name])}`);
  }
  return look;
}

/** @param {any} value */
const typeOf = (value) => value?.constructor?.name ?? `${value}`;

/** @param {string} game */
const reportFailure = (game) => (/** @type {unknown} */ cause) =>
  reportError(new Error(`The look of ${game} failed, so it is drawn plainly: ${cause}`, { cause }));

/** Adds a stylesheet, and waits for it. @param {string} href */
function link(href) {
  const element = h("link", { rel: "stylesheet", href });
  document.head.append(element);
  return new Promise((done) => {
    element.addEventListener("load", done);
    element.addEventListener("error", done);
  });
}
