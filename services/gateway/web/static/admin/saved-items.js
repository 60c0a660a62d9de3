// The sections for lists, scheduled items and memories.

import { requestJson } from "../common/api.js";
import { byId } from "../common/dom.js";
import { showOutcome } from "../common/forms.js";
import { ListsPanel } from "../common/lists.js";
import { formatDateTime, showRows } from "../common/rows.js";
import { showScheduledItems } from "../common/scheduled-items.js";
import { ownerRequest } from "./sign-in.js";

/** @typedef {{ id: number, text: string, created: number }} Memory */

/** @param {string} outcomeId the element that shows the result @returns {SendAction} */
function actionSender(outcomeId) {
  return (action, args) =>
    showOutcome(byId(outcomeId), async () => {
      try {
        return (await requestJson("POST", "/api/act", { action, args })).text;
      } finally {
        await refreshSavedItems();
      }
    });
}

const lists = new ListsPanel(byId("lists"), actionSender("lists-outcome"));
const search = byId("memory-search", HTMLInputElement);
const memoryAction = actionSender("memories-outcome");

/** Ignores failures, since the Services section already reports a brain that is down. */
export async function refreshSavedItems() {
  await Promise.allSettled([refreshListsAndSchedule(), refreshMemories()]);
}

async function refreshListsAndSchedule() {
  const board = await requestJson("GET", "/api/board");
  showScheduledItems(byId("deadlines"), board.deadlines, actionSender("deadlines-outcome"));
  await lists.show(board.lists);
}

async function refreshMemories() {
  const query = search.value;
  const path = `memories?search=${encodeURIComponent(query)}`;
  /** @type {{ total: number, memories: Memory[] }} */
  const { total, memories } = await ownerRequest("GET", path);
  if (query !== search.value) return;
  const rows = memories.map(({ id, text, created }) => ({
    id,
    name: text,
    notes: [formatDateTime(1000 * created)],
    className: "",
    onClick: () => memoryAction("memory.erase", { id }),
  }));
  showRows(byId("memories"), "Erase", rows);
  const more = `The newest ${rows.length} of ${total.toLocaleString()}. Search to find the rest.`;
  byId("memory-count").textContent = total > rows.length ? more : total ? "" : "There are none.";
}

search.addEventListener("input", refreshSavedItems);
byId("erase-memories").addEventListener("click", () => {
  if (confirm("Erase every memory? This cannot be undone."))
    memoryAction("memory.erase", { id: null });
});
