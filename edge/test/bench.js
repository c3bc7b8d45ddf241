// Times a warm request to a worker that runs a small skill, beside an empty worker
// and one that only reads the request. They take turns, so that a busy machine slows all alike.

import { once } from "node:events";
import { connect } from "node:net";
import { build, deploy, TOKEN, workerd } from "./support.js";

const [WARM_UP, REQUESTS, TURN] = [3000, 3000, 20];
const body = JSON.stringify({ inputs: { numbers: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10] } });
const authorization = `Bearer ${TOKEN}`;

const cleanUps = [];
const t = { after: (cleanUp) => cleanUps.unshift(cleanUp) };

/** Each returns a function that sends the request. A client's own time counts on both sides, so the bare socket is the stricter test. */
const clients = {
  async socket(url) {
    const request = `POST /runs HTTP/1.1\r\nhost: worker\r\nauthorization: ${authorization}\r\ncontent-length: ${body.length}\r\n\r\n${body}`;
    const socket = connect(Number(new URL(url).port), "127.0.0.1").setNoDelay().setEncoding("utf8");
    t.after(() => socket.destroy());
    await once(socket, "connect");
    let heard, done;
    socket.on("data", (chunk) => (heard += chunk).endsWith("}") && done(heard)).on("close", () => done?.(heard));
    return () => new Promise((resolve, reject) => {
      [heard, done] = ["", resolve];
      socket.write(request, (error) => error && reject(error));
    });
  },
  fetch: (url) => async () => (await fetch(`${url}/runs`, { method: "POST", headers: { authorization }, body })).text(),
};

async function medians(client, workers) {
  const sides = await Promise.all(workers.map(async ({ url, expected }) => ({ send: await client(url), expected, times: [] })));
  for (let sent = 0; sent < WARM_UP + REQUESTS; sent += TURN) {
    for (const { send, expected, times } of sides) {
      for (let i = 0; i < TURN; i++) {
        const began = performance.now();
        const response = await send();
        times.push((performance.now() - began) * 1000);
        if (!response.includes(expected)) throw new Error(`the worker said: ${response}`);
      }
    }
  }
  return sides.map(({ times }) => times.slice(WARM_UP).sort((a, b) => a - b)[REQUESTS / 2]);
}

try {
  const workers = [
    { ...(await workerd(t, { script: 'export default { fetch: () => new Response("{}") };' })), expected: "{}" },
    { ...(await workerd(t, { script: "export default { fetch: async (request) => (await request.arrayBuffer(), Response.json({})) };" })), expected: "{}" },
    { ...(await deploy(t, build("sum", "--target=worker"))), expected: '"total":55' },
  ];
  for (const [name, client] of Object.entries(clients)) {
    const [empty, reader, skill] = await medians(client, workers);
    console.log(`by ${name}: median ${empty.toFixed(0)} µs empty, ${reader.toFixed(0)} µs to read the request, ${skill.toFixed(0)} µs with the skill, ratio ${(skill / empty).toFixed(2)}`);
  }
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
