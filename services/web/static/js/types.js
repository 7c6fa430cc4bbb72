/**
 * The shapes that the API sends, as far as this client reads them.
 *
 * @typedef {{type: string} & Record<string, any>} Command
 * @typedef {{seq: number, hash: string}} Head
 * @typedef {Head & {at: number, type: string, data: any, seal?: string, secret?: {data: any}}} LogRecord
 * @typedef {{id: string, name: string, balance: number, tables: string[], can_claim: boolean,
 *   why_no_grant: string | null, next_grant_at: number | null, has_password: boolean, muted: string[],
 *   moderator: boolean, silenced: boolean}} Me
 * @typedef {{id: string, name: string, bot: boolean}} Party
 *
 * @typedef {object} Challenge
 * @property {string} id
 * @property {Party} challenger
 * @property {Party} opponent
 * @property {{game: string, turn_ms: number | null, options: Record<string, any>, rated?: boolean, listed: boolean}} settings
 * @property {number} entry_fee
 * @property {number} buy_in
 * @property {string} status
 * @property {string | null} table
 *
 * @typedef {object} NextDeal
 * @property {string} table
 * @property {number} game_number
 * @property {string | null} commitment
 * @property {{seq: number, head_seq: number, head_hash: string} | null} lock If the deal waits for your reveal.
 *
 * @typedef {{player: string, name: string, bot: boolean, seed: number | null, points: number, tie_break: number,
 *   net: number, eliminated: boolean, withdrawn: boolean, prize: number, place: number, ahead_by: string | null,
 *   partner: string | null, team: string[] | null, absent: boolean, disqualified: boolean,
 *   refunded: boolean}} Participant
 * @typedef {{player: string, points: number, net: number, eliminated?: boolean, forfeited?: boolean,
 *   outcome?: string}} Placing
 * @typedef {{table: string, players: string[], placings: Placing[], decided_by: string | null}} Match
 * @typedef {{number: number, is_open: boolean, matches: Match[], byes: string[]}} Round
 *
 * @typedef {object} Tournament A summary has no `settings` or `standings`.
 * @property {string} id
 * @property {string} name
 * @property {string} game
 * @property {"knockout" | "swiss"} format
 * @property {"open" | "running" | "finished" | "cancelled"} status
 * @property {number} entry_fee
 * @property {string} host
 * @property {number} seq
 * @property {number | null} starts_at
 * @property {number} entrants
 * @property {number} team_size
 * @property {string[]} left_out
 * @property {number[]} prizes
 * @property {number} round
 * @property {number | null} rounds
 * @property {string | null} cancellation
 * @property {boolean} joined
 * @property {string | null} table
 * @property {{invited: string[] | null, max_entrants: number, turn_ms: number, games: number, rated: boolean,
 *   options: Record<string, any>}} settings
 * @property {Participant[]} standings
 *
 * @typedef {object} GameOffer
 * @property {string} id
 * @property {string} name
 * @property {number} min_seats
 * @property {number} max_seats
 * @property {number} default_seats
 * @property {boolean} has_teams
 * @property {number} entry_fee
 * @property {{properties: Record<string, any>}} options
 * @property {string | null} rules
 * @property {string | null} look
 * @property {string | null} stylesheet
 * @property {Record<string, number>} max_bot_stakes By level.
 * @property {number[]} stakes
 * @property {number[]} clocks_ms
 *
 * @typedef {object} Seat
 * @property {number} seat
 * @property {string} player
 * @property {string} name
 * @property {string | null} bot
 * @property {boolean} automated
 * @property {number} stack
 * @property {number} bank_ms
 * @property {number | null} deadline
 * @property {number} timeouts
 * @property {boolean} dealt_in
 * @property {boolean} sitting_out
 * @property {boolean} leaving
 * @property {Record<string, any>} preferences
 *
 * @typedef {{kind: string, at?: number, table?: string, game?: number}} Gap What a list lacks, as it is lost.
 *
 * @typedef {object} Result
 * @property {string} table
 * @property {string} game
 * @property {number} number
 * @property {number[]} winners
 * @property {string} reason
 * @property {number} escrow
 * @property {{seat: number, player: string, name: string, paid: number, won: number}[]} players
 * @property {number} ended_at
 * @property {number} first_seq
 * @property {number} last_seq
 * @property {string} [tournament]
 * @property {Record<string, number>} [ranks]
 * @property {Record<number, number>} [places]
 * @property {Record<number, number>} [scores]
 * @property {number[][]} [teams]
 * @property {number} [refunded] In a player's history.
 *
 * @typedef {object} You
 * @property {number} seat
 * @property {number} turn
 * @property {string[]} hand
 * @property {Command[]} legal
 * @property {any} insight
 * @property {boolean} reveal
 * @property {string | null} commitment
 * @property {boolean} revealed
 * @property {boolean} missed_reveal
 * @property {boolean} seat_at_risk
 *
 * @typedef {object} PauseRequest
 * @property {number} id
 * @property {number} seat
 * @property {number} length_ms
 * @property {number[]} accepted_by
 * @property {number[]} awaited
 * @property {number | null} declined_by
 *
 * @typedef {object} ProposalOutlook
 * @property {number} proposal
 * @property {string} change
 * @property {number | null} adopted_in
 * @property {boolean} lapses
 * @property {number[]} may_accept
 * @property {number[]} awaited
 *
 * @typedef {object} View
 * @property {string} id
 * @property {string} game
 * @property {string} name
 * @property {"waiting" | "playing" | "settling" | "paused" | "closed"} status
 * @property {number} seq
 * @property {string} hash
 * @property {number} now
 * @property {string | null} host
 * @property {boolean} hosted False if no player can ever be the host.
 * @property {number} max_seats
 * @property {number[][] | null} teams
 * @property {boolean} listed
 * @property {number | null} turn_ms
 * @property {number} bank_ms
 * @property {number} max_timeouts
 * @property {string[] | null} invited
 * @property {number | null} games
 * @property {number | null} max_buy_in
 * @property {"auto" | "ask"} rematch
 * @property {boolean} rated
 * @property {string | null} tournament
 * @property {number} entry_fee
 * @property {Record<string, any>} options
 * @property {boolean} closing
 * @property {number} escrow
 * @property {Seat[]} seats
 * @property {number} game_number
 * @property {number[]} to_act
 * @property {number | null} deadline
 * @property {number | null} next_deal_at
 * @property {number[]} to_reveal
 * @property {number | null} lock_seq
 * @property {boolean} pausable Whether its players can agree to pause a game.
 * @property {{since: number, until: number | null, status: View["status"]} | null} pause An operator's has no
 *   `until`. `status` is what the table resumes to.
 * @property {PauseRequest | null} pause_request
 * @property {any} rule_book
 * @property {ProposalOutlook[]} proposal_outlook
 * @property {any} state
 * @property {Result | null} last_result
 * @property {You | null} you
 * @property {boolean} barred Whether you have no seat, and can't take one because you were kicked or barred.
 */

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
