/** What the players at a table can agree on. */

/** @import { Scene, View } from "../types.js" */
/** @import { Child } from "../ui/dom.js" */

/** What the others wait for this player to agree to, for the action bar. @param {Scene} _scene @returns {Child} */
export const agreements = (_scene) => null;

/** The button that asks for a pause, where one can be had. @param {Scene} _scene @returns {Child} */
export const pauseButton = (_scene) => null;

/** Why a table is paused. @param {View} _view */
export const whyPaused = (_view) => "An operator has paused this table.";
