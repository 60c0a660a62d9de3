// Makes HTTP requests to the gateway.

const UNREACHABLE = "Inglenook cannot be reached. Check that the box is on, and try again.";

/** A failed request. Its message can be shown to the user. */
export class ApiError extends Error {
  /** @param {string} message @param {number} status 0 if there was no answer */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {string} method @param {string} path @param {object} [body] */
export async function request(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new ApiError(UNREACHABLE, 0);
  });
  if (response.ok) return response;
  const isJson = response.headers.get("Content-Type") === headers["Content-Type"];
  const message = isJson ? (await response.json()).error : await response.text();
  throw new ApiError(message || UNREACHABLE, response.status);
}

/** @param {string} method @param {string} path @param {object} [body] */
export async function requestJson(method, path, body) {
  return (await request(method, path, body)).json();
}
