// Holds a wake lock, so that a wall tablet's screen stays on.

export function keepScreenOn() {
  let isHeld = false;
  const acquire = async () => {
    if (isHeld || document.hidden) return;
    isHeld = true;
    const lock = await navigator.wakeLock?.request("screen").catch(() => null);
    const onRelease = () => {
      isHeld = false;
    };
    if (lock) lock.onrelease = onRelease;
    else onRelease();
  };
  // Hiding the page releases the lock, and Safari grants one only during a tap.
  for (const event of ["visibilitychange", "click"]) document.addEventListener(event, acquire);
  acquire();
}
