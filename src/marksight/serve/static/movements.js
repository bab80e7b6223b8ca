// The Movements view: the cameras, a chart by day, and the live table.

import { follow, get, snapshotOf, url } from "./api.js";
import { camerasPanel } from "./cameras.js";
import { badge, field, fill, h, mark } from "./parts.js";
import { day, number, t, time } from "./words.js";

const PAGE = 50, MAX_ROWS = 1000; // that a refresh fetches again
const PAUSE = 150; // milliseconds in which keystrokes or events count as one
const LABELLED_DAYS = 45;
const HEADINGS = ["Snapshot", "Time", "Mark", "Status", "Direction.wide", "Camera.wide", "Type.wide"];

export function movementsView(site, signal) {
  const search = h("input", { type: "search", dir: "ltr", placeholder: "G-AB" });
  const since = h("input", { type: "date" }), until = h("input", { type: "date" });
  const body = h("tbody"), chart = h("div.card.stack"), links = h("div.row");
  const none = h("p.empty", { hidden: true }, t("No movements match."));
  const more = h("button", { hidden: true, onclick: () => load(next) }, t("Show more"));
  const filters = () => ({ search: search.value.trim(), since: since.value, until: until.value });
  let next, latest = 0, timer, rows = new Map();

  async function load(after, limit = PAGE) {
    const turn = ++latest, page = await get("movements", { ...filters(), after, limit });
    if (turn !== latest) return;
    // Rows that have not changed are kept, with their pictures.
    const known = rows;
    rows = new Map(after ? known : []);
    for (const movement of page.items) {
      const key = JSON.stringify(movement);
      rows.set(key, known.get(key) ?? row(movement, site));
    }
    const focused = document.activeElement;
    fill(body, [...rows.values()]);
    if (body.contains(focused)) focused.focus();
    next = page.next;
    more.hidden = !next;
    none.hidden = rows.size > 0;
  }

  async function refresh(limit) {
    fill(links, [["csv", "CSV"], ["xlsx", "Excel"]].map(([format, name]) =>
      h("a.button", { href: url("movements/export", { ...filters(), format }), download: true }, name)));
    await load(null, limit);
    drawChart(chart, await get("movements/days", { since: since.value, until: until.value }));
  }

  const soon = (limit) => {
    clearTimeout(timer);
    timer = setTimeout(() => refresh(limit), PAUSE);
  };
  const typed = (input) => () => input.validity.valid && soon(PAGE);
  for (const input of [search, since, until]) input.oninput = typed(input);
  for (const input of [since, until]) Object.assign(input, { min: "1990-01-01", max: "2199-12-31" });
  follow(() => soon(Math.min(Math.max(rows.size, PAGE), MAX_ROWS)), signal);

  const headings = HEADINGS.map((spec) => spec.split(".")).map(([name, kind = ""]) => h(`th.${kind}`, { scope: "col" }, t(name)));
  return h("section", {},
    h("div.overview", {}, site.cameras && camerasPanel(signal), chart),
    h("div.card.stack", {},
      h("div.row.fields", {}, field("Search", search), field("From", since), field("To", until), h("span.grow"), links),
      h("table", {}, h("thead", {}, h("tr", {}, headings)), body), none, h("div", {}, more)));
}

function row(movement, site) {
  const [first] = movement.passes, direction = movement.kind ?? first.direction;
  const image = h("img", { src: `${snapshotOf(first)}?small=true`, alt: "", loading: "lazy", onerror: () => image.remove() });
  const href = `#review/${encodeURIComponent(first.id)}`;
  return h("tr", {},
    h("td", {}, h("a", { href, tabindex: "-1", "aria-hidden": "true" }, image)),
    h("td", {}, h("a", { href }, time(first.first_seen, site.zone))),
    h("td", {}, mark(first.text)),
    h("td", {}, badge(first.review ?? first.status)),
    h("td.wide", {}, direction && t(direction)),
    h("td.wide", {}, h("bdi", {}, movement.cameras.join(", "))),
    h("td.wide.soft", {}, h("bdi", {}, first.details.type)));
}

function drawChart(card, days) {
  const most = Math.max(1, ...days.map((one) => one.movements));
  const bars = days.map((one) => {
    const title = `${day(one.day)}: ${number(one.movements)}`;
    const label = days.length <= LABELLED_DAYS && one.movements && h("span", {}, number(one.movements));
    const bar = h("li", { title, "aria-label": title }, label);
    bar.style.height = `${(100 * one.movements) / most}%`;
    return bar;
  });
  const list = h("ol.chart", {}, bars);
  if (days.length > LABELLED_DAYS) list.style.gap = 0;
  const ends = days.length ? [days[0], days.at(-1)].map((one) => h("span", {}, day(one.day))) : [];
  fill(card, h("h2", {}, t("Movements by day")), list, h("div.row.axis", {}, ends));
}
