// A single-page app that keeps its token in sessionStorage.

const view = document.getElementById("view");
const opener = document.getElementById("open");

async function showJobs() {
  const { pass } = JSON.parse(sessionStorage.getItem("kiln") ?? "{}");
  if (!pass) return;
  const answer = await fetch("API_ORIGIN/jobs", { headers: { authorization: `Bearer ${pass}` } });
  const rows = (await answer.json()).map(({ name, state }) => `<tr><td>${name}<td>${state}`);
  opener.remove();
  view.innerHTML = `<table><thead><tr><th>Name<th>State</thead>${rows.join("")}</table>`;
}

/** With no form element, Enter does nothing. */
function showLogin() {
  view.innerHTML = "<input name=email><input type=password><button>Sign in</button><p role=alert>";
  view.querySelector("button").onclick = async () => {
    const body = view.querySelector("[type=password]").value;
    const answer = await fetch("API_ORIGIN/tokens", { method: "POST", body });
    view.querySelector("p").textContent = answer.ok ? "" : "Try again.";
    if (answer.ok) sessionStorage.setItem("kiln", await answer.text());
    await showJobs();
  };
}

opener.onclick = showLogin;
showJobs();
