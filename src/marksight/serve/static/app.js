// The frame of the page: its language, its theme, signing in, and which view shows.

import { get, request, url } from "./api.js";
import { movementsView } from "./movements.js";
import { field, fill, h, toast } from "./parts.js";
import { readView } from "./read.js";
import { reviewView } from "./review.js";
import { language, t } from "./words.js";

const VIEWS = { read: ["Read", readView], movements: ["Movements", movementsView], review: ["Review", reviewView] };
const root = document.documentElement, main = document.querySelector("main");
let site, leaving;

function header() {
  const dark = (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
  const other = language === "fa" ? "en" : "fa";
  const links = Object.entries(VIEWS).map(([name, [title]]) =>
    h("a", { href: `#${name}`, "aria-current": name === current() && "page" }, t(title)));
  const switchLanguage = () => {
    localStorage.language = other;
    location.reload();
  };
  const switchTheme = () => {
    localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
    header().querySelector("#theme").focus();
  };
  return fill(
    document.querySelector("header"),
    h("h1", {}, h("img", { src: "static/icon.svg", alt: "" }), "marksight"),
    h("nav", {}, links),
    h("div", {},
      h("button", { lang: other, onclick: switchLanguage }, other === "fa" ? "فارسی" : "English"),
      h("button", { id: "theme", onclick: switchTheme }, t(dark ? "Light" : "Dark"))),
  );
}

function current() {
  const name = location.hash.slice(1).split("/")[0];
  return Object.hasOwn(VIEWS, name) ? name : site?.log ? "movements" : "read";
}

function show() {
  leaving?.abort();
  leaving = new AbortController();
  const inNavigation = document.activeElement.closest("nav");
  header();
  if (inNavigation) document.querySelector("[aria-current]").focus();
  const needsLog = current() !== "read" && !site.log;
  const absent = () => h("p.card.empty", {}, t("No movement log is open. Start the server with a camera file or --log."));
  fill(main, needsLog ? absent() : VIEWS[current()][1](site, leaving.signal));
}

function signIn() {
  const token = h("input", { type: "password", autocomplete: "current-password", required: true, dir: "ltr" });
  const onsubmit = (event) => {
    event.preventDefault();
    request(url("session"), { method: "POST", headers: { Authorization: `Bearer ${encodeURI(token.value.trim())}` } })
      .then(start, (error) => toast(error.status === 401 ? t("The token is wrong.") : error.message));
  };
  const row = h("div.row.fields", {}, field("Token", token), h("button.primary", {}, t("Sign in")));
  fill(main, h("form.card.stack", { onsubmit }, h("p", {}, t("This server needs its token.")), row));
  token.focus();
}

async function start() {
  site = await get("site");
  onhashchange = show;
  show();
}

onunhandledrejection = (event) => {
  event.preventDefault();
  if (event.reason.status === 401) signIn();
  else toast(event.reason.message);
};
root.lang = language;
root.dir = language === "fa" ? "rtl" : "ltr";
if (localStorage.theme) root.dataset.theme = localStorage.theme;
header();
start();
