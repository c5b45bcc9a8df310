import { ask } from "./api.js";
import { counted, element, showProblem } from "./dom.js";

const TYPING_MS = 200;

const view = document.getElementById("subjects-view");
const [search, rows, empty, more, dialog, problem, notice] = [
  "input", ".rows", ".empty", ".more", "dialog", ".problem", ".notice",
].map((selector) => view.querySelector(selector));
let admin = false;
let latest = 0; // answers to earlier searches may come later
let typing;

async function act(path, subject, done) {
  try {
    await ask("DELETE", path, { subject });
    await load();
    notice.replaceChildren(`${done} `, element("bdi", {}, subject), ".");
  } catch (error) {
    showProblem(problem, error);
  }
  search.focus();
}

function confirmDeletion(id) {
  dialog.querySelector("bdi").textContent = id;
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue === "delete" && act("subjects", id, "Deleted");
  dialog.showModal();
}

function row({ id, frames, updateTime }) {
  const when = new Date(updateTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const facts = element("span", { className: "muted" }, `${counted(frames, "frame")} · ${when}`);
  const button = (label, onclick) => element("button", { className: "quiet", ariaLabel: `${label} ${id}`, onclick }, label);
  const actions = [button("Unlock", () => act("failures", id, "Unlocked")), button("Delete", () => confirmDeletion(id))];
  return element("li", {}, element("div", {}, element("bdi", {}, id), facts), ...(admin ? actions : []));
}

async function load(token = "") {
  const asked = ++latest;
  try {
    const page = await ask("GET", "subjects", { search: search.value, token });
    if (asked !== latest) return;
    if (!token) rows.replaceChildren();
    rows.append(...page.subjects.map(row));
    empty.hidden = rows.children.length > 0;
    if (search.value) empty.replaceChildren("No id contains that text.");
    else empty.replaceChildren(element("strong", {}, "Nobody is enrolled yet"), element("a", { href: "#enrol" }, "Enrol someone"));
    Object.assign(more, { hidden: !page.nextPageToken, onclick: () => load(page.nextPageToken) });
    notice.replaceChildren();
    showProblem(problem, null);
  } catch (error) {
    showProblem(problem, error);
  }
}

search.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(load, TYPING_MS);
};

export default {
  view,
  enter({ scopes }) {
    admin = scopes.includes("admin");
    load();
  },
  leave: () => rows.replaceChildren(),
};
