// The kinds of camera. Each has a `name`, a `view` to show, its `declaration`, and `pictures(run)`, which yields
// [time, picture file] until the source ends or `run.going` turns false. Only `close` releases a webcam.

import { element } from "./dom.js";

const FRAME_S = 1 / 15;
const LONGEST_SIDE = 1280;
const WEBCAM_PROBLEMS = {
  NotAllowedError: "the browser may not use the webcam; allow it in the address bar, or add photos or clips",
  NotFoundError: "no webcam was found; connect one, or add photos or clips",
  NotReadableError: "the webcam is in use; close the program that has it",
};

const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

function happened(target, event) {
  return new Promise((resolve, reject) => {
    target.addEventListener(event, resolve, { once: true });
    target.onerror = () => reject(new Error("the browser cannot play this clip; use MP4 or WebM, or the command line"));
  });
}

function snapshot(video, canvas) {
  const scale = Math.min(1, LONGEST_SIDE / Math.max(video.videoWidth, video.videoHeight));
  canvas.width = Math.round(video.videoWidth * scale);
  canvas.height = Math.round(video.videoHeight * scale);
  canvas.getContext("2d").drawImage(video, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.92));
}

async function webcamStream(taken) {
  if (!navigator.mediaDevices) throw new Error("browsers offer a webcam only over HTTPS or on localhost; open it so");
  const video = { width: { ideal: 1280 }, height: { ideal: 720 }, facingMode: "user" };
  if (taken.length) {
    const devices = await navigator.mediaDevices.enumerateDevices();
    const free = devices.find(({ kind, deviceId }) => kind === "videoinput" && !taken.includes(deviceId));
    if (!free) throw new Error("every webcam is already added; connect another, or add photos or clips");
    video.deviceId = { exact: free.deviceId };
  }
  return navigator.mediaDevices.getUserMedia({ video }).catch(({ name }) => {
    throw new Error(WEBCAM_PROBLEMS[name] ?? `the webcam did not start (${name}); reconnect it`);
  });
}

// `taken` lists the devices that are in use.
export async function webcam(taken) {
  const stream = await webcamStream(taken);
  const [track] = stream.getVideoTracks();
  const view = element("video", { srcObject: stream, muted: true, playsInline: true, autoplay: true });
  await view.play();
  return {
    name: "Webcam",
    view,
    ratio: view.videoWidth / view.videoHeight,
    device: track.getSettings().deviceId,
    declaration: { live: true },
    close: () => track.stop(),
    async *pictures(run) {
      const canvas = element("canvas");
      while (run.going) {
        const time = run.elapsed;
        const delivering = track.readyState === "live" && !track.muted;
        const picture = delivering && !run.congested && (await snapshot(view, canvas));
        if (picture) yield [time, picture];
        await sleep(time + FRAME_S - run.elapsed);
      }
    },
  };
}

// A clip is stepped through, not played, so that a slow machine sends the same frames as a fast one.
async function clip(file) {
  const view = element("video", { src: URL.createObjectURL(file), muted: true, playsInline: true, preload: "auto" });
  await happened(view, "loadeddata");
  return {
    name: file.name,
    view,
    ratio: view.videoWidth / view.videoHeight,
    close: () => URL.revokeObjectURL(view.src),
    async *pictures(run) {
      const canvas = element("canvas");
      for (let index = 0; run.going && index * FRAME_S < view.duration; index++) {
        const time = index * FRAME_S;
        view.currentTime = time;
        await happened(view, "seeked");
        const picture = await snapshot(view, canvas);
        if (!picture) throw new Error(`${file.name} has no picture that the browser can show; use MP4 or WebM`);
        while (run.going && (run.congested || run.elapsed < time)) await sleep(0.01);
        yield [time, picture];
      }
    },
  };
}

// The file goes as it is. The server reads more formats than a browser shows.
async function photo(file) {
  const image = element("img", { src: URL.createObjectURL(file), alt: "" });
  const shown = await image.decode().then(() => true, () => false);
  return {
    name: file.name,
    view: shown ? image : element("p", { className: "empty" }, "No preview"),
    ratio: shown ? image.naturalWidth / image.naturalHeight : undefined,
    close: () => URL.revokeObjectURL(image.src),
    async *pictures() {
      yield [0, file];
    },
  };
}

export const fromFile = (file) => (file.type.startsWith("video/") ? clip(file) : photo(file));

export function serverCamera(name) {
  const view = element("p", { className: "empty" }, "The server reads this camera. Its pictures stay there.");
  return { name, view, declaration: { named: true, live: true }, close() {} };
}
