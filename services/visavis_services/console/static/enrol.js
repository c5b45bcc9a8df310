import { counted, showVerdict } from "./dom.js";
import { workbench } from "./workbench.js";

const view = document.getElementById("enrol-view");
const [bar, next] = [view.querySelector("progress"), view.querySelector(".next")];

export default workbench(view, {
  method: "enroll",
  stopConcludes: false,
  start: ({ mode, consent }) => ({ mode: mode.value, consent: consent.checked }),
  reset(running) {
    Object.assign(bar, { hidden: !running, value: 0 });
    next.hidden = true;
    if (running) showVerdict(view, "busy", "Enrolling…", "Look at the camera and turn your head a little.");
    else showVerdict(view, "", "Not started", "One good photo is enough. No picture is kept, only a template.");
  },
  update({ progress }) {
    bar.value = progress.completion;
  },
  finish({ subject }) {
    bar.value = 1;
    next.hidden = false;
    view.querySelector("[name=consent]").checked = false; // the next person must agree too
    document.querySelector("#verify-view [name=subject]").value = subject.id;
    showVerdict(view, "good", "Enrolled", `${subject.id}, from ${counted(subject.frames, "frame")}.`);
  },
});
