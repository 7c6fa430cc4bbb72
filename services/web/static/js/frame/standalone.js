/** Starts the frame on a page that isn't part of the card room's own, such as a game's rules. */

import { refresh } from "../account/me.js";
import { ignoreRefusal } from "../network/api.js";
import "./frame.js";

refresh().catch(ignoreRefusal);
