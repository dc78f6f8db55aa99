// The traces, the SNR spectrum and the map.

import {$, write} from "./text.js";

const colour = name => getComputedStyle(document.body).getPropertyValue(`--${name}`);
const font = "13px system-ui, sans-serif";
const ticks = (_, values) => values.map(v => v === null ? "" : String(v).replace("-", "−"));

const axis = options => ({
  font, labelFont: font, labelSize: 18, size: 42, gap: 4, stroke: colour("ink"), values: ticks,
  grid: {stroke: colour("rule"), width: 1}, ticks: {show: false}, ...options,
});
const line = (name, width = 2) => ({stroke: colour(name), width, points: {show: false}});

function chart(id, options) {
  const plot = new uPlot({width: 0, height: 0, padding: [8, 14, 0, 0], legend: {show: false}, cursor: {show: false}, ...options}, options.series.map(() => []), $(id));
  new ResizeObserver(([{contentRect}]) => plot.setSize({width: contentRect.width, height: contentRect.height})).observe($(id));
  return plot;
}

const windowS = 5;
// No line is drawn across a longer gap.
const gapS = 0.1;
let frames = [], drawing = false;

const traces = chart("traces", {
  scales: {
    x: {time: false, range: [-windowS, 0]},
    y: {range: (_, low, high) => [-1, 1].map(sign => sign * ([10, 20, 50, 100, 200, 300, 400, 600].find(top => top > Math.max(-low, high)) ?? 1000))},
  },
  axes: [axis({size: 22, incrs: [1], values: (u, values) => ticks(u, values).map(text => `${text} s`)}), axis()],
  series: [{}, {...line("band", 1), auto: false}, {...line("band", 1), auto: false}, line("ink", 2.5), line("estimate", 1.5)],
  bands: [{series: [1, 2], fill: colour("band")}],
});

export function addFrames(batch) {
  for (const frame of batch) {
    const step = frame.t_s - frames.at(-1)?.t_s;
    if (step < 0) frames = []; // the daemon has restarted
    else if (step > gapS) frames.push({t_s: frame.t_s - step / 2});
    frames.push(frame);
  }
  frames = frames.filter(frame => frame.t_s >= frames.at(-1).t_s - windowS);
  if (!drawing) setTimeout(drawTraces, 40);
  drawing = true;
}

function drawTraces() {
  drawing = false;
  const name = document.querySelector("#axes :checked").value, valid = name === "yaw" ? "valid" : `${name}_valid`;
  const estimate = sds => frames.map(f => f[valid] ? f[`${name}_dps`] + sds * f[`${name}_sd_dps`] : null);
  const times = frames.map(f => f.t_s - frames.at(-1).t_s);
  traces.setData([times, estimate(2), estimate(-2), frames.map(f => f[`gyro_${name}_dps`] ?? null), estimate(0)]);
}
$("axes").onchange = drawTraces;

// Anything lower runs along the bottom.
const leastSNR = 0.1;

const spectrum = chart("spectrum", {
  scales: {x: {time: false, distr: 3, range: () => [0.5, 50]}, y: {distr: 3, range: () => [leastSNR, 1e4]}},
  axes: [
    axis({size: 22, label: "Frequency (Hz)", splits: () => [0.5, 1, 2, 5, 10, 20, 50], filter: (_, splits) => splits}),
    axis({size: 48, splits: () => [0.1, 1, 10, 100, 1000, 1e4], filter: (_, splits) => splits}),
  ],
  series: [{}, line("estimate", 2.5), line("local", 2.5)],
});

let bins;

// The map is drawn bin by bin, so its axes are linear near zero and logarithmic beyond.
function binAxis(label, size, edgesKey, marks) {
  const place = value => {
    const edges = bins[edgesKey], i = edges.findLastIndex(edge => edge <= value);
    return (i + (value - edges[i]) / (edges[i + 1] - edges[i])) / (edges.length - 1);
  };
  return axis({label, size, splits: () => bins ? marks.map(place) : [], values: u => ticks(u, marks)});
}

// The ends of these ramps are those of .scale in style.css.
function mapColour(dps) {
  const middle = [238, 236, 230], end = dps < 0 ? [5, 60, 170] : [180, 10, 30], part = Math.min(1, Math.abs(dps) / 150);
  return `rgb(${middle.map((m, i) => m + (end[i] - m) * part).join(" ")})`;
}

function drawBins({ctx, bbox}) {
  const count = bins?.yaw_dps.length;
  const x = i => Math.round(bbox.left + bbox.width * i / count), y = j => Math.round(bbox.top + bbox.height * (1 - j / count));
  ctx.save();
  bins?.yaw_dps.forEach((column, i) => column.forEach((dps, j) => {
    if (dps === null) return;
    ctx.fillStyle = mapColour(dps);
    ctx.fillRect(x(i), y(j + 1), x(i + 1) - x(i), y(j) - y(j + 1));
  }));
  ctx.restore();
}

const map = chart("map", {
  scales: {x: {time: false, range: [0, 1]}, y: {range: [0, 1]}},
  axes: [
    binAxis("Spatial derivative of ln I (1/deg)", 22, "space_edges_per_deg", [-1, -0.1, 0, 0.1, 1]),
    binAxis("Time derivative of ln I (1/s)", 42, "time_edges_per_s", [-100, -10, 0, 10, 100]),
  ],
  series: [{}, {}],
  hooks: {draw: [drawBins]},
});

export function showAnalysis(analysis) {
  const [best] = analysis.spectra, local = analysis.spectra.find(s => s.estimator === "local");
  write("spectrum-estimator", best.estimator);
  spectrum.setData([best.snr.map((_, i) => (i + 1) * best.step_hz), ...[best, local].map(s => s.snr.map(snr => snr === null ? null : Math.max(leastSNR, snr)))]);
  bins = analysis.map;
  map.setData([[0, 1], [null, null]]);
  map.redraw(false, true); // with its axes
}
