/** The first tab: how the club stands, what waits for staff, and a way to find any player or table. */

/** @import { Survey } from "./health.js" */

import { h } from "../ui/dom.js";
import { listed, number } from "../ui/format.js";
import { partialNote } from "../ui/partial.js";
import { activityPanel } from "./activity.js";
import { announcementsPanel } from "./announcements.js";
import { finder } from "./finder.js";
import { health } from "./health.js";
import { listing } from "./lists.js";
import { showGroup } from "./members.js";
import { reportEntry } from "./reports.js";
import { ask, isOperator } from "./session.js";

/** @param {() => unknown} redraw */
export async function overviewTab(redraw) {
  /** @type {Survey | false} */
  const survey = isOperator() && (await ask("operator/health"));
  if (survey && !survey.redis) return health(survey);
  const [counts, reports, ...operatorsOwn] = await Promise.all([
    headcount(),
    reportsPanel(redraw),
    ...(survey ? [activityPanel(), announcementsPanel()] : []),
  ]);
  return [survey && trouble(survey), counts, finder(), reports, h(".staff-columns", {}, operatorsOwn)];
}

/** Names the parts of the service that aren't well, if any. @param {Survey} survey */
function trouble(survey) {
  const parts = [...health(survey).querySelectorAll(".unwell")].map((gauge) => gauge.ariaLabel ?? "");
  const link = h("a", { href: "#service" }, `Needs a look: ${listed(parts)}`);
  return parts.length > 0 && h("p.trouble", { role: "status" }, link);
}

async function headcount() {
  const { members, online, banned, partial } = await ask("operator/headcount");
  /** @param {string} group @param {number} count @param {string} label */
  const figure = (group, count, label) =>
    h("a", { href: "#members", onclick: () => showGroup(group) }, h("strong", {}, number(count)), " ", label);
  return [
    h(
      "nav.headcount",
      { "aria-label": "The club" },
      figure("all", members, members === 1 ? "member" : "members"),
      figure("online", online, "online"),
      figure("banned", banned, "banned"),
    ),
    partialNote(partial, "members"),
  ];
}

/** @param {() => unknown} redraw */
async function reportsPanel(redraw) {
  /** @type {{items: Parameters<typeof reportEntry>[0][], partial?: boolean}} */
  const { items, partial } = await ask("operator/reports");
  return listing(
    "Reports",
    partial ? "The shard that holds the reports is down." : "Nothing has been reported.",
    items.map((report) => reportEntry(report, redraw)),
  );
}
