/** Plays Videtwolle against a bot. The service's address is in index.html. */

import { Croupier, isMyTurn, Refusal, type View } from "croupier-client";
import { type ReactNode, StrictMode, useState, useSyncExternalStore } from "react";
import { createRoot } from "react-dom/client";

const main = document.querySelector("main") as HTMLElement;
const croupier = new Croupier({
  url: main.dataset.croupier as string,
  token: localStorage.getItem("token"),
  storage: localStorage, // so that entropy and receipts outlast a reload
  tabStorage: sessionStorage, // and so does a move that has no answer yet
});

type Attempt = (action: () => Promise<unknown>) => Promise<void>;

function App() {
  const [token, setToken] = useState(croupier.token);
  const [tableId, setTableId] = useState(sessionStorage.getItem("table"));
  const [isBusy, setBusy] = useState(false);
  const [refusal, setRefusal] = useState<Refusal | null>(null);

  const attempt: Attempt = async (action) => {
    setBusy(true);
    setRefusal(null);
    try {
      await action();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.code === "unauthorized") setToken(null);
      setRefusal(error);
    } finally {
      setBusy(false);
    }
  };

  async function register(form: FormData) {
    const player = await croupier.register(form.get("name") as string);
    localStorage.setItem("token", player.token);
    setToken(player.token);
  }

  async function sitWithBot() {
    const settings = { game: "videtwolle", seats: 2, games: 1, turn_ms: 300_000 };
    const { id } = await croupier.post<View>("/v1/tables", settings);
    await croupier.table(id).send({ type: "sit", buy_in: 200 });
    await croupier.table(id).send({ type: "add_bot" }); // taking the last seat deals the game
    sessionStorage.setItem("table", id);
    setTableId(id);
  }

  const newGame = (
    <button type="button" onClick={() => attempt(sitWithBot)}>
      Play a bot
    </button>
  );
  return (
    <fieldset disabled={isBusy}>
      <h1>Videtwolle</h1>
      {!token && (
        <form action={(form) => void attempt(() => register(form))}>
          <label>
            Your name <input name="name" required />
          </label>
          <button type="submit">Join</button>
        </form>
      )}
      {token && (tableId ? <Game id={tableId} attempt={attempt} afterwards={newGame} /> : newGame)}
      <p role="alert">
        {refusal?.message} {refusal?.retryAfterMs ? `Wait ${refusal.retryAfterMs / 1000} s.` : ""}
      </p>
    </fieldset>
  );
}

function Game({ id, attempt, afterwards }: { id: string; attempt: Attempt; afterwards: ReactNode }) {
  const table = croupier.table(id);
  const { view, online, error } = useSyncExternalStore(table.subscribe, table.getSnapshot);

  if (error || view?.status === "closed") {
    return (
      <>
        <p role="status">{error?.message ?? outcome(view)}</p>
        {afterwards}
      </>
    );
  }
  if (!view) return <p role="status">Connecting…</p>;
  return (
    <>
      <p role="status">{!online ? "Reconnecting…" : isMyTurn(view) ? "Your turn." : "Waiting…"}</p>
      <p>The Escrow holds {view.escrow} ISK.</p>
      <p>
        {view.you?.hand.map((card) => (
          <span key={card} className={`card ${card[0]}`}>
            {card}
          </span>
        ))}
      </p>
      {view.you?.legal.map((move) => (
        <button key={move.type + move.card} type="button" onClick={() => attempt(() => table.send(move))}>
          {move.type} {move.card}
        </button>
      ))}
    </>
  );
}

function outcome(view: View | null) {
  const result = view?.last_result;
  const winner = result?.players.find(({ seat }) => result.winners.includes(seat));
  return winner ? `${winner.name} wins ${result?.escrow} ISK.` : "Nobody wins.";
}

createRoot(main).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
