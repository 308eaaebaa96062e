// The network first, and else a copy that app.js chose to keep. Only app.js writes copies, a whole set at a time.
const root = registration.scope;
const PATIENCE_MS = 5000;
const GATEWAY_FAULTS = [502, 504]; // a proxy's own, which the server never sends

oninstall = () => skipWaiting();
onactivate = (event) => event.waitUntil(clients.claim());
onfetch = (event) => {
  const { method, mode, url } = event.request;
  // A script's own fetch must see the real failure, or it would keep the offline page as a forecast.
  if (method !== "GET" || !url.startsWith(root)) return;
  if (mode === "navigate") event.respondWith(page(event.request));
  else if (mode === "no-cors" && url.startsWith(root + "static/")) event.respondWith(asset(event.request));
};

// An asset's address changes with its contents, so its copy is never old.
const asset = async (request) => (await (await caches.open(root)).match(request.url)) || fetch(request);

async function page(request) {
  const copies = await caches.open(root);
  const urls = (await copies.keys()).map((each) => each.url);
  const [language, ...rest] = request.url.split("#")[0].slice(root.length).split("/");
  const inAnyLanguage = (path) =>
    urls.find((url) => url === `${root}${language}/${path}`) ||
    urls.find((url) => url.slice(root.length).replace(/^\w+\//, "") === path);

  const kept = inAnyLanguage(rest.join("/") || "index.html");
  try {
    const response = await (kept ? inTime(request) : fetch(request));
    if (kept ? response.status < 500 : !GATEWAY_FAULTS.includes(response.status)) return response;
  } catch (error) {}

  // A form's answer needs the network, and the form itself says so.
  const standIn = kept || inAnyLanguage(rest.join("/").split("?")[0]) || inAnyLanguage("offline.html");
  if (!standIn) return fetch(request);
  if (standIn !== request.url.split("#")[0]) return Response.redirect(standIn);
  const copy = await copies.match(standIn);
  return new Response((await copy.text()).replace("<html", "<html data-offline"), { headers: copy.headers });
}

// The whole page, since a weak signal can stall or break after the first bytes. Chromium's blob() can miss a break.
function inTime(request) {
  const whole = fetch(request).then((response) => response.clone().arrayBuffer().then(() => response));
  return Promise.race([whole, new Promise((_, fail) => setTimeout(fail, PATIENCE_MS))]);
}
