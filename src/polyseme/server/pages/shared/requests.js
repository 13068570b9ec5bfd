// @ts-check
export class Unreachable extends Error {
  message = "The server cannot be reached. Is polyseme still running?";
}

/** The server answered, with a status that is not a success. */
export class Refused extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * The response, or an error whose message is fit to show.
 * @param {string} route
 * @param {RequestInit} [options]
 */
export async function request(route, options) {
  const response = await fetch(route, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Unreachable();
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const message = detail ?? `The server failed (${response.status}). Its terminal says why.`;
  throw new Refused(message, response.status);
}

/** @type {(route: string, body: unknown, signal?: AbortSignal) => Promise<Response>} */
export const post = (route, body, signal) =>
  request(route, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal,
  });

/** @type {(route: string, body: unknown, signal?: AbortSignal) => Promise<any>} */
export const postJson = async (route, body, signal) => (await post(route, body, signal)).json();
