// A seat in the fault test. It sends each command that comes on stdin, and reports what it sees on stdout.

import { createInterface } from "node:readline";
import { Croupier, Refusal } from "croupier-client";
import WebSocket from "ws";

const { urls, token, id } = JSON.parse(process.argv[2]);
const report = (news) => console.log(JSON.stringify(news));

class WatchedSocket extends WebSocket {
  constructor(url) {
    super(url);
    report({ socket: url });
    this.on("message", (text) => JSON.parse(text).code?.startsWith("archive_") && report({ gap: true }));
  }
}

const client = new Croupier({ url: urls, token, WebSocket: WatchedSocket });
const table = client.table(id);
table.listen(({ records }) => report({ seen: records.map(({ seq, hash }) => [seq, hash]) }));
table.subscribe(({ view, online, error, historyChanged }) => {
  if (error || historyChanged) throw error ?? new Error(historyChanged);
  report({ view: online ? view : null });
});

for await (const line of createInterface({ input: process.stdin })) {
  const command = JSON.parse(line);
  if (!command) report({ receipts: table.receipts });
  else await table.send(command).then(({ seq }) => report({ answer: { command, seq } }), refused(command));
}
client.close();

function refused(command) {
  return (error) => {
    if (!(error instanceof Refusal && error.status === 409)) throw error;
    report({ answer: { command, code: error.code } });
  };
}
