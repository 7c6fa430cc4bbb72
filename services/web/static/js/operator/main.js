/** The page of the operator and of moderators: signing in, and the tabs. */

import { Refusal } from "../network/api.js";
import { button, byId, field, form, h, patch, submit } from "../ui/dom.js";
import { note } from "../ui/layout.js";
import "../ui/gesture.js";
import { tell } from "../ui/toast.js";
import { doorsTab } from "./doors.js";
import { membersTab } from "./members.js";
import { overviewTab } from "./overview.js";
import { recordTab } from "./record.js";
import { serviceTab } from "./service.js";
import { givenToken, identify, isOperator, keepToken, takeTokenFromAddress } from "./session.js";

const WRONG_TOKEN = ["unauthorized", "not_operator", "banned"];
const OVERVIEW = { hash: "#overview", title: "Overview", load: overviewTab, everyMs: 3000, forAll: true };
const TABS = [
  OVERVIEW,
  { hash: "#members", title: "Members", load: membersTab, everyMs: 15_000, forAll: true },
  { hash: "#doors", title: "Doors", load: doorsTab, everyMs: 15_000, forAll: false },
  { hash: "#record", title: "Record", load: recordTab, everyMs: 15_000, forAll: false },
  { hash: "#service", title: "Service", load: serviceTab, everyMs: 3000, forAll: false },
];

let refreshing = 0;
let refreshes = 0;

const tabs = () => TABS.filter((tab) => tab.forAll || isOperator());
const currentTab = () => tabs().find(({ hash }) => hash === location.hash) ?? OVERVIEW;

async function refresh() {
  clearTimeout(refreshing);
  const number = ++refreshes;
  let content;
  try {
    content = (await identify()) && [await currentTab().load(refresh)];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (number === refreshes && WRONG_TOKEN.includes(error.code)) {
      tell(error.message);
      keepToken(null);
    } else content = h("p.complaint", { role: "alert" }, error.message);
  }
  if (number !== refreshes) return; // another tab was chosen meanwhile
  patch(byId("account"), givenToken() && button("Sign out", () => signIn(null), { class: "quiet" }));
  if (!content) return patch(byId("page"), signInForm());
  const title = isOperator() ? "Operator" : "Moderator";
  document.title = `${title} · Croupier`;
  patch(byId("page"), [
    h("h1.unseen", {}, title),
    tabLinks(),
    h("div", { "data-key": currentTab().hash }, content),
  ]);
  refreshing = setTimeout(refresh, currentTab().everyMs);
}

const tabLinks = () =>
  h(
    "nav.staff-tabs",
    { "aria-label": "Parts of this page" },
    tabs().map((tab) =>
      h("a", { href: tab.hash, "aria-current": tab === currentTab() && "page" }, tab.title),
    ),
  );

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
      (values) => signIn(values.token?.trim() || null),
      h("h1", {}, "Operator"),
      h("input", { hidden: true, autocomplete: "username", value: "operator" }), // for password managers
      field(
        "Operator's token",
        input,
        "CROUPIER_OPERATOR_TOKEN, or else the file operator-token in the service's data folder. This tab keeps it until it closes.",
      ),
      submit("Sign in"),
    ),
    note("A moderator needs no token: ", h("a", { href: "/#/sign-in" }, "use your own login"), "."),
  );
}

function open() {
  takeTokenFromAddress();
  refresh();
}

addEventListener("hashchange", open);
// A dialog may have changed what the page shows. Its `close` doesn't bubble, so it is caught on the way down.
addEventListener("close", refresh, { capture: true });
open();
