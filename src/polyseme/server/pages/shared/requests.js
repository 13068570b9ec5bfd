export class Unreachable extends Error {
  message = "The server cannot be reached. Is polyseme still running?";
}

/** The response, or an error whose message is fit to show. */
export async function request(route, options) {
  const response = await fetch(route, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Unreachable();
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const message = detail ?? `The server failed (${response.status}). Its terminal says why.`;
  throw Object.assign(new Error(message), { status: response.status });
}

export const post = (route, body, signal) =>
  request(route, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal,
  });

export const postJson = async (...parts) => (await post(...parts)).json();
