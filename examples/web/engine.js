/** The page's side of the worker. `ask` names one of the worker's actions. */
class Engine {
  #worker;
  #waiting = new Map();
  #count = 0;

  constructor(source) {
    this.#worker = new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
    this.#worker.onmessage = ({ data }) => this.#receive(data);
    this.#worker.onerror = ({ message }) => {
      const error = `The search could not start in this browser: ${message ?? "no worker"}`;
      for (const id of this.#waiting.keys()) this.#receive({ id, error });
    };
  }

  ask(action, details, onProgress) {
    const id = ++this.#count;
    this.#worker.postMessage({ ...details, id, action });
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject, onProgress }));
  }

  #receive({ id, progress, result, error }) {
    const { resolve, reject, onProgress } = this.#waiting.get(id);
    if (progress) return onProgress?.(progress);
    this.#waiting.delete(id);
    if (error) reject(new Error(error));
    else resolve(result);
  }
}
