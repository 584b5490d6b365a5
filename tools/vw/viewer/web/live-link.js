// The socket to the server that sent this page (see docs/protocol.md). It redials until told not to.

const PROTOCOL = 1;
const RETRY_MS = [250, 500, 1000, 2000, 4000];
const MOST_TRIES = 30;
// Ended, bad hello, bad version, full, replaced: dialling again would not help.
const FINAL_CODES = [1001, 4000, 4001, 4002, 4003];

export class Link {
  phase = "connecting"; // Then "open", "reconnecting" or "closed".
  why = "";
  #socket;
  #hear;
  #tries = 0;
  #nextId = 1;
  #waiting = new Map();
  #resume = null;
  #query = new URLSearchParams(location.search);

  // `hear` is given each message that answers no question, and {type: "phase"} on each change.
  constructor(hear) {
    this.#hear = hear;
    this.#resume = kept(() => sessionStorage.getItem("resume")); // So a reload keeps its player.
    this.#dial();
  }

  // Resolves to the answer, which may be an error; or to null if the line is down.
  ask(type, fields) {
    if (this.phase !== "open" || this.#socket.readyState !== WebSocket.OPEN) return Promise.resolve(null);
    const id = this.#nextId++;
    this.#socket.send(JSON.stringify({ type, id, ...fields }));
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  #dial() {
    const address = new URL("ws", location.href);
    address.protocol = location.protocol === "https:" ? "wss:" : "ws:";
    address.searchParams.set("token", this.#query.get("token") ?? "");
    const socket = (this.#socket = Object.assign(new WebSocket(address), { binaryType: "arraybuffer" }));
    const mode = this.#query.get("mode") === "watch" ? "watch" : "thin";
    const hello = { type: "hello", protocol: PROTOCOL, mode, player: this.#query.get("player"), resume: this.#resume };
    socket.onopen = () => socket.send(JSON.stringify(hello));
    socket.onmessage = ({ data }) => this.#receive(typeof data === "string" ? JSON.parse(data) : { type: "binary", data });
    socket.onclose = ({ code }) => this.#lost(code);
  }

  #receive(message) {
    const resolve = this.#waiting.get(message.id);
    this.#waiting.delete(message.id);
    if (message.type === "bye") this.why = message.message ?? message.reason;
    if (message.type === "welcome") {
      Object.assign(this, { phase: "open", why: "" });
      this.#tries = 0;
      this.#resume = message.resume;
      if (message.resume) kept(() => sessionStorage.setItem("resume", message.resume));
    }
    (resolve ?? this.#hear)(message);
  }

  #lost(code) {
    for (const resolve of this.#waiting.values()) resolve(null);
    this.#waiting.clear();
    const isFinal = FINAL_CODES.includes(code) || this.#tries >= MOST_TRIES;
    this.phase = isFinal ? "closed" : "reconnecting";
    if (isFinal) this.why ||= "the server does not answer";
    else setTimeout(() => this.#dial(), RETRY_MS[this.#tries++] ?? RETRY_MS.at(-1));
    this.#hear({ type: "phase" });
  }
}

// A browser may refuse a page its storage.
function kept(use) {
  try {
    return use();
  } catch {
    return null;
  }
}
