// Signing in, and showing the page that the address names.

import { ask, key } from "./api.js";
import { showProblem } from "./dom.js";
import enrol from "./enrol.js";
import { stage } from "./stage.js";
import status from "./status.js";
import subjects from "./subjects.js";
import verify from "./verify.js";

const pages = { "#enrol": enrol, "#verify": verify, "#subjects": subjects, "#status": status };
const signInPage = { view: document.getElementById("sign-in-view") };
const [nav, signOutButton] = [document.querySelector("nav"), document.getElementById("sign-out")];
const [form, problem] = ["form", ".problem"].map((selector) => signInPage.view.querySelector(selector));
let server = null; // its status, once a key has been accepted
let shown = null;

function route() {
  const links = [...nav.children];
  for (const link of links) link.hidden = "scope" in link.dataset && !server?.scopes.includes(link.dataset.scope);
  const allowed = links.filter((link) => !link.hidden);
  const current = allowed.find((link) => link.hash === location.hash) ?? allowed[0];
  for (const link of links) link.ariaCurrent = link === current ? "page" : null;
  nav.hidden = signOutButton.hidden = !server;
  const page = server ? pages[current.hash] : signInPage;
  if (page === shown) return;
  shown?.leave?.();
  if (shown) shown.view.hidden = true;
  if (!page.usesCameras) stage.clear({ webcamsOnly: Boolean(server) });
  shown = page;
  page.view.hidden = false;
  page.enter?.(server);
  document.title = `${page.view.querySelector("h1").textContent} · visavis`;
  page.view.querySelector(server ? "h1" : "input").focus({ preventScroll: true });
}

async function signIn() {
  server = await ask("GET", "status").catch((error) => showProblem(problem, error));
  if (server) form.reset();
  route();
}

function signOut(error) {
  key.forget();
  server = null;
  showProblem(problem, error);
  route();
}

form.onsubmit = (event) => {
  event.preventDefault();
  key.set(form.elements.key.value.trim());
  signIn();
};
signOutButton.onclick = () => signOut(null);
addEventListener("keyrefused", ({ detail }) => signOut(detail));
addEventListener("hashchange", route);
if (key.get()) signIn();
else route();
