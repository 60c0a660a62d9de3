// Saves the turn in progress to sessionStorage, so that it continues after a reload.

const STORAGE_KEY = "inglenook.turn";
const MAX_AGE_MS = 30_000; // a tab that is restored tomorrow must not start to talk

/** @typedef {import("./turn.js").SavedTurn} SavedTurn */

/** @param {() => SavedTurn | null | undefined} currentTurn */
export function saveTurnOnPageHide(currentTurn) {
  addEventListener("pagehide", () => {
    const turn = currentTurn();
    if (turn) sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ ...turn, at: Date.now() }));
    else sessionStorage.removeItem(STORAGE_KEY);
  });
}

/** @returns {SavedTurn | null} */
export function takeSavedTurn() {
  const saved = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "null");
  sessionStorage.removeItem(STORAGE_KEY);
  return Date.now() - saved?.at < MAX_AGE_MS ? saved : null;
}
