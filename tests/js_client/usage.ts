// Is only type-checked. Each `@ts-expect-error` fails the check if its line is accepted, as it would be by `any`.

import { Croupier, isMyTurn, Refusal, type Table, type View, verifyReceipt } from "croupier-client";
import type { KeySet, Me, TableCommand } from "croupier-client/types";

declare function useSyncExternalStore<T>(subscribe: (changed: () => void) => () => void, read: () => T): T;

const client = new Croupier({ url: "https://cards.example", WebSocket, storage: localStorage });
const token: string = (await client.register("Ada", { password: "a long one" })).token;
const balance: number = (await client.get<Me>("/v1/me")).balance;
const table: Table = client.table("abc");

const { view, online } = useSyncExternalStore(table.subscribe, table.getSnapshot);
const turns = useSyncExternalStore(client.feed.subscribe, client.feed.getSnapshot).feed?.turns;
if (view && online && isMyTurn(view)) for (const move of view.you?.legal ?? []) await table.send(move);

const sit = { type: "sit", buy_in: balance } satisfies TableCommand;
const seated: View = await table.send(sit, { signal: AbortSignal.timeout(1000) });
await table.send({ type: "a_new_games_move", anything: [1] });
declare const anyOfTheTables: TableCommand;
await table.send(anyOfTheTables);
table.listen((frame) => console.log(frame.type === "update" ? frame.view.seq + frame.records.length : turns));

const keys = await client.get<KeySet>("/.well-known/jwks.json");
const seq: number | undefined = verifyReceipt(table.receipts[0], seated.id, keys)?.seq;
await client.post("/v1/me/grant").catch((error: unknown) => {
  if (error instanceof Refusal)
    console.log(error.code.length, error.status ?? seq, error.retryAfterMs ?? token);
});

// @ts-expect-error: a URL is needed
new Croupier({});
// @ts-expect-error: there may be no view yet
view.seq;
// @ts-expect-error: a view has no such field
seated.sequence;
// @ts-expect-error: a command has a type
table.send({ buy_in: 5 });
// @ts-expect-error: a buy-in is a number
table.send({ type: "sit", buy_in: "lots" });
// @ts-expect-error: `sit` has no such field
table.send({ type: "sit", buy_in: 5, buyin: 5 });
// @ts-expect-error: `sit` needs a buy-in
table.send({ type: "sit" });
// @ts-expect-error: a turn names its table, and not a seat
turns?.[0]?.seat;
// @ts-expect-error: only an update has a view
table.listen((frame) => frame.view);
// @ts-expect-error: this is internal
table.tokenChanged();
