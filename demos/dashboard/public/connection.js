/* global EventSource, setTimeout, clearTimeout */

/** Three of the server's heartbeats. */
const SILENCE = 6_000;
const PAUSE = 1_000;

/**
 * Passes on the server's events, and connects again whenever it fails or falls silent. An EventSource alone would wait
 * for ever on a frozen server, and give up for good after a proxy's 502.
 */
export function follow(url, onEvent, onLoss) {
  const source = new EventSource(url);
  let watchdog = setTimeout(startOver, SILENCE);

  function startOver() {
    clearTimeout(watchdog);
    source.close();
    onLoss();
    setTimeout(() => follow(url, onEvent, onLoss), PAUSE);
  }

  source.addEventListener('error', startOver);
  source.addEventListener('message', ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(startOver, SILENCE);
    onEvent(JSON.parse(data));
  });
}
