/**
 * The shapes that the API sends, as far as this client reads them.
 *
 * @typedef {{type: string} & Record<string, any>} Command
 * @typedef {{seq: number, hash: string}} Head
 * @typedef {Head & {at: number, type: string, data: any, seal?: string, secret?: {data: any}}} LogRecord
 * @typedef {{id: string, name: string, balance: number, tables: string[], can_claim: boolean}} Me
 *
 * @typedef {object} GameOffer
 * @property {string} id
 * @property {string} name
 * @property {number} min_seats
 * @property {number} max_seats
 * @property {number} default_seats
 * @property {{properties: Record<string, any>}} options
 *
 * @typedef {object} Seat
 * @property {number} seat
 * @property {string} player
 * @property {string} name
 * @property {string | null} bot
 * @property {number} stack
 * @property {number} bank_ms
 * @property {number | null} deadline
 * @property {boolean} dealt_in
 * @property {boolean} sitting_out
 * @property {boolean} leaving
 * @property {Record<string, any>} preferences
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
 *
 * @typedef {object} You
 * @property {number} seat
 * @property {number} turn
 * @property {string[]} hand
 * @property {Command[]} legal
 * @property {any} insight
 * @property {boolean} entropy_fresh
 *
 * @typedef {{id: number, seat: number, options: object, disputed_by?: number[], upheld?: boolean}} Proposal
 * @typedef {{id: number, query: {text: string, default: number, most: number}, clock: {deadline: number}}} Question
 * @typedef {{dealer?: {player: string, name: string}, proposals?: Proposal[], questions?: Question[]}} RuleBook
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
 * @property {number} max_seats
 * @property {boolean} listed
 * @property {number | null} turn_ms
 * @property {Record<string, any>} options
 * @property {boolean} closing
 * @property {number} escrow
 * @property {Seat[]} seats
 * @property {number} game_number
 * @property {number[]} to_act
 * @property {number | null} next_deal_at
 * @property {RuleBook | null} rule_book
 * @property {any} state
 * @property {Result | null} last_result
 * @property {You | null} you
 */

/**
 * One moment at a table, live or replayed.
 *
 * @typedef {object} Scene
 * @property {View} view
 * @property {Map<number, string[]>} hands The secret cards that the watcher may see, by seat.
 * @property {Command[]} legal The moves that can be made from here: none in a replay.
 * @property {(command: Command, when?: (view: View) => boolean) => void} send Now, or once `when` holds.
 * @property {LogRecord[]} [opened] With all cards up, the records so far, secrets and all.
 */

/**
 * How a game is drawn. All but `card` are called only once it has been dealt.
 *
 * @typedef {import("./dom.js").Child} Child
 * @typedef {object} Look
 * @property {string} blurb
 * @property {string[]} showcase Cards for its tile in the lobby.
 * @property {{seats: number, options: object}} quickPlay
 * @property {{href: string, text: string}[]} [links]
 * @property {(code: string) => Element} card
 * @property {(code: string) => string} cardName
 * @property {(scene: Scene, seat: number, near: boolean) => Child} holding A seat's cards and markers.
 * @property {(scene: Scene, seat: number) => string[]} badges
 * @property {(scene: Scene) => Child} centre
 * @property {(scene: Scene) => string} prompt What to tell the player who must move.
 * @property {(scene: Scene) => Child} actions
 * @property {(scene: Scene) => Child} explanation Why the hand, round or game came out as it did.
 * @property {(scene: Scene) => Child} [aside]
 * @property {(scene: Scene) => Child} [extras] Controls for a seated player that answer no decision.
 * @property {Tally} [tally]
 *
 * @typedef {object} Tally A number for each seat that a replay can chart.
 * @property {string} title
 * @property {(started: any, seat: number) => number} start
 * @property {(values: Record<number, number>, record: LogRecord) => void} apply
 */

export {};
