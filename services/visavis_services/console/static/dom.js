// Text enters the page only as text nodes, never as markup.

export function element(tag, properties = {}, ...children) {
  const { tone, ...rest } = properties;
  const node = Object.assign(document.createElement(tag), rest);
  if (tone) node.dataset.tone = tone;
  node.append(...children);
  return node;
}

export const fromTemplate = (id) => document.getElementById(id).content.cloneNode(true);
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const percent = (fraction) => `${Math.round(100 * fraction)}%`;
export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

// Leaves unchanged text alone, so that a screen reader does not repeat it.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function showProblem(node, error) {
  setText(node, error ? `${capital(error.message)}.` : "");
}

export function showVerdict(view, tone, title, detail = "") {
  const verdict = view.querySelector(".verdict");
  verdict.dataset.tone = tone;
  setText(verdict.querySelector("strong"), title);
  setText(verdict.querySelector("span"), detail);
}
