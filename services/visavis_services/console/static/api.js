// Calls to the server. console/api.py and console/bridge.py are the other end.

const HEADER_BYTES = 9;
const BACKLOG_BYTES = 256 * 1024;
const UNREACHABLE = "the server is not answering; check that it is running";
// In place of the server's, which name commands.
const REMEDIES = {
  ALREADY_EXISTS: "choose above whether to add or replace",
  NOT_FOUND: "check the id, or enrol them first",
};

export const key = {
  get: () => sessionStorage.getItem("key"),
  set: (value) => sessionStorage.setItem("key", value),
  forget: () => sessionStorage.removeItem("key"),
};

function failure({ reason, message }) {
  if (reason === "UNAUTHENTICATED") dispatchEvent(new CustomEvent("keyrefused", { detail: { message } }));
  return new Error(reason in REMEDIES ? message.replace(/;[^;]*$/, `; ${REMEDIES[reason]}`) : message);
}

export async function ask(method, path, query = {}) {
  const headers = { authorization: `Bearer ${encodeURIComponent(key.get())}` };
  const answer = await fetch(`api/${path}?${new URLSearchParams(query)}`, { method, headers })
    .then((response) => response.json())
    .catch(() => ({ error: { message: UNREACHABLE } }));
  if (answer.error) throw failure(answer.error);
  return answer;
}

// One Enroll or Verify stream. `finished` gives its last answer, or null if it was cancelled.
export class Call {
  #socket;
  #resolve;

  constructor(method, start, onAnswer) {
    const url = new URL(`api/${method}`, location.href.replace(/^http/, "ws").split("#")[0]);
    const socket = (this.#socket = new WebSocket(url, ["visavis", key.get()]));
    this.finished = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      socket.onopen = () => socket.send(JSON.stringify(start));
      socket.onclose = () => reject(new Error(UNREACHABLE));
      socket.onmessage = ({ data }) => {
        const answer = JSON.parse(data);
        if (answer.error) reject(failure(answer.error));
        else if (answer.decision || answer.enrolled) resolve(answer.decision ?? answer.enrolled);
        else onAnswer(answer);
      };
    }).finally(() => socket.close());
  }

  get open() {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  get congested() {
    return this.#socket.bufferedAmount > BACKLOG_BYTES;
  }

  // Without a picture, it ends the camera.
  send(camera, time, picture = new Blob()) {
    const header = new DataView(new ArrayBuffer(HEADER_BYTES));
    header.setUint8(0, camera);
    header.setFloat64(1, time, true);
    if (this.open) this.#socket.send(new Blob([header, picture]));
  }

  cancel() {
    this.#resolve(null);
  }
}
