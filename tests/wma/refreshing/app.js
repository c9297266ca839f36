// The shop as an app. `build` says how to ask for its data today.

const build = JSON.parse(document.querySelector("main").dataset.build);
const token = document.querySelector("meta[name=csrf-token]")?.content;
const find = (selector) => document.querySelector(selector);

async function ask(operationName, path, variables) {
  const headers = token ? { "X-CSRF-Token": token } : {};
  const post = (url, body) => {
    const json = { ...headers, "Content-Type": "application/json" };
    return fetch(url, { method: "POST", headers: json, body: JSON.stringify(body) });
  };
  if (build.hash) {
    const extensions = { persistedQuery: { version: 1, sha256Hash: build.hash[operationName] } };
    return (await (await post("/graphql", { operationName, variables, extensions })).json()).data;
  }
  if (build.posts && !variables.id) return (await post(`${path}/search`, variables)).json();
  const url = variables.id
    ? `${path}/${variables.id}`
    : `${path}?${new URLSearchParams(variables)}`;
  return (await fetch(url, { headers })).json();
}

async function list(position) {
  const given = {
    [build.q]: find("input").value,
    [build.craft]: find("select")?.value,
    [build.position]: position,
  };
  const variables = Object.fromEntries(Object.entries(given).filter(([, value]) => value));
  const answer = await ask("ItemsQuery", build.api, variables);
  const rows = answer.items ?? answer.result.edges.map((edge) => edge.node);
  const card = (row) =>
    `<li><a href="${build.path}/${row.id}">${row[build.title]}</a> <span>${row.craft}</span>
    <span>${row.weight}</span></li>`;
  find("ul").innerHTML = rows.map(card).join("");
  const after = {
    page: (position ?? 1) + 1,
    offset: (position ?? 0) + rows.length,
    after: answer.next,
  };
  find("#next").hidden = !(answer.has_more ?? answer.next);
  find("#next").onclick = () => list(after[build.position]);
}

async function record(id) {
  const answer = await ask("ItemQuery", build.api, { id });
  const item = answer.item ?? answer;
  find("article").innerHTML = `<h2>${item[build.title]}</h2>
    <p>${item.craft}, ${item.weight}, ${item.serial}</p>`;
}

if (find("article")) {
  record(Number(location.pathname.split("/").pop()));
} else {
  find("form").onsubmit = (event) => (event.preventDefault(), list());
  find("form").onchange = (event) => event.target.matches("select") && list();
  list();
}
