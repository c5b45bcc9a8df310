// The chosen cameras, one tile each.

import { capital, counted, fromTemplate, percent, setText, showProblem } from "./dom.js";
import { fromFile, serverCamera, webcam } from "./sources.js";

class Tile {
  constructor(id, source, onRemove) {
    Object.assign(this, { id, source, node: fromTemplate("tile").firstElementChild });
    const picture = this.node.querySelector(".picture");
    picture.append(source.view);
    picture.classList.toggle("mirrored", "device" in source);
    if (source.ratio) picture.style.setProperty("--ratio", source.ratio);
    this.node.querySelector("bdi").textContent = id;
    this.remover = Object.assign(this.node.querySelector("button"), { ariaLabel: `Remove ${id}`, onclick: onRemove });
  }

  show(report = {}) {
    const box = this.node.querySelector(".box");
    box.hidden = !report.box;
    box.classList.toggle("unusable", Boolean(report.advice));
    for (const [side, fraction] of Object.entries(report.box ?? {})) box.style[side] = `${100 * fraction}%`;
    setText(this.node.querySelector(".advice"), capital(report.advice ?? ""));
    const share = report.share ? ` · ${percent(report.share)}` : "";
    setText(this.node.querySelector("figcaption .muted"), report.frames ? counted(report.frames, "frame") + share : "");
  }

  // A box from the past would sit wrongly on a picture that goes on moving.
  rest() {
    if (!this.source.declaration?.live) return;
    this.node.querySelector(".box").hidden = true;
    setText(this.node.querySelector(".advice"), "");
  }
}

// Both views show this one stage, so a camera chosen for enrolment is there for verification.
class Stage {
  tiles = [];
  #root = document.createElement("div");

  constructor() {
    this.#root.className = "stage";
    this.#root.append(fromTemplate("stage"));
    const files = this.#find("input");
    this.#find(".add-webcam").onclick = () => this.#add(() => webcam(this.#devices));
    this.#find(".add-files").onclick = () => files.click();
    files.onchange = async () => {
      for (const file of [...files.files]) if (!(await this.#add(() => fromFile(file)))) break;
      files.value = "";
    };
    this.#find("select").onchange = ({ target }) => {
      const name = target.value;
      if (!this.tiles.some((tile) => tile.id === name)) this.#add(() => serverCamera(name));
      target.selectedIndex = 0;
    };
  }

  mount(view, namedCameras) {
    view.querySelector(".stage-slot").append(this.#root);
    const select = this.#find("select");
    select.replaceChildren(new Option("Add a server camera…"), ...namedCameras.map((name) => new Option(name, name)));
    select.hidden = !namedCameras.length;
    for (const tile of this.tiles) {
      tile.show();
      if ("device" in tile.source) tile.source.view.play().catch(() => {});
    }
  }

  set busy(busy) {
    this.#find("fieldset").disabled = busy;
    for (const tile of this.tiles) {
      tile.remover.hidden = busy;
      if (busy) tile.show();
      else tile.rest();
    }
  }

  show(reports) {
    for (const report of reports) this.tiles.find((tile) => tile.id === report.camera)?.show(report);
  }

  // Releases the webcams, or everything.
  clear({ webcamsOnly = false } = {}) {
    for (const tile of this.tiles) if (!webcamsOnly || "device" in tile.source) this.#remove(tile);
  }

  get #devices() {
    return this.tiles.filter((tile) => "device" in tile.source).map((tile) => tile.source.device);
  }

  #find(selector) {
    return this.#root.querySelector(selector);
  }

  async #add(open) {
    try {
      const source = await open();
      let id = source.name.normalize();
      for (let number = 2; this.tiles.some((tile) => tile.id === id); number++) id = `${source.name} (${number})`;
      const tile = new Tile(id, source, () => {
        this.#remove(tile);
        this.#find(".add-webcam").focus();
      });
      this.#find(".tiles").append(tile.node);
      this.#changed([...this.tiles, tile]);
      return true;
    } catch (error) {
      showProblem(this.#find(".problem"), error);
      return false;
    }
  }

  #remove(tile) {
    tile.source.close();
    tile.node.remove();
    this.#changed(this.tiles.filter((other) => other !== tile));
  }

  #changed(tiles) {
    this.tiles = tiles;
    this.#find(".card.empty").hidden = tiles.length > 0;
    showProblem(this.#find(".problem"), null);
  }
}

export const stage = new Stage();
