/**
 * Checks the two kinds of proof in RFC 6962's Merkle tree. Hashes are binary strings.
 *
 * @typedef {{size: number, root: string}} Tree
 */

import { bytesOf, digestOf } from "./binary.js";

/**
 * Whether the path proves that the tree's leaf at this position is this record's hash.
 * @param {Tree} tree @param {number} position @param {string} recordHash @param {string[]} path
 */
export function includes(tree, position, recordHash, path) {
  const turns = turnsTo(position, tree.size);
  if (position >= tree.size || path.length !== turns.length) return false;
  return climb(digestOf(bytesOf(`\x00${recordHash}`)), turns, path) === tree.root;
}

/**
 * Whether the path proves that the tree begins with all the leaves of the old one, in the same order.
 * @param {Tree} tree @param {Tree} old @param {string[]} path
 */
export function isExtension(tree, old, path) {
  if (old.size >= tree.size) return !path.length && old.size === tree.size && old.root === tree.root;
  if (old.size === 0) return !path.length;
  // The proof starts at the largest full subtree that ends with the old tree's last leaf. It leaves that
  // subtree out if it is the whole old tree.
  const all = turnsTo(old.size - 1, tree.size);
  const turns = all.slice(all.indexOf(false));
  const [start, ...siblings] = turns.includes(true) ? path : [old.root, ...path];
  if (siblings.length !== turns.length) return false;
  const toTheLeft = siblings.filter((_, level) => turns[level]);
  const oldRoot = toTheLeft.reduce((node, sibling) => parent(sibling, node), start);
  return oldRoot === old.root && climb(start, turns, siblings) === tree.root;
}

/**
 * For each node from a leaf up to the root's child, whether it is a right child.
 * @param {number} position @param {number} size @returns {boolean[]}
 */
function turnsTo(position, size) {
  if (size <= 1) return [];
  let left = 1;
  while (2 * left < size) left *= 2; // not by shifts, which have only 32 bits
  return position < left
    ? [...turnsTo(position, left), false]
    : [...turnsTo(position - left, size - left), true];
}

/** @param {string} start @param {boolean[]} turns @param {string[]} siblings */
const climb = (start, turns, siblings) =>
  siblings.reduce(
    (node, sibling, level) => (turns[level] ? parent(sibling, node) : parent(node, sibling)),
    start,
  );

/** @param {string} left @param {string} right */
const parent = (left, right) => digestOf(bytesOf(`\x01${left}${right}`));
