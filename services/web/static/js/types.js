/**
 * The shapes that the API sends, from the generated types of `croupier-client`.
 *
 * @typedef {api.Challenge} Challenge
 * @typedef {api.Command} Command
 * @typedef {api.GameOffer} GameOffer
 * @typedef {api.Gap} Gap
 * @typedef {api.Head} Head
 * @typedef {api.Record} LogRecord
 * @typedef {api.MatchView} Match
 * @typedef {api.Me} Me
 * @typedef {api.Participant} Participant
 * @typedef {api.Party} Party
 * @typedef {api.PauseRequestView} PauseRequest
 * @typedef {api.Placing} Placing
 * @typedef {api.ProposalOutlook} ProposalOutlook
 * @typedef {api.Result} Result
 * @typedef {api.RoundView} Round
 * @typedef {api.SeatView} Seat
 * @typedef {api.TournamentView & {settings: Required<api.Terms>}} Tournament
 * @typedef {api.View} View
 * @typedef {api.You} You
 */

/** @import * as api from "/static/client/types.js" */

/**
 * What a page's function is given each time that the page is opened.
 *
 * @typedef {object} Visit
 * @property {string[]} path What follows the page's name in the address.
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal Aborted when the visitor moves on.
 * @property {(title: string, content: Child) => void} draw
 */

/**
 * One moment at a table, live or replayed.
 *
 * @typedef {object} Scene
 * @property {View} view
 * @property {string} [me] At a live table, the id of the player who is signed in.
 * @property {Map<number, string[]>} hands The secret cards that the watcher may see, by seat.
 * @property {Command[]} legal The moves that can be made from here: none in a replay.
 * @property {(command: Command, when?: (view: View) => boolean) => Promise<boolean>} send Sends a command now, or
 *   once `when` holds. It resolves to false if the command is refused, and the player has been told why.
 * @property {Command[]} [queued] The commands that have no answer yet.
 * @property {Map<number, string>} [departures] Why seats left the latest game, where that is known.
 * @property {string[]} [connected] At a live table, the ids of the seated players who are there.
 * @property {LogRecord[]} [opened] With all cards up, the records so far, secrets and all.
 */

/**
 * How a game is drawn. A game's own look may leave out any part. The parts that take a scene are called only
 * once a game has been dealt, except `panel` and `extras`.
 *
 * @typedef {import("./ui/dom.js").Child} Child
 * @typedef {Partial<WholeLook>} Look
 * @typedef {object} WholeLook
 * @property {string} blurb
 * @property {string[]} showcase Cards for its tile in the lobby.
 * @property {{seats: number, options: object}} [quickPlay] The table that Play now makes.
 * @property {{href: string, text: string}[]} [links]
 * @property {(code: string) => Element} card
 * @property {(code: string) => string} cardName
 * @property {(code: string) => Element} smallCard A card small enough to go in a sentence.
 * @property {(code: string) => boolean} isCard Whether code on its rules page is a card, to be drawn.
 * @property {string} forfeit What leaving in mid-game does, in a sentence.
 * @property {boolean} [isLong] Whether a game takes so long that the next should be asked for.
 * @property {(scene: Scene, seat: number, near: boolean) => Child} holding A seat's cards and markers.
 * @property {(scene: Scene, seat: number) => string[]} badges
 * @property {(scene: Scene) => Child} centre
 * @property {(scene: Scene) => string} prompt What to tell the player who must move.
 * @property {(scene: Scene) => Child} actions
 * @property {(scene: Scene) => Child} explanation Why the hand, round or game came out as it did.
 * @property {(scene: Scene) => Child} [aside] A panel beside the felt, live or replayed.
 * @property {(scene: Scene) => Child} [panel] A panel at the top of a live table's sidebar.
 * @property {(view: View) => string | null} [waitingFor] Whom play waits for, if no seat.
 * @property {(scene: Scene) => {text: string, controls: Child} | null} [question] Anything but a move that awaits the visitor.
 * @property {Record<string, Deferral>} [deferrals] The commands that must wait until the rules allow them, by type.
 *   One that still waits when its game ends is dropped, and the player is told.
 * @property {(command: Command) => string | undefined} [describe] A command that waits to be sent, in words.
 * @property {string[]} [unlistedMoves] Types of move that answer a turn, though `legal` never has them.
 * @property {Record<string, OptionControl>} [optionControls] For options that need more than an input.
 * @property {Record<string, (visit: Visit) => Promise<void>>} [pages] Each is shown at `#/NAME`.
 * @property {(scene: Scene) => Child} [extras] Controls for a seated player that answer no decision.
 * @property {Tally} [tally]
 *
 * @typedef {object} Deferral
 * @property {(view: View) => boolean} until
 * @property {string} [words] What it waits for, as in "this game ends".
 * @property {string[]} refusals The refusal codes after which the command waits again, instead of failing.
 *
 * @typedef {object} OptionControl
 * @property {(schema: any, current: any) => Child} fields
 * @property {(schema: any, current: any, form: FormData) => Promise<unknown>} value
 * @property {(proposed: any) => Child} [preview] A control that shows a proposed value. For a list, it is given the
 *   items that the proposal adds or drops.
 *
 * @typedef {object} Tally A number for each seat that a replay can chart.
 * @property {string} title
 * @property {(started: any, seat: number) => number} start
 * @property {(values: Record<number, number>, record: LogRecord) => void} apply
 */

export {};
