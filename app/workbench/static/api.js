// Talking to the server. A failure is thrown as an Error whose message is meant for the user.

const pageKey = document.querySelector("meta[name=page-key]").content;

export async function send(url, options = {}) {
  const name = encodeURIComponent(document.getElementById("reviewer").value);
  const headers = { "X-Ichnos-Page": pageKey, "X-Ichnos-Name": name, ...options.headers };
  let response;
  try {
    response = await fetch(url, { ...options, headers });
  } catch {
    throw new Error("The workbench does not answer. Is “ichnos serve” still running?");
  }
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `The workbench refused that (${response.statusText}).`);
}

export const get = async (url) => (await send(url)).json();

export async function post(url, fields = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await send(url, { method: "POST", headers, body: JSON.stringify(fields) })).json();
}
