// How long a person works on a page. The server paces its readings by it.

const BREAK_MS = 120_000;

export class Stopwatch {
  #worked = 0;
  /** @type {number | undefined} */
  #since;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    for (const sign of ["keydown", "pointermove", "pointerdown", "wheel", "visibilitychange"]) {
      document.addEventListener(sign, () => this.#note(), { signal, capture: true, passive: true });
    }
  }

  restart() {
    [this.#worked, this.#since] = [0, undefined];
    this.#note();
  }

  get seconds() {
    this.#note();
    return Math.min(Math.round(this.#worked) / 1000, 86_400);
  }

  /** Whether the person is still there. */
  get running() {
    return this.#since !== undefined && performance.now() - this.#since < BREAK_MS;
  }

  #note() {
    const now = performance.now();
    if (this.running) this.#worked += now - (this.#since ?? now);
    this.#since = document.hidden ? undefined : now;
  }
}
