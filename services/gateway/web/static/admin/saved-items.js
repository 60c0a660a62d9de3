// What the household has asked to have kept: its lists, its deadlines and its memories.

import { call } from "../common/api.js";
import { byId } from "../common/dom.js";
import { report } from "../common/forms.js";
import { ListsPanel } from "../common/lists.js";
import { showRows, when } from "../common/rows.js";
import { showDeadlineRows } from "../common/scheduled-items.js";
import { asOwner } from "./sign-in.js";

/** @typedef {{ id: number, text: string, created: number }} Memory */

/** @param {string} line that tells how it went @returns {import("../common/lists.js").Act} */
function actor(line) {
  return (action, args) =>
    report(byId(line), async () => {
      try {
        return (await call("POST", "/api/act", { action, args })).text;
      } finally {
        await refreshKept();
      }
    });
}

const lists = new ListsPanel(byId("lists"), actor("lists-outcome"));
const search = byId("memory-search", HTMLInputElement);
const erase = actor("memories-outcome");

/** A brain that is away shows under Services, and must not hide that section's news. */
export async function refreshKept() {
  await Promise.allSettled([refreshBoard(), refreshMemories()]);
}

async function refreshBoard() {
  const board = await call("GET", "/api/board");
  showDeadlineRows(byId("deadlines"), board.deadlines, actor("deadlines-outcome"));
  await lists.show(board.lists);
}

async function refreshMemories() {
  const words = search.value;
  /** @type {{ total: number, memories: Memory[] }} */
  const { total, memories } = await asOwner("GET", `memories?search=${encodeURIComponent(words)}`);
  if (words !== search.value) return;
  const rows = memories.map(({ id, text, created }) => ({
    id,
    name: text,
    notes: [when(1000 * created)],
    look: "",
    act: () => erase("memory.erase", { id }),
  }));
  showRows(byId("memories"), "Erase", rows);
  const more = `The newest ${rows.length} of ${total.toLocaleString()}. Search to find the rest.`;
  byId("memory-count").textContent = total > rows.length ? more : total ? "" : "There are none.";
}

search.addEventListener("input", refreshKept);
byId("erase-memories").addEventListener("click", () => {
  if (confirm("Erase every memory? This cannot be undone.")) erase("memory.erase", { id: null });
});
