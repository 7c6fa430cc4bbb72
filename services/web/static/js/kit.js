/**
 * All that a game's look may import. It is public: later versions keep every name here.
 *
 * @typedef {import("./types.js").Child} Child
 * @typedef {import("./types.js").Look} Look
 * @typedef {import("./types.js").OptionControl} OptionControl
 * @typedef {import("./types.js").Scene} Scene
 * @typedef {import("./types.js").View} View
 * @typedef {import("./types.js").Visit} Visit
 */

export { back, card, faceDown, fan, lettering, mark, offered, slot, smallCard } from "./cards/frame.js";
export { playingCard, playingCardName, SUITS, smallPlayingCard } from "./cards/playing.js";
export { offerOf } from "./games/looks.js";
export { askForOptions } from "./lobby/options-form.js";
export { post, Refusal } from "./network/api.js";
export { countdown } from "./table/clock.js";
export { proposalList } from "./table/proposals.js";
export { optionsInWords } from "./table/terms.js";
export { ask, dialog } from "./ui/dialog.js";
export { button, field, form, h, select, submit, svg } from "./ui/dom.js";
export { isk, listed, nameAt, number, titled } from "./ui/format.js";
