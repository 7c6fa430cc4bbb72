/** JSON values in localStorage or sessionStorage. If the browser refuses to store them, they stay in memory. */

import { JsonStore } from "/static/client/storage.js";

const prefix = () => "croupier:";

export const forBrowser = new JsonStore(() => localStorage, prefix);
export const forTab = new JsonStore(() => sessionStorage, prefix);
