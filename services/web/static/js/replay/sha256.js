/**
 * SHA-256 (FIPS 180-4). Browsers withhold their own from pages served over plain HTTP, which is how
 * friends on one network reach a table.
 */

const PRIMES = Array.from({ length: 310 }, (_, n) => n + 2).filter((n, _, all) =>
  all.every((d) => d >= n || n % d),
);
const fraction = (/** @type {number} */ root) => ((root % 1) * 2 ** 32) | 0;
const INITIAL = PRIMES.slice(0, 8).map((prime) => fraction(Math.sqrt(prime)));
const ROUNDS = PRIMES.map((prime) => fraction(Math.cbrt(prime)));
const turn = (/** @type {number} */ word, /** @type {number} */ by) => (word >>> by) | (word << (32 - by));

/** @param {string} text @returns {string} Lower-case hex. */
export function sha256(text) {
  const bytes = new TextEncoder().encode(text);
  const padded = new Uint8Array(Math.ceil((bytes.length + 9) / 64) * 64);
  padded.set([...bytes, 0x80]);
  const message = new DataView(padded.buffer);
  message.setBigUint64(padded.length - 8, BigInt(bytes.length) * 8n);
  let state = INITIAL;
  for (let start = 0; start < padded.length; start += 64) {
    const mixed = compress(state, schedule(message, start));
    state = state.map((word, place) => (word + mixed[place]) | 0);
  }
  return state.map((word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
}

/** @param {DataView} message @param {number} start */
function schedule(message, start) {
  const words = Array.from({ length: 16 }, (_, place) => message.getInt32(start + 4 * place));
  for (let place = 16; place < 64; place++) {
    const [early, late] = [words[place - 15], words[place - 2]];
    const low = turn(early, 7) ^ turn(early, 18) ^ (early >>> 3);
    const high = turn(late, 17) ^ turn(late, 19) ^ (late >>> 10);
    words.push((words[place - 16] + low + words[place - 7] + high) | 0);
  }
  return words;
}

/** @param {number[]} state @param {number[]} words */
function compress([a, b, c, d, e, f, g, h], words) {
  words.forEach((word, round) => {
    const first = h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & f) ^ (~e & g)) + ROUNDS[round] + word;
    const second = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    [a, b, c, d, e, f, g, h] = [(first + second) | 0, a, b, c, (d + first) | 0, e, f, g];
  });
  return [a, b, c, d, e, f, g, h];
}
