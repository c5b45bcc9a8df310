import { capital, element, percent, showVerdict } from "./dom.js";
import { workbench } from "./workbench.js";

const THRESHOLD_AT = 0.7; // of the gauge's width
const KEPT_EVENTS = 500;
const LABELS = {
  OUTCOME_ACCEPT: ["good", "Accepted"],
  OUTCOME_REJECT: ["bad", "Rejected"],
  OUTCOME_UNDECIDED: ["warn", "Undecided"],
  LIVENESS_LIVE: ["good", "Live"],
  LIVENESS_SPOOF: ["bad", "Spoof"],
  LIVENESS_NOT_CHECKED: ["", "Not checked"],
  EVENT_KIND_VERIFIED: ["good", "Verified"],
  EVENT_KIND_ABSENT: ["warn", "Absent"],
  EVENT_KIND_DIFFERENT_PERSON: ["bad", "Different person"],
  EVENT_KIND_SECOND_FACE: ["warn", "Second face"],
  EVENT_KIND_SPOOF: ["bad", "Spoof"],
  EVENT_KIND_CAMERA_LOST: ["warn", "Camera lost"],
  EVENT_KIND_CAMERA_BACK: ["", "Camera back"],
};

const view = document.getElementById("verify-view");
const [evidence, gauge, matchers, liveness, timeline] = [".evidence", ".gauge", ".matchers", ".liveness", "ol"].map(
  (selector) => view.querySelector(selector),
);
let standing; // what the latest event about the person said
gauge.style.setProperty("--threshold", percent(THRESHOLD_AT));

function badge(name) {
  const [tone, label] = LABELS[name];
  return element("span", { className: "badge", tone }, label);
}

function note(time, name, detail) {
  const clock = `${Math.floor(time / 60)}:${(time % 60).toFixed(1).padStart(4, "0")}`;
  const stamp = element("span", { className: "figure" }, clock);
  timeline.prepend(element("li", {}, stamp, badge(name), element("bdi", { className: "muted" }, detail)));
  timeline.children[KEPT_EVENTS]?.remove();
}

function matcherRow({ matcher, contribution }, total) {
  const share = contribution / total;
  const fill = element("i", { tone: share < 0 ? "bad" : "busy" });
  fill.style.width = percent(Math.abs(share));
  return element("li", {}, matcher, element("div", {}, fill), element("span", { className: "figure" }, percent(share)));
}

// A verify-only key gets no scores, and the panel then stays away.
function showEvidence({ scores, liveness: state }) {
  liveness.hidden = false;
  liveness.lastElementChild.replaceWith(badge(state));
  evidence.hidden = !scores;
  if (!scores) return;
  const [fused, threshold] = [Number(scores.fused), Number(scores.threshold)];
  const margin = (fused - threshold) / Math.max(1, Math.abs(threshold));
  const level = Math.min(1, Math.max(0.02, THRESHOLD_AT * (1 + margin / 2)));
  const text = `${fused.toFixed(1)}, needs ${threshold.toFixed(1)}`;
  Object.assign(gauge, { ariaValueNow: level, ariaValueText: text });
  gauge.dataset.tone = margin >= 0 ? "good" : "warn";
  gauge.firstElementChild.style.width = percent(level);
  evidence.querySelector(".figure").textContent = text;
  const total = scores.matchers.reduce((sum, { contribution }) => sum + Math.abs(contribution), 0) || 1;
  matchers.replaceChildren(...scores.matchers.map((each) => matcherRow(each, total)));
}

export default workbench(view, {
  method: "verify",
  stopConcludes: true,
  start: ({ watch }) => ({ watch: watch.checked }),
  reset(running) {
    evidence.hidden = liveness.hidden = true;
    standing = ["busy", "Looking…"];
    if (running) timeline.replaceChildren();
    if (running) showVerdict(view, ...standing, "Face the camera.");
    else showVerdict(view, "", "No decision", "It comes as soon as the evidence allows.");
  },
  update({ progress, event }, { subject }) {
    if (progress) return showEvidence(progress);
    note(event.time, event.kind, event.camera);
    if (!event.kind.includes("CAMERA")) standing = LABELS[event.kind];
    showVerdict(view, ...(event.kind === "EVENT_KIND_CAMERA_LOST" ? LABELS[event.kind] : standing), `Watching ${subject}`);
  },
  finish(decision, { watch }) {
    const [tone, label] = LABELS[decision.outcome];
    const rate = `False match rate 1 in ${Math.round(1 / decision.fmr).toLocaleString()}.`;
    showEvidence(decision);
    note(decision.time, decision.outcome, watch ? "when the watch ended" : "");
    showVerdict(view, tone, label, `${capital(decision.explanation)}. ${rate}`);
  },
});
