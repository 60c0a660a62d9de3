// Holds a wake lock, so that a wall tablet's screen stays on.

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
