// What enrolling and verifying share: a form that streams the stage's cameras until there is a result.

import { Call } from "./api.js";
import { showProblem } from "./dom.js";
import { stage } from "./stage.js";

// `job` has: `method`; `start(fields)`, its first message; `reset(running)`; `update(answer)`; `finish(result, start)`;
// and `stopConcludes`, whether the stop button asks for a result or abandons the call.
export function workbench(view, job) {
  const form = view.querySelector("form");
  const [startButton, stopButton, problem] = [".start", ".stop", ".problem"].map((name) => form.querySelector(name));
  let call = null;
  let stopping = false;

  function setBusy(busy) {
    const [from, to] = busy ? [startButton, stopButton] : [stopButton, startButton];
    const focused = form.contains(document.activeElement);
    stage.busy = form.querySelector("fieldset").disabled = busy;
    [from.hidden, to.hidden] = [true, false];
    if (focused) to.focus();
  }

  function feed(current, tiles) {
    const began = performance.now();
    const run = {
      get going() { return current.open && !stopping; },
      get congested() { return current.congested; },
      get elapsed() { return (performance.now() - began) / 1000; },
    };
    const sending = tiles.map(async ({ source }, index) => {
      if (!source.pictures) return;
      for await (const [time, picture] of source.pictures(run)) current.send(index, time, picture);
      current.send(index, 0);
    });
    Promise.all(sending).catch((error) => {
      showProblem(problem, error);
      current.cancel();
    });
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    if (call) return;
    const { tiles } = stage;
    showProblem(problem, tiles.length ? null : new Error("there is no camera; add a webcam, a photo or a clip first"));
    if (!tiles.length) return;
    const cameras = tiles.map(({ id, source }) => ({ id, ...source.declaration }));
    const start = { subject: form.elements.subject.value.trim(), cameras, ...job.start(form.elements) };
    stopping = false;
    job.reset(true);
    setBusy(true);
    tiles[0].node.scrollIntoView({ block: "nearest" }); // on a phone, the guidance would be out of sight
    call = new Call(job.method, start, (answer) => {
      if (answer.opened) return feed(call, tiles);
      if (answer.progress) stage.show(answer.progress.cameras);
      job.update(answer, start);
    });
    const result = await call.finished.catch((error) => showProblem(problem, error));
    call = null;
    if (result) stage.show(result.cameras);
    setBusy(false);
    if (result) job.finish(result, start);
    else job.reset(false);
  };

  stopButton.onclick = () => {
    // The server's own cameras never end, so there would be no result to wait for.
    const concludes = job.stopConcludes && !stopping && stage.tiles.every(({ source }) => source.pictures);
    if (concludes) stopping = true;
    else call?.cancel();
  };

  return {
    view,
    usesCameras: true,
    enter(status) {
      stage.mount(view, status.namedCameras);
      showProblem(problem, null);
      job.reset(false);
    },
    leave: () => call?.cancel(),
  };
}
