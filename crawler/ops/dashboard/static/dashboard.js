"use strict";

const REFRESH_MS = 15000;
const RETRY_MS = 2000;

// The page around this one: Airflow's, or this one itself when it stands alone.
const outer = window.frameElement ? window.parent.document : document;

if (outer !== document) {
  const followTheme = () => {
    document.documentElement.style.colorScheme = outer.documentElement.classList.contains("dark") ? "dark" : "light";
  };
  followTheme();
  new MutationObserver(followTheme).observe(outer.documentElement, { attributeFilter: ["class"] });

  // A frame's own history is lost in a reload, so each page gets an entry in Airflow's. Airflow then writes its address.
  const visit = (url) => {
    const { history, location: address } = window.parent;
    history.pushState({ ...history.state, idx: (history.state?.idx ?? 0) + 1 }, "", address.href);
    location.replace(url);
  };
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    // Airflow's frame may neither open a tab nor leave, so the page around it does.
    if (link.target) outer.importNode(link).click();
    else visit(link.href);
  });
  document.addEventListener("submit", (event) => {
    if (event.target.id === "start") return;
    event.preventDefault();
    const url = new URL(event.target.getAttribute("action") ?? "", location.href);
    url.search = new URLSearchParams([...new FormData(event.target)].filter(([, value]) => value));
    visit(url);
  });
}

function offerCompletions(input) {
  let timer;
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const response = await fetch(`${input.dataset.complete}?${new URLSearchParams(new FormData(input.form))}`);
      if (!response.ok) return;
      const { titles, companies } = await response.json();
      input.list.replaceChildren(...Object.keys({ ...titles, ...companies }).map((text) => new Option(text)));
    }, 250);
  });
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("input[data-complete]").forEach(offerCompletions);
  if (matchMedia("(max-width: 860px)").matches) {
    for (const details of document.querySelectorAll("details[data-fold]")) details.open = false;
  }
  if (document.getElementById("renewing")) setTimeout(refresh, RETRY_MS);
});

function isBeingFilledIn(main) {
  return main.querySelector("form:focus-within") !== null;
}

async function refresh() {
  const main = document.querySelector("main[data-live]");
  if (!main || document.hidden || !getSelection().isCollapsed) return;
  const notice = document.getElementById("offline");
  try {
    const response = await fetch(location.href, { headers: { Accept: "text/html" }, signal: AbortSignal.timeout(30000) });
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
    notice.textContent = response.status === 401 ? "Out of date: log in again" : "Out of date: the server failed";
    notice.hidden = Boolean(fresh);
    if (fresh && !isBeingFilledIn(main)) {
      const focused = [...main.querySelectorAll("a")].indexOf(document.activeElement);
      main.replaceWith(fresh);
      fresh.querySelectorAll("a")[focused]?.focus({ preventScroll: true });
      if (fresh.querySelector("#renewing")) setTimeout(refresh, RETRY_MS);
    }
  } catch {
    notice.textContent = "Out of date: Airflow does not answer";
    notice.hidden = false;
  }
}

setInterval(refresh, REFRESH_MS);
document.addEventListener("visibilitychange", refresh);
