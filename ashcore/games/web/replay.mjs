// Plays fights under Node. The kernel's text and the fights come as JSON on standard input.

import { createHash } from "node:crypto";
import { text } from "node:stream/consumers";

/** @import { Spec } from "./kernel.js" */
/** @type {{kernel: string, batches: {spec: Spec, fights: [number, string[]][]}[]}} */
const job = JSON.parse(await text(process.stdin));

/** @type {typeof import("./kernel.js")} */
const { play, report } = await import(`data:text/javascript,${encodeURIComponent(job.kernel)}`);

const reports = job.batches.flatMap(({ spec, fights }) =>
  fights.map(([seed, actions]) => report(play(spec, seed, actions))),
);
const kernelHash = createHash("sha256").update(job.kernel).digest("hex");
process.stdout.write(JSON.stringify({ kernelHash, reports }));
