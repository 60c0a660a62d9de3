// What a page that hangs on a wall for months does for itself.

const CHECK_EVERY_MS = 1000;

export function keepScreenOn() {
  let held = false;
  const hold = async () => {
    if (held || document.hidden) return;
    held = true;
    const lock = await navigator.wakeLock?.request("screen").catch(() => null);
    const letGo = () => {
      held = false;
    };
    if (lock) lock.onrelease = letGo;
    else letGo();
  };
  // Hiding the page ends the lock, and Safari grants one only inside a tap.
  for (const event of ["visibilitychange", "click"]) document.addEventListener(event, hold);
  hold();
}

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
