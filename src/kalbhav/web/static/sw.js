// The network first, and else the copy that app.js chose to keep. Nothing else is stored.
const root = registration.scope;
const PATIENCE_MS = 5000;

oninstall = () => skipWaiting();
onactivate = (event) => event.waitUntil(clients.claim());
onfetch = (event) => {
  const { method, mode, url } = event.request;
  // A script's own fetch must see the real failure, or it would keep the offline page as a forecast.
  if (url.startsWith(root) && (mode === "navigate" || (method === "GET" && url.startsWith(root + "static/")))) {
    event.respondWith(answer(event));
  }
};

async function answer(event) {
  const { request } = event;
  const copies = await caches.open(root);
  const copy = await copies.match(request, { ignoreVary: true });
  const fetched = fetch(request).then((response) => {
    if (copy && response.status >= 500) throw response;
    if (copy && response.ok) event.waitUntil(copies.put(request.url, response.clone()));
    return response;
  });
  event.waitUntil(fetched.catch(() => {}));
  try {
    return await (copy ? Promise.race([fetched, new Promise((_, fail) => setTimeout(fail, PATIENCE_MS))]) : fetched);
  } catch (error) {
    const kept = copy || (await copies.match(request.url, { ignoreSearch: true, ignoreVary: true }));
    if (request.mode !== "navigate") return kept || Response.error();
    return kept ? markedOffline(kept) : standIn(copies, request.url);
  }
}

async function markedOffline(copy) {
  const headers = new Headers(copy.headers);
  ["content-encoding", "content-length", "etag"].forEach((name) => headers.delete(name));
  return new Response((await copy.text()).replace("<html", "<html data-offline"), { headers });
}

// The site's root leads to a kept first page; any other page to the notice in its own language, if that was kept.
async function standIn(copies, url) {
  const [language, ...rest] = url.slice(root.length).split("/");
  const wanted = rest.join("") ? "/offline.html" : "/index.html";
  const kept = (await copies.keys()).map((request) => request.url).filter((each) => each.endsWith(wanted));
  const best = kept.find((each) => each === root + language + wanted) || kept.pop();
  return best ? Response.redirect(best) : Response.error();
}
