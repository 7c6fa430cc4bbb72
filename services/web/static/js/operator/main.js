/** The operator's page: the service's health, the tables that need a look, and a way to find any other. */

/** @import { Outline } from "./tools.js" */

import { Refusal } from "../network/api.js";
import { dialog } from "../ui/dialog.js";
import { button, byId, field, form, h, patch, submit } from "../ui/dom.js";
import { timeOfDay } from "../ui/format.js";
import { actionButton, bdi, note } from "../ui/layout.js";
import "../ui/gesture.js";
import { attempt, tell } from "../ui/toast.js";
import { health, LANES, processEntry, setAside } from "./health.js";
import { showCorrections } from "./latest-corrections.js";
import { reportEntry } from "./reports.js";
import { ask, keepToken, token } from "./session.js";
import { about, managePlayer, manageTable } from "./tools.js";
import { size, span } from "./units.js";

const REFRESH_MS = 3000;
const WRONG_TOKEN = ["unauthorized", "not_operator", "banned"];
let refreshing = 0;

async function refresh() {
  clearTimeout(refreshing);
  patch(byId("account"), token() && button("Sign out", () => signIn(null), { class: "quiet" }));
  if (!token()) return patch(byId("page"), signInForm());
  let content;
  try {
    content = await overview();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (WRONG_TOKEN.includes(error.code)) {
      tell(error.message);
      return signIn(null);
    }
    content = h("p.complaint", { role: "alert" }, error.message);
  }
  if (!token()) return;
  patch(byId("page"), [h("h1", {}, "The service"), content]);
  refreshing = setTimeout(refresh, REFRESH_MS);
}

/** @param {string | null} given @returns {Promise<void>} */
function signIn(given) {
  keepToken(given);
  return refresh();
}

function signInForm() {
  const input = h("input", {
    name: "token",
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  return h(
    ".panel.narrow",
    {},
    form(
      "stacked",
      (values) => signIn(values.token?.trim() ?? ""),
      h("h1", {}, "Operator"),
      h("input", { hidden: true, autocomplete: "username", value: "operator" }), // for password managers
      field(
        "Operator's token",
        input,
        "The service's CROUPIER_OPERATOR_TOKEN. This tab keeps it until it closes.",
      ),
      submit("Sign in"),
    ),
  );
}

async function overview() {
  /** @type {import("./health.js").Survey} */
  const survey = await ask("operator/health");
  const updated = note(`As of ${timeOfDay(survey.at)}`);
  if (!survey.redis) return [updated, health(survey)];
  /** @type {{stuck: {table: Outline, lane: string | null, since: number}[], growing: {table: Outline, bytes_per_minute: number}[]}} */
  const { stuck, growing } = await ask("operator/tables");
  /** @type {{items: Parameters<typeof reportEntry>[0][], partial?: boolean}} */
  const { items: reports, partial } = await ask("operator/reports");
  return [
    updated,
    health(survey),
    setAside(survey),
    h("section.panel", { "aria-label": "Find", "data-key": "find" }, finder()),
    listing(
      "Reported chat",
      partial ? "The shard that holds the reports is down." : "Nothing has been reported.",
      reports.map((report) => reportEntry(report, refresh)),
    ),
    listing(
      "Stuck tables",
      "No table is overdue or paused.",
      stuck.map(({ table, lane, since }) =>
        entry(table, lane ? `${LANES[lane] ?? lane} overdue by ${span(survey.at - since)}` : "Paused"),
      ),
    ),
    listing(
      "Growing fastest",
      "Nothing has been played just now.",
      growing.map(({ table, bytes_per_minute }) => entry(table, `${size(bytes_per_minute)} a minute`)),
    ),
    listing(
      "Processes",
      "None has reported.",
      survey.processes.map((one) => processEntry(one, survey.at)),
    ),
  ];
}

function finder() {
  const input = h("input", { name: "wanted", required: true, autocomplete: "off" });
  const label = "A player's name, a table's link, or the start of an id";
  const corrections = actionButton("Latest corrections", showCorrections, { class: "quiet" });
  return form("finder.inline", attempt(find), field(label, input), submit("Find", "plain"), corrections);
}

/** @param {Record<string, string>} values */
async function find({ wanted = "" }) {
  const whole = wanted.trim().match(/(?:^|\/)([0-9a-f]{24})(?:$|[/?])/)?.[1];
  if (whole) return manageTable(whole);
  const prefix = wanted.trim().match(/^[0-9a-f]{8,23}$/)?.[0];
  if (prefix) {
    /** @type {{tables: Outline[], tournaments: string[]}} */
    const { tables, tournaments } = await ask("operator/search", { prefix });
    const [only] = tables;
    if (only && !only.fault && tables.length + tournaments.length === 1) return manageTable(only.id);
    const entries = [...tables.map((table) => entry(table, table.id)), ...tournaments.map(tournamentEntry)];
    if (entries.length) return dialog("Found", h("ul.entries", {}, entries));
  }
  const [player] = (await ask("players", { name: wanted })).items;
  return player
    ? managePlayer(player.id)
    : tell(prefix ? "No id starts so, and nobody has that name." : "Nobody has that name.");
}

/** @param {string} id */
const tournamentEntry = (id) =>
  h("li.entry", {}, h("a", { href: `/#/tournament/${id}` }, `Tournament ${id}`));

/** @param {string} title @param {string} ifNone @param {Node[]} entries */
function listing(title, ifNone, entries) {
  return h(
    "section.panel",
    { "aria-label": title, "data-key": title },
    h("h2", {}, title),
    entries.length ? h("ul.entries", {}, entries) : note(ifNone),
  );
}

/** @param {Outline} table @param {string} why */
function entry(table, why) {
  const manage = attempt(() => manageTable(table.id));
  return h(
    "li.entry",
    { "data-key": table.id },
    h("div", {}, bdi(table.name ?? table.id), h("span", {}, why), h("span.muted", {}, about(table))),
    !table.fault && button("Manage", manage),
  );
}

refresh();
