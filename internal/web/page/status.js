// The readout, the health card and the alerts.

import {$, changes, element, fixed, signed, write} from "./text.js";

const pixels = 61;

const showAlerts = changes(alerts => $("alerts").replaceChildren(...alerts.map(text => element("li", "", text))));

// showLink greys out the page if there is a problem. A detail takes the place of the alerts, which are old.
export function showLink(problem, detail) {
  document.body.classList.toggle("stale", problem !== null);
  write("link", problem ?? "Live");
  if (detail) showAlerts([detail]);
}

export function showStatus(s) {
  write("name", s.name || "ommatid");
  document.title = `${s.name} ommatid${s.simulated ? " (simulated)" : ""}`;
  const replay = s.mode === "replay";
  write("source", s.simulated ? (replay ? "Simulated replay" : "Simulated data") : "Replay");
  $("source").hidden = !s.simulated && !replay;
  write("spectrum-note", s.at_rest ? "at rest: nothing to measure" : "against the gyro, over about 30 s");
  showReadout(s);
  showHealth(s);
  showAlerts([
    s.stale && "The rig is sending no frames.",
    s.recording.reason && `Disk: ${s.recording.reason}`,
    s.recording.low_disk && "The disk is nearly full.",
    ...s.faults.map(f => `${f.chip} ${f.fault.replace("_", " ")}: ${f.remedy}`),
  ].filter(Boolean));
}

function showReadout(s) {
  const yaw = s.valid ? s.yaw_dps : null;
  write("yaw", signed(yaw, 0));
  write("gyro", signed(s.gyro_yaw_dps, 0));
  write("estimator", s.estimators[0].name);
  write("sd", s.valid ? `± ${fixed(s.yaw_sd_dps, 1)}` : "cannot tell");
  for (const [id, dps] of [["yaw-bar", yaw], ["gyro-bar", s.gyro_yaw_dps]]) {
    $(id).setAttribute("x", Math.min(0, -dps));
    $(id).setAttribute("width", Math.abs(dps));
  }
  $("scores").replaceChildren(...s.estimators.map(e => {
    const cells = [e.name, signed(e.yaw_dps, 1), fixed(e.rms_error_dps, 1), s.at_rest ? "at rest" : fixed(e.snr["0-2Hz"], 1)];
    return element("tr", e.name, ...cells.map(text => element("td", "", text)));
  }));
}

function showHealth(s) {
  const show = (id, text, look = "") => (write(id, text), $(id).className = look);
  const r = s.recording, lostShare = s.lost / (s.lost + s.frames);
  show("lost", s.lost ? `${fixed(s.lost, 0)} (${fixed(100 * lostShare, 1)}%)` : "0", lostShare > 0.01 ? "alarm" : "");
  show("frames", fixed(s.frames, 0));
  show("disk", r.disk_known ? `${fixed(r.minutes_left, 0)} min` : "no disk", r.low_disk || !r.disk_known ? "alarm" : "");
  if (r.state === "idle") show("sync", "–");
  else if (r.state === "stalled" || r.state === "stopped") show("sync", `${fixed(r.sync_age_s, 0)} s ago`, "alarm");
  else show("sync", r.frames ? `${fixed(r.sync_age_s, 1)} s ago` : "not yet", r.frames ? "good" : "");
  show("pixels", `${pixels - s.bad_pixels.length} of ${pixels}`, s.bad_pixels.length ? "alarm" : "");
  show("pixel-snr", fixed(s.photodiode_snr, 0));
}
