// Times a warm request to a worker that runs a small skill, beside an empty
// worker. The two take turns, so that a busy machine slows both alike.

import { once } from "node:events";
import { connect } from "node:net";
import { build, deploy, TOKEN, workerd } from "./support.js";

const [WARM_UP, REQUESTS, TURN] = [5000, 10_000, 100];
const body = JSON.stringify({ inputs: { numbers: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10] } });
const request = `POST /runs HTTP/1.1\r\nhost: worker\r\nauthorization: Bearer ${TOKEN}\r\ncontent-length: ${body.length}\r\n\r\n${body}`;

/** A bare socket, since the time of an HTTP client would be added to both and flatter the ratio. */
async function client({ url }, expected) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1").setNoDelay().setEncoding("utf8");
  cleanUps.push(() => socket.destroy());
  await once(socket, "connect");
  let [heard, done] = ["", undefined];
  socket.on("data", (chunk) => (heard += chunk).endsWith("}") && done());
  return async () => {
    const began = performance.now();
    heard = "";
    await new Promise((resolve) => ((done = resolve), socket.write(request)));
    if (!heard.includes(expected)) throw new Error(`the worker said: ${heard}`);
    return (performance.now() - began) * 1000;
  };
}

const cleanUps = [];
const t = { after: (cleanUp) => cleanUps.unshift(cleanUp) };
try {
  const workers = {
    empty: await client(await workerd(t, { script: 'export default { fetch: () => new Response("{}") };' }), "{}"),
    skill: await client(await deploy(t, build("sum", "--target=worker")), '"total":55'),
  };
  const times = { empty: [], skill: [] };
  for (let sent = 0; sent < WARM_UP + REQUESTS; sent += TURN) {
    for (const [name, send] of Object.entries(workers)) {
      for (let i = 0; i < TURN; i++) times[name].push(await send());
    }
  }
  const [empty, skill] = Object.values(times).map((all) => {
    const sorted = all.slice(WARM_UP).sort((a, b) => a - b);
    return { median: sorted[REQUESTS / 2], mean: sorted.reduce((sum, time) => sum + time) / REQUESTS };
  });
  for (const measure of ["median", "mean"]) {
    console.log(`${measure}: empty ${empty[measure].toFixed(0)} µs, skill ${skill[measure].toFixed(0)} µs, ratio ${(skill[measure] / empty[measure]).toFixed(2)}`);
  }
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
