// A client that knows only visavis.proto. Each photo is one camera.
//
//   npm install
//   export VISAVIS_KEY=...
//   node client.js enroll ada ada.jpg
//   node client.js verify ada left.jpg right.jpg

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const PROTO = fileURLToPath(new URL("../../proto/visavis_api/v1/visavis.proto", import.meta.url));
const EXIT_STATUS = { OUTCOME_ACCEPT: 0, OUTCOME_REJECT: 1, OUTCOME_UNDECIDED: 3 };
const DEADLINE_MS = 60_000;

const { VisavisService } = grpc.loadPackageDefinition(protoLoader.loadSync(PROTO, { enums: String })).visavis_api.v1;
// Beyond loopback, use grpc.credentials.createSsl().
const client = new VisavisService(process.env.VISAVIS_SERVER ?? "127.0.0.1:50051", grpc.credentials.createInsecure());

async function run(method, subject, paths) {
  const photos = paths.map((path, index) => ({ camera: `photo ${index + 1}`, data: readFileSync(path) }));
  const metadata = new grpc.Metadata();
  metadata.set("authorization", `Bearer ${process.env.VISAVIS_KEY}`);
  const call = client[method](metadata, { deadline: Date.now() + DEADLINE_MS });
  call.write({ start: { subject, cameras: photos.map(({ camera }) => ({ id: camera })) } });

  let result;
  for await (const response of call) {
    if (response.opened) {
      for (const photo of photos) call.write({ frame: { ...photo, time: 0, encoding: "ENCODING_IMAGE" } });
      call.end();
    }
    result = response.enrolled ?? response.decision;
  }
  return result;
}

try {
  const [method, subject, ...paths] = process.argv.slice(2);
  if (!["enroll", "verify"].includes(method)) throw new Error("usage: node client.js enroll|verify SUBJECT PHOTO...");
  const result = await run(method, subject, paths);
  console.log(method === "enroll" ? `enrolled ${result.subject.id}` : `${result.outcome} ${result.reason}`);
  if (method === "verify") process.exitCode = EXIT_STATUS[result.outcome] ?? 2;
} catch (error) {
  console.error(error.details ?? error.message);
  process.exitCode = 2;
} finally {
  client.close();
}
