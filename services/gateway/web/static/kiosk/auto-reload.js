// Reloads the page once it is idle, after the gateway has been upgraded.

const CHECK_EVERY_MS = 1000;

let timer = 0;

/** @param {string} build the gateway's @param {() => boolean} isIdle */
export function reloadIfOld(build, isIdle) {
  clearInterval(timer);
  if (build === document.body.dataset.build) return;
  timer = setInterval(() => {
    if (!isIdle()) return;
    clearInterval(timer);
    location.reload();
  }, CHECK_EVERY_MS);
}
