import { ask } from "./api.js";
import { capital, element, percent, showProblem } from "./dom.js";

const REFRESH_MS = 2000;

const view = document.getElementById("status-view");
const [facts, actors, problem] = [".facts", ".actors", ".problem"].map((selector) => view.querySelector(selector));
let timer;

function fact(label, value, tone) {
  return element("div", { className: "card" }, element("dt", {}, label), element("dd", { tone }, String(value)));
}

function actorRow({ name, alive, node }) {
  const state = element("span", { className: "badge", tone: alive ? "good" : "bad" }, alive ? "Running" : "Down");
  return element("li", {}, element("div", {}, element("bdi", {}, name), element("span", { className: "muted" }, node)), state);
}

async function refresh() {
  const status = await ask("GET", "status").catch((error) => showProblem(problem, error));
  facts.hidden = !status;
  actors.hidden = !status?.actors.length;
  if (!status) return;
  showProblem(problem, null);
  facts.replaceChildren(
    fact(`visavis ${status.version}`, status.ready ? "Ready" : "Not ready", status.ready ? "good" : "bad"),
    fact("Streams", status.streams),
    fact("Cameras", status.cameras),
    fact("Load", percent(status.load)),
    fact("False match rate", `1 in ${Math.round(1 / status.fmr).toLocaleString()}`),
    fact("Liveness", status.liveness ? "Passive" : "Off"),
    fact("Profile", capital(status.profile)),
    fact("World", status.world),
  );
  actors.querySelector("ul").replaceChildren(...status.actors.map(actorRow));
}

export default {
  view,
  enter() {
    refresh();
    timer = setInterval(refresh, REFRESH_MS);
  },
  leave: () => clearInterval(timer),
};
