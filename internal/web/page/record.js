// The recorder's controls, and the list of recordings.

import {post, prefix} from "./daemon.js";
import {$, changes, clock, element, fixed, write} from "./text.js";

const noticeMs = 4000;
let running = false, noticeUntil = 0;

// showRecorder takes a status, or null while the link is down. The controls stay, since a poor link may yet carry a command.
export function showRecorder(status) {
  if (!status) return write("state", "State unknown");
  const r = status.recording, length = clock((r.frames + r.lost) / status.rate_hz);
  running = r.state !== "idle" && r.state !== "saving";
  $("controls").dataset.state = r.state;
  write("state", {idle: "Not recording", recording: `● Recording ${length}`, saving: "Saving", stalled: "Disk stalled", stopped: "Disk failed"}[r.state]);
  write("submit", running ? "Mark" : "Record");
  $("words").placeholder = running ? "Marker" : "Name of the walk";
  if (Date.now() > noticeUntil) write("detail", r.state === "idle" ? "" : r.name ?? "");
}

// command tells the user how it went, and reports whether it did.
async function command(path, body, done) {
  const failure = await post(path, body).then(() => null, error => error.refused ? error.message : "No answer from the rig");
  write("detail", failure ?? done);
  noticeUntil = Date.now() + noticeMs;
  return !failure;
}

// localTime keeps this device's time zone, so that a recording is named by the time on the user's watch.
function localTime() {
  const eastMin = -new Date().getTimezoneOffset();
  const zone = (eastMin < 0 ? "-" : "+") + new Date(Math.abs(eastMin) * 60e3).toISOString().slice(11, 16);
  return new Date(Date.now() + eastMin * 60e3).toISOString().replace("Z", zone);
}

$("command").onsubmit = async event => {
  event.preventDefault();
  const words = $("words").value;
  const sent = running ? command("record/marker", {text: words}, "Marked") : command("record/start", {name: words, time: localTime()}, "");
  if (await sent && $("words").value === words) $("words").value = "";
};

// The knob must travel the whole way. A pocket can tap and press, but it does not slide.
const slider = $("slider"), longestJump = 60;
let travelled = 0;
const letGo = () => slider.value = travelled = 0;
slider.onpointerup = slider.onpointercancel = slider.ontouchend = slider.onblur = letGo;
slider.oninput = () => {
  if (slider.valueAsNumber - travelled > longestJump) return letGo();
  const arrived = slider.valueAsNumber === 100 && travelled < 100;
  travelled = slider.valueAsNumber;
  if (arrived) command("record/stop", {}, "").then(letGo);
};

const verdictLooks = {"usable": "", "usable with flaws": "flawed", "not usable": "unusable"};

function row(entry) {
  const facts = [entry.verdict && clock(entry.duration_s), `${fixed(entry.bytes / 1e6, 1)} MB`, entry.simulated && "simulated", ...entry.reasons ?? []];
  const link = element("a", "", "Download");
  Object.assign(link, {href: `${prefix}recordings/${encodeURIComponent(entry.name)}.zip`, download: "", hidden: entry.active});
  return element("li", "",
    element("div", "", element("b", "", entry.name), element("small", "", facts.filter(Boolean).join(" · "))),
    element("span", `tag ${verdictLooks[entry.verdict] ?? "pending"}`, entry.verdict ?? (entry.active ? "recording" : "checking")),
    link);
}

export const showRecordings = changes(entries => $("recordings").replaceChildren(...entries.map(row)));
