// The hexagon of photodiodes, in degrees.

import {$} from "./text.js";

const radius = 1.5 / Math.sqrt(3);
const corners = [0, 1, 2, 3, 4, 5].map(i => `${radius * Math.cos(i * Math.PI / 3)},${radius * Math.sin(i * Math.PI / 3)}`).join(" ");
const longestArrowDPS = 100;
// Grey spans at least this much of ln I, so that noise on a blank view does not look like a scene.
const leastSpan = 0.5;

let cells, span = leastSpan;

function add(parent, tag, attributes) {
  const e = document.createElementNS($("eye").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) e.setAttribute(name, value);
  return parent.appendChild(e);
}

function newCell(pixel, i) {
  const group = add($("eye"), "g", {transform: `translate(${pixel.right_deg} ${-pixel.up_deg})`});
  add(group, "title", {}).textContent = `pd${String(i).padStart(2, "0")}`;
  const face = add(group, "polygon", {points: corners});
  add(group, "path", {class: "cross", d: "M-.3-.3L.3.3M-.3.3L.3-.3"});
  return {group, face, arrow: add(group, "path", {class: "arrow"})};
}

// arrow points the way that the image moves.
function arrow(dps) {
  if (Math.abs(dps) < 3) return "";
  const tip = 0.65 * Math.sign(dps) * Math.sqrt(Math.min(1, Math.abs(dps) / longestArrowDPS));
  const neck = 0.2 * tip, shaft = 0.15 * tip, barb = 0.48 * tip;
  return `M${-tip} ${shaft}H${neck}V${barb}L${tip} 0L${neck} ${-barb}V${-shaft}H${-tip}z`;
}

export function showEye({pixels}) {
  cells ??= pixels.map(newCell);
  const logs = pixels.filter(p => p.light > 0).map(p => Math.log(p.light));
  const [darkest, brightest] = logs.length ? [Math.min(...logs), Math.max(...logs)] : [0, 0];
  span = Math.max(leastSpan, brightest - darkest, 0.9 * span);
  pixels.forEach((pixel, i) => {
    const level = pixel.light > 0 ? 0.5 + (Math.log(pixel.light) - (darkest + brightest) / 2) / span : 0;
    cells[i].face.setAttribute("fill", `hsl(210 6% ${8 + 82 * level}%)`);
    cells[i].group.classList.toggle("bad", pixel.light === null);
    cells[i].arrow.setAttribute("d", arrow(pixel.yaw_dps ?? 0));
  });
}
