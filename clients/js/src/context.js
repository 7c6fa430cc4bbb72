/** @import { Api } from "./network/api.js" */
/** @import { LiveTable } from "./network/live-table.js" */
/** @import { JsonStore } from "./storage.js" */

import { Secrets } from "./proof/entropy.js";
import { Evidence } from "./proof/evidence.js";
import { JournalChecker } from "./proof/journal-checker.js";
import { JournalSchedule } from "./proof/journal-schedule.js";
import { JournalStore } from "./proof/journal-store.js";
import { Keys } from "./proof/signatures.js";

/** All that one player's tables and feed share: the way to the service, and what this device has stored. */
export class Context {
  /** The tables that are being followed on their own sockets. @type {Set<LiveTable>} */
  liveTables = new Set();
  /** Called when one of those is closed, so that the feed takes over its deals. */
  onTableClosed = () => {};

  /**
   * @param {Api} api
   * @param {JsonStore} forDevice Outlives the page, and is shared by all tabs.
   * @param {JsonStore} forTab Outlives a reload.
   * @param {() => void} journalChecked Called after each scheduled check of the journal.
   */
  constructor(api, forDevice, forTab, journalChecked) {
    this.api = api;
    this.forDevice = forDevice;
    this.forTab = forTab;
    this.keys = new Keys(api, forDevice);
    this.evidence = new Evidence(api, forDevice, this.keys);
    this.secrets = new Secrets(forDevice);
    this.journalStore = new JournalStore(forDevice);
    this.journalChecker = new JournalChecker(api, this.journalStore, this.keys);
    this.journalSchedule = new JournalSchedule(this.journalChecker, this.journalStore, journalChecked);
  }
}
