import {follow, poll} from "./daemon.js";
import {addFrames, showAnalysis} from "./charts.js";
import {showEye} from "./eye.js";
import {showRecorder, showRecordings} from "./record.js";
import {showLink, showStatus} from "./status.js";

const staleMs = 700;
let heardAt, silence;

function hear(status) {
  heardAt = Date.now();
  showStatus(status);
  showRecorder(status);
  showLink(status.stale || status.age_s * 1000 > staleMs ? "No frames" : null);
  clearTimeout(silence);
  silence = setTimeout(lose, staleMs);
}

function lose(error) {
  if (error?.refused) showLink("Refused", error.message);
  else if (heardAt) showLink("Stale", `No link to the rig since ${new Date(heardAt).toLocaleTimeString()}. Reconnecting. A recording does not need this page.`);
  showRecorder(null);
}

poll("status", 100, hear, lose);
poll("eye", 40, showEye);
poll("analysis", 1000, showAnalysis);
poll("recordings", 2000, showRecordings);
follow(100, addFrames);
