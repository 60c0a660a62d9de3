// Reloads the page once it is idle, after the gateway has been upgraded.

const CHECK_EVERY_MS = 1000;

let waiting = 0;

/** @param {string} build the gateway's @param {() => boolean} isIdle */
export function reloadIfOld(build, isIdle) {
  clearInterval(waiting);
  if (build === document.body.dataset.build) return;
  waiting = setInterval(() => {
    if (!isIdle()) return;
    clearInterval(waiting);
    location.reload();
  }, CHECK_EVERY_MS);
}
