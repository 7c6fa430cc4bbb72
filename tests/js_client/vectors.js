// Prints what both ways of verifying make of each receipt vector on stdin.

import { readFileSync } from "node:fs";
import { Croupier, verifyReceipt } from "croupier-client";

const found = {};
for (const { name, receipt, table, keys } of JSON.parse(readFileSync(0, "utf8"))) {
  globalThis.fetch = async () => Response.json(keys);
  const client = new Croupier({ url: "http://127.0.0.1" });
  found[name] = [verifyReceipt(receipt, table, keys), await client.verifyReceipt(receipt, table)];
}
console.log(JSON.stringify(found));
