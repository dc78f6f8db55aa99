// The page's link to the daemon. Everything here retries for ever, and rests while the page is hidden.

export const prefix = "api/v1/";
const patienceMs = 3000;

const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));

async function request(path, options) {
  const response = await fetch(prefix + path, {signal: AbortSignal.timeout(patienceMs), ...options});
  if (!response.ok) throw Object.assign(new Error((await response.json()).error), {refused: true});
  return response;
}

export async function post(path, body = {}) {
  return (await request(path, {method: "POST", body: JSON.stringify(body)})).json();
}

// poll asks again only once it has an answer, so a slow link shows the present less often, and never the past.
export async function poll(path, periodMs, show, fail = () => {}) {
  for (;; await sleep(periodMs)) {
    if (document.hidden) continue;
    await request(path).then(response => response.json()).then(show, error => (fail(error), sleep(500)));
  }
}

// follow gives each batch of the stream's frames to show.
export async function follow(rateHz, show) {
  for (;; await sleep(500)) {
    if (!document.hidden) await readStream(rateHz, show).catch(() => {}); // the status shows a lost link
  }
}

async function readStream(rateHz, show) {
  const link = new AbortController();
  const cutOffLater = () => setTimeout(() => link.abort(), patienceMs);
  let timer = cutOffLater(), partial = "";
  const response = await request(`stream?rate=${rateHz}`, {signal: link.signal});
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk; !document.hidden && !(chunk = await reader.read()).done;) {
    clearTimeout(timer);
    timer = cutOffLater();
    const lines = (partial + chunk.value).split("\n");
    partial = lines.pop();
    show(lines.map(line => JSON.parse(line)));
  }
  link.abort();
}
