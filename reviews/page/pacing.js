// Keeps a key that is held down or pressed twice from giving a verdict on a row that nobody has seen.

const LOOK_MILLISECONDS = 300;

export class Pacing {
  #timer;
  #turn = 0;
  #isShown = false;
  #isReady = false;

  constructor(onChange) {
    this.onChange = onChange;
  }

  // `shown` settles once all of the row is on the screen.
  async restart(shown) {
    const turn = ++this.#turn;
    this.#isShown = false;
    this.#wait();
    await shown;
    if (turn !== this.#turn) return;
    this.#isShown = true;
    this.#wait();
  }

  // A press that comes too soon starts the wait again, so that a rattle of them gets nowhere.
  allows() {
    if (!this.#isReady) this.#wait();
    return this.#isReady;
  }

  #wait() {
    clearTimeout(this.#timer);
    this.#set(false);
    if (this.#isShown) this.#timer = setTimeout(() => this.#set(true), LOOK_MILLISECONDS);
  }

  #set(isReady) {
    this.#isReady = isReady;
    this.onChange(isReady);
  }
}
