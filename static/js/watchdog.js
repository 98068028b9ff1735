// Notices a worker that has stopped answering.

/**
 * It counts unanswered pings, not time: a hidden tab's timers are slowed, and a computer sleeps.
 * @param {() => void} ping
 * @param {number} patienceS
 * @param {() => void} onHang
 */
export function watchdog(ping, patienceS, onHang) {
  let unanswered = 0;
  let timer = 0;
  function tick() {
    if (unanswered === patienceS) onHang();
    if (unanswered++ === 0) ping();
  }
  return {
    /** @param {boolean} on */
    watch(on) {
      clearInterval(timer);
      if (on) timer = setInterval(tick, 1000);
    },
    heard: () => void (unanswered = 0),
    isHung: () => unanswered > patienceS,
  };
}
