/** The script of a rules page, which draws card codes as cards. */

import { fan } from "../cards/frame.js";
import { loadLooks, lookOf } from "../games/looks.js";

await loadLooks();
const look = lookOf(decodeURIComponent(location.pathname.split("/")[2] ?? ""));

for (const written of document.querySelectorAll("code:not(pre > code)")) {
  const codes = written.textContent?.split(" ") ?? [];
  if (!codes.every(look.isCard)) continue;
  const standsAlone = written.parentElement?.childNodes.length === 1;
  if (standsAlone) written.replaceWith(fan("Cards", codes.map(look.card)));
  else written.replaceWith(...codes.map((code) => look.smallCard(code)));
}
