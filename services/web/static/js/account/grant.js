/** The button that claims the daily grant, or the reason why it can't be claimed. */

import { post } from "../network/api.js";
import { dialog } from "../ui/dialog.js";
import { button, h } from "../ui/dom.js";
import { isk, moment } from "../ui/format.js";
import { attempt } from "../ui/toast.js";
import { me, refresh } from "./me.js";

/** @param {() => unknown} claimed */
export function grant(claimed) {
  if (!me) return null;
  const claim = attempt(() => post("/v1/me/grant").then(refresh).then(claimed));
  if (me.can_claim) return button("Claim today's ISK", claim, { class: "primary" });
  const when = me.next_grant_at ? ` The next comes on ${moment(me.next_grant_at)}.` : "";
  return h("p.muted.no-grant", {}, `No daily grant just now. ${me.why_no_grant}${when}`);
}

/** Whether the wallet can pay this fee. If it can't, a dialog says so and offers the grant. @param {number} fee */
export function canPay(fee) {
  if (!me || me.balance >= fee) return true;
  const box = dialog(
    "Not enough ISK",
    h("p", {}, `A game costs ${isk(fee)}, and your wallet has ${isk(me.balance)}.`),
    grant(() => box.close()),
  );
  return false;
}
