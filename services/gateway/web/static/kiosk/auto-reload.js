// Reloads the page once it is idle, after the gateway has been upgraded.

const CHECK_EVERY_MS = 1000;

let timer = 0;

/** @param {string} gatewayBuild @param {() => boolean} isIdle */
export function reloadIfOld(gatewayBuild, isIdle) {
  clearInterval(timer);
  if (gatewayBuild === document.body.dataset.build) return;
  timer = setInterval(() => {
    if (!isIdle()) return;
    clearInterval(timer);
    location.reload();
  }, CHECK_EVERY_MS);
}
