// Carries a turn over a reload.

const KEY = "inglenook.turn";
const FRESH_MS = 30_000; // a tab that is restored tomorrow must not start to talk

/** @typedef {import("./turn.js").Bookmark} Bookmark */

/** @param {() => Bookmark | null | undefined} current */
export function keepBookmark(current) {
  addEventListener("pagehide", () => {
    const bookmark = current();
    if (bookmark) sessionStorage.setItem(KEY, JSON.stringify({ ...bookmark, at: Date.now() }));
    else sessionStorage.removeItem(KEY);
  });
}

/** @returns {Bookmark | null} */
export function takeBookmark() {
  const kept = JSON.parse(sessionStorage.getItem(KEY) ?? "null");
  sessionStorage.removeItem(KEY);
  return Date.now() - kept?.at < FRESH_MS ? kept : null;
}
