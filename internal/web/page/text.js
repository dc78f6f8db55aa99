// Elements and numbers. Whatever comes from the daemon enters the page as text, never as markup.

export const $ = id => document.getElementById(id);

export function element(tag, className, ...children) {
  const e = Object.assign(document.createElement(tag), {className});
  e.append(...children);
  return e;
}

// write leaves an unchanged element alone, so that a screen reader does not repeat it.
export function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

// changes returns a function that calls show only with a value unlike the last.
export function changes(show) {
  let last;
  return value => {
    const text = JSON.stringify(value);
    if (text !== last) show(value);
    last = text;
  };
}

export const fixed = (x, digits) => x === null ? "–" : x.toLocaleString("en", {minimumFractionDigits: digits, maximumFractionDigits: digits});
export const signed = (x, digits) => x === null ? "–" : (x < 0 ? "−" : "+") + Math.abs(x).toFixed(digits);

export function clock(seconds) {
  const [h, m, s] = [seconds / 3600, seconds / 60 % 60, seconds % 60].map(Math.floor);
  const two = n => String(n).padStart(2, "0");
  return h ? `${h}:${two(m)}:${two(s)}` : `${m}:${two(s)}`;
}
