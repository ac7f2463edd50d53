// Requests to the command that serves this page. Their paths are relative, so each carries the address's secret.

const STOPPED =
  "The review's command has stopped, so nothing more can be saved here. Your earlier verdicts are safe. " +
  "Run `ripieno review` again, and open the new address.";

class Refusal extends Error {
  constructor(message, { isStopped = false, row = null } = {}) {
    super(message);
    this.isStopped = isStopped;
    // The row as it now stands, if it changed after it was shown.
    this.row = row;
  }
}

export async function ask(path, body = {}) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let reply, text;
  try {
    reply = await fetch(path, post);
    text = await reply.text();
  } catch {
    throw new Refusal(STOPPED, { isStopped: true });
  }
  if (reply.ok) return JSON.parse(text);
  // Another review has taken the port, and has another secret.
  if (reply.status === 403) throw new Refusal(STOPPED, { isStopped: true });
  if (reply.status === 409) throw new Refusal("", JSON.parse(text));
  throw new Refusal(text);
}
