// Each camera's state and latest frame, and the editor of its region and masks.

import { get, send, url } from "./api.js";
import { badge, dialog, field, fill, h, loadImage, toast } from "./parts.js";
import { number, t } from "./words.js";

const REFRESH = 3000; // milliseconds
const EDGES = ["left", "top", "right", "bottom"];
const MIN_SIDE = 0.01; // of the frame; a smaller drag is a click

const pathOf = (camera, part) => `cameras/${encodeURIComponent(camera.name)}/${part}`;
const frameOf = (camera, small) => loadImage(url(pathOf(camera, "frame"), { small, at: Date.now() }), camera.name);
const rectangle = ([left, top, right, bottom]) => [[left, top], [right, top], [right, bottom], [left, bottom]];

function outlines({ region, masks }) {
  const shapes = [h("polygon.region", { points: region.join(" ") }), masks.map((mask) => h("polygon.mask", { points: mask.join(" ") }))];
  return h("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" }, ...shapes);
}

export function camerasPanel(signal) {
  const panel = h("div.cameras", { role: "group", "aria-label": t("Cameras") }), cards = new Map();

  async function update(camera) {
    if (!cards.has(camera.name)) {
      const parts = { state: h("div.row"), picture: h("div"), button: h("button", {}, t("Region and masks")) };
      cards.set(camera.name, parts);
      panel.append(h("div.card.stack", {}, parts.state, parts.picture, h("div", {}, parts.button)));
    }
    const { state, picture, button } = cards.get(camera.name), image = await frameOf(camera, true);
    fill(state, h("h2.grow", {}, h("bdi", {}, camera.name)), badge(camera.state));
    state.title = camera.detail;
    fill(picture, image ? h("div.frame", {}, image, outlines(camera)) : h("p.empty", {}, camera.detail || t("No picture")));
    button.disabled = !image;
    button.onclick = () => edit(camera, refresh);
  }

  async function refresh() {
    if (!document.hidden) await Promise.all((await get("cameras")).map(update));
  }

  const timer = setInterval(refresh, REFRESH);
  signal.addEventListener("abort", () => clearInterval(timer));
  refresh();
  return panel;
}

async function edit(camera, saved) {
  const view = structuredClone({ region: camera.region, masks: camera.masks });
  const image = await frameOf(camera, false), frame = h("div.frame.drawing"), list = h("div.stack"), tools = h("div.row");
  let tool = "Region", origin;

  const paint = (shown = view) => fill(frame, image, outlines(shown));
  const withShape = (corners) => (tool === "Region" ? { ...view, region: corners } : { ...view, masks: [...view.masks, corners] });
  const change = (changed) => {
    Object.assign(view, changed);
    paint();
    fill(list,
      view.region.length && shapeRow("Region", view.region, paint, () => change({ region: [] })),
      view.masks.map((mask) => shapeRow("Mask", mask, paint, () => change({ masks: view.masks.filter((one) => one !== mask) }))));
  };
  const at = (event) => {
    const box = image.getBoundingClientRect();
    const shares = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    return shares.map((share) => Math.round(1000 * Math.min(Math.max(share, 0), 1)) / 1000);
  };
  const dragged = (event) => {
    const [xs, ys] = at(event).map((value, axis) => [value, origin[axis]].sort((a, b) => a - b));
    return Math.min(xs[1] - xs[0], ys[1] - ys[0]) < MIN_SIDE ? view : withShape(rectangle([xs[0], ys[0], xs[1], ys[1]]));
  };
  frame.onpointerdown = (event) => {
    origin = at(event);
    frame.setPointerCapture(event.pointerId);
  };
  frame.onpointermove = (event) => origin && paint(dragged(event));
  frame.onpointerup = (event) => {
    if (origin) change(dragged(event));
    origin = null;
  };

  const choices = ["Region", "Mask"].map((name) => h("button", { "aria-pressed": String(name === tool), onclick: (event) => {
    tool = name;
    for (const button of choices) button.ariaPressed = button === event.currentTarget;
  } }, t(name)));
  const save = async () => {
    try {
      await send("PUT", pathOf(camera, "view"), view);
    } catch (error) {
      return fill(problem, error.message);
    }
    node.close();
    toast(t("Saved"));
    saved();
  };
  const add = h("button", { onclick: () => change(withShape(rectangle([0.25, 0.25, 0.75, 0.75]))) }, t("Add"));
  const problem = h("p.bad", { role: "alert" });
  fill(tools, choices, add, h("span.grow"), h("button.primary", { onclick: save }, t("Save")));
  change(view);
  const help = h("p.soft", {}, t("Drag over the picture to draw. Only the region is watched, and nothing under a mask."));
  const node = dialog(camera.name, help, tools, problem, frame, list);
}

/** A rectangle's edges, in percent, can be typed too. It changes `corners` in place. */
function shapeRow(name, corners, paint, remove) {
  const edges = [...corners[0], ...corners[2]];
  const upright = JSON.stringify(rectangle(edges)) === JSON.stringify(corners);
  const inputs = EDGES.map((edge, index) => field(edge, h("input", {
    type: "number", min: 0, max: 100, step: "any", value: +(100 * edges[index]).toFixed(1),
    oninput: (event) => {
      edges[index] = event.target.value / 100;
      corners.splice(0, 4, ...rectangle(edges));
      paint();
    },
  })));
  return h("div.row.fields.shape", { role: "group", "aria-label": t(name) },
    h("b.grow", {}, t(name)),
    upright ? inputs : h("span.soft", {}, `${number(corners.length)} ${t("corners")}`),
    h("button", { onclick: remove }, t("Remove")));
}
