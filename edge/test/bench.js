// Times a warm request to a worker that runs a small skill, beside an empty
// worker. The two take turns, so that a busy machine slows both alike.

import { once } from "node:events";
import { connect } from "node:net";
import { build, deploy, TOKEN, workerd } from "./support.js";

const [WARM_UP, REQUESTS, TURN] = [5000, 10_000, 20];
const body = JSON.stringify({ inputs: { numbers: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10] } });
const request = `POST /runs HTTP/1.1\r\nhost: worker\r\nauthorization: Bearer ${TOKEN}\r\ncontent-length: ${body.length}\r\n\r\n${body}`;

const cleanUps = [];
const t = { after: (cleanUp) => cleanUps.unshift(cleanUp) };

/** A bare socket, since the time of an HTTP client would be added to both and flatter the ratio. */
async function client({ url }, expected) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1").setNoDelay().setEncoding("utf8");
  t.after(() => socket.destroy());
  await once(socket, "connect");
  let heard, done;
  socket.on("data", (chunk) => (heard += chunk).endsWith("}") && done()).on("close", () => done?.());
  return async () => {
    const began = performance.now();
    heard = "";
    await new Promise((resolve, reject) => ((done = resolve), socket.write(request, (error) => error && reject(error))));
    if (!heard.includes(expected)) throw new Error(`the worker said: ${heard}`);
    return (performance.now() - began) * 1000;
  };
}

try {
  const workers = [await workerd(t, { script: 'export default { fetch: () => new Response("{}") };' }), await deploy(t, build("sum", "--target=worker"))];
  const clients = [await client(workers[0], "{}"), await client(workers[1], '"total":55')];
  const times = clients.map(() => []);
  for (let sent = 0; sent < WARM_UP + REQUESTS; sent += TURN) {
    for (const [n, send] of clients.entries()) {
      for (let i = 0; i < TURN; i++) times[n].push(await send());
    }
  }
  const [empty, skill] = times.map((all) => all.slice(WARM_UP).sort((a, b) => a - b));
  for (const percentile of [10, 50, 90]) {
    const [base, time] = [empty, skill].map((sorted) => sorted[(REQUESTS * percentile) / 100]);
    console.log(`percentile ${percentile}: empty ${base.toFixed(0)} µs, skill ${time.toFixed(0)} µs, ratio ${(time / base).toFixed(2)}`);
  }
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
