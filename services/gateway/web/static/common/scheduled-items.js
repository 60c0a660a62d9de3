// Formats scheduled items (timers, alarms and reminders) for the kiosk and the owner's page.

import { showRows } from "./rows.js";

/** As in 1:05:09. @param {number} seconds */
export function formatDuration(seconds) {
  const whole = Math.max(Math.ceil(seconds), 0);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const pad = (/** @type {number} */ count) => `${count}`.padStart(2, "0");
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(whole % 60)}`;
}

/** @param {ScheduledItem} item */
export function titleOf({ kind, name, seconds }) {
  if (kind === "reminder") return `Reminder ${name}`.trim();
  const title = `${name || (kind === "timer" ? formatDuration(seconds) : "")} ${kind}`.trim();
  return title.replace(/^./, (first) => first.toUpperCase());
}

/** @param {HTMLElement} list @param {ScheduledItem[]} items @param {SendAction} sendAction */
export function showScheduledItems(list, items, sendAction) {
  const rows = items.map((item) => ({
    id: item.id,
    name: titleOf(item),
    notes: [item.when],
    className: "",
    onClick: () => sendAction(`${item.kind}.cancel`, { ids: [item.id] }),
  }));
  showRows(list, "Cancel", rows);
}
