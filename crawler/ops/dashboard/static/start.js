"use strict";

// Sends the form to Airflow's API as the user who is logged in, so that its permissions and audit log apply.
const form = document.getElementById("start");
const { dag, page } = form.dataset;
const notice = document.getElementById("notice");
const unpause = document.getElementById("unpause");

async function ask(method, url, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(url, { method, headers, body: body && JSON.stringify(body) });
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  const known = { 401: "Log in to Airflow again.", 403: "Your role in Airflow may not do this.", 404: "Airflow does not have this DAG yet." };
  throw new Error(known[response.status] ?? `Airflow refused it: ${JSON.stringify(answer.detail ?? response.status)}`);
}

function say(message) {
  notice.textContent = message;
  notice.hidden = !message;
}

ask("GET", dag).then((found) => (unpause.hidden = !found.is_paused), (error) => say(error.message));

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const conf = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
  if (conf.from > conf.to) return say("From must come before To, or be the same day.");
  const button = form.querySelector("button");
  button.disabled = true;
  try {
    if (!unpause.hidden && unpause.control.checked) await ask("PATCH", `${dag}?update_mask=is_paused`, { is_paused: false });
    const run = await ask("POST", `${dag}/dagRuns`, { logical_date: null, conf });
    say("");
    document.getElementById("run").href = `${page}/runs/${encodeURIComponent(run.dag_run_id)}`;
    document.getElementById("started").hidden = false;
  } catch (error) {
    say(error.message);
    button.disabled = false;
  }
});
