// Every page works without this. It adds what lives on the phone: saved crops, offline copies, today's date and place.
(() => {
  const page = document.documentElement;
  const root = new URL(page.dataset.root, location).href;
  const here = root + page.lang + "/";
  const one = (selector) => document.querySelector(selector);
  const each = (selector, act) => document.querySelectorAll(selector).forEach(act);
  const DAY = 864e5;
  const PATIENCE_MS = 3e4;

  // Storage may be switched off or full. The page then simply forgets.
  const recall = (name, otherwise) => {
    try {
      return JSON.parse(localStorage.getItem(root + name)) || otherwise;
    } catch (error) {
      return otherwise;
    }
  };
  const remember = (name, value) => {
    try {
      localStorage.setItem(root + name, JSON.stringify(value));
    } catch (error) {}
  };

  function showDates() {
    const today = new Date(Date.now() + 5.5 * 36e5).toISOString().slice(0, 10); // in India
    each("[data-fresh-until]", (alert) => {
      if (today > alert.dataset.freshUntil) alert.hidden = false;
    });
    each("[data-only-on]", (word) => {
      if (today > word.dataset.onlyOn) word.textContent = word.dataset.otherwise;
    });
    each("[data-since]", (age) => {
      const days = (new Date(today) - new Date(age.dataset.since)) / DAY;
      if (days >= 0) age.textContent = JSON.parse(age.dataset.words)[Math.min(days, 2)].replace("#", days);
    });
  }

  // Copies, from which the worker answers when the network does not. Each set is one page with all that it needs.
  const canKeep = "caches" in window && "serviceWorker" in navigator;
  const isOffline = () => page.hasAttribute("data-offline");
  const markOffline = (offline) => page.toggleAttribute("data-offline", offline);
  const editionOf = ({ lang, dataset }) => lang + dataset.release;
  const change = (name, key, value) => remember(name, Object.assign(recall(name, {}), { [key]: value }));
  // Two tabs must not sweep away each other's half-written copies.
  const alone = (act) => (navigator.locks ? navigator.locks.request(root, act) : act());

  async function download(url) {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), PATIENCE_MS);
    try {
      const response = await fetch(url, { signal: late.signal });
      if (!response.ok) throw response;
      const headers = new Headers(response.headers);
      ["content-encoding", "content-length", "etag", "vary"].forEach((name) => headers.delete(name));
      // Chromium's blob() can take a broken download for a whole one.
      const body = new Blob([await response.arrayBuffer()], { type: headers.get("content-type") });
      const html = body.type.startsWith("text/html") && new DOMParser().parseFromString(await body.text(), "text/html");
      const moved = html && html.querySelector("[data-moved]");
      const address = (link) => new URL(link.getAttribute("href") || link.getAttribute("src"), response.url).href;
      if (moved) return download(address(moved));
      const links = (selector) => (html ? [...html.querySelectorAll(selector)].map(address) : []);
      return { url: response.url, html, links, copy: () => new Response(body, { headers }) };
    } finally {
      clearTimeout(timer);
    }
  }

  // All of a set is fetched before any of it is stored, so a failure leaves the old set whole, to be renewed next time.
  async function keep(key, url, first) {
    first = first || (await download(url));
    const wanted = new Set(first.links("[data-keep] a,link[data-keep],[rel=stylesheet],[rel=icon],script"));
    wanted.delete(first.url);
    const files = new Map([[url, first], [first.url, first]]);
    await Promise.all([...wanted].map(async (each) => files.set(each, await download(each))));
    const edition = editionOf(first.html.documentElement);
    if ([...files.values()].some(({ html }) => html && editionOf(html.documentElement) !== edition)) throw files;
    await alone(async () => {
      const copies = await caches.open(root);
      for (const [address, file] of files) await copies.put(address, file.copy());
      change("copies", key, { edition, urls: [...files.keys()] });
    });
    return first;
  }

  async function keptEdition(key) {
    const set = canKeep && recall("copies", {})[key];
    if (!set) return;
    const copies = await caches.open(root);
    if ((await Promise.all(set.urls.map((url) => copies.match(url)))).every(Boolean)) return set.edition;
  }

  const sweep = () =>
    alone(async () => {
      const sets = recall("copies", {});
      // A saved page without a set was copied by an earlier version of this script, and still needs its files.
      if (!Object.keys(recall("saved", {})).every((path) => sets[path])) return;
      const used = new Set(Object.values(sets).flatMap((set) => set.urls));
      const copies = await caches.open(root);
      for (const request of await copies.keys()) if (!used.has(request.url)) await copies.delete(request);
    });

  const namesOn = (html) => ({ [html.documentElement.lang]: JSON.parse(html.querySelector("[data-save]").dataset.names) });

  // Data is costly, so a set is fetched again only for a new release or another language.
  async function renew() {
    const saved = Object.keys(recall("saved", {}));
    for (const key of ["index.html", ...saved]) {
      try {
        if ((await keptEdition(key)) === editionOf(page)) continue;
        const { html } = await keep(key, here + key);
        if (key in recall("saved", {})) change("saved", key, namesOn(html));
      } catch (error) {
        // Out of season: its last copy stays, and is not asked for again until the next release.
        const { urls } = recall("copies", {})[key] || { urls: [] };
        if (error.status === 404) change("copies", key, { edition: editionOf(page), urls });
      }
    }
    each("#mine ul", listSaved);
    await sweep();
  }

  function forget(path) {
    change("saved", path);
    change("copies", path);
    if (canKeep) sweep();
  }

  async function offerSaving(button) {
    const words = JSON.parse(button.dataset.labels);
    const savedAs = () => [button.dataset.save, location.href.slice(here.length)].find((path) => path in recall("saved", {}));
    const say = (label, note) => {
      button.setAttribute("aria-pressed", !!savedAs());
      button.lastChild.textContent = label;
      Object.assign(one("#saving"), { textContent: note || "", hidden: !note });
    };
    const show = async (note) => {
      const kept = savedAs() && (await keptEdition(savedAs()));
      say(!savedAs() ? words.save : kept ? words.saved : words.listed, note);
    };
    button.onclick = async () => {
      const path = button.dataset.save;
      if (savedAs()) return forget(savedAs()), show();
      button.disabled = true;
      say(words.saving);
      const kept = canKeep && (await Promise.all([keep(path, here + path), worker]).catch(() => false));
      if (kept || !canKeep) change("saved", path, namesOn(document));
      await show(!savedAs() ? words.failed : kept ? "" : words.online);
      button.disabled = false;
    };
    await show();
    button.hidden = false;
  }

  function listSaved(list) {
    const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
    const saved = Object.entries(recall("saved", {}));
    list.textContent = "";
    for (const [path, names] of saved) {
      const [title, ...details] = names[page.lang] || Object.values(names)[0];
      const detail = details.filter(Boolean).join(" · ");
      const item = add(list, "li");
      add(add(add(item, "a", { href: here + path }), "span", { textContent: title }), "small", { textContent: detail });
      const onclick = () => (forget(path), listSaved(list));
      add(item, "button", { textContent: "✕", onclick }).setAttribute("aria-label", `${list.dataset.remove}: ${title}`);
    }
    one("#none-saved").hidden = saved.length > 0;
    one("#mine").hidden = false;
  }

  function offerNearby(button) {
    button.hidden = false;
    button.onclick = () =>
      navigator.geolocation.getCurrentPosition(
        // To about a kilometre: enough to find a market, and too little to find a house.
        ({ coords }) => (location = `near.html?lat=${coords.latitude.toFixed(2)}&lon=${coords.longitude.toFixed(2)}`),
        () => (one("#not-located").hidden = false),
        { timeout: 2e4, maximumAge: 6e5 }
      );
  }

  // Only the phone knows the site's true address, behind a proxy or on a static host.
  function offerSharing(link) {
    const text = new URL(link.href).searchParams.get("body").split("\n")[0];
    const url = here + link.dataset.path;
    link.href = "sms:?body=" + encodeURIComponent(text + "\n" + url);
    if (!navigator.share) return;
    link.onclick = (event) => {
      event.preventDefault();
      navigator.share({ text, url }).catch(() => {});
    };
  }

  // In an outage the slides stay as they are, and the board says so and asks more often.
  async function renewBoard() {
    try {
      const board = await download(location.href);
      const parts = [".alerts", ".window", "footer"].map((part) => [one(part), document.importNode(board.html.querySelector(part), true)]);
      for (const [old, fresh] of parts) old.replaceWith(fresh);
      markOffline(false);
      if (canKeep) await keep("board", location.href, board).then(sweep, () => {});
    } catch (error) {
      const gone = error.status === 404;
      markOffline(!gone);
      if (gone) (one(".slides").hidden = true), (one("#gone").hidden = false);
    }
    showDates();
    awaitBoard();
  }
  const awaitBoard = () => setTimeout(renewBoard, isOffline() ? 6e4 : 6e5);

  function goToLanguage(list) {
    const wishes = [(document.cookie.match(/\blanguage=(\w+)/) || [])[1], ...navigator.languages, list.dataset.default];
    const links = [...list.querySelectorAll("a")];
    const linkFor = (wish) => wish && links.find((link) => link.lang === wish.split("-")[0]);
    location.replace(wishes.map(linkFor).find(Boolean).href);
  }

  showDates();
  each("#start", goToLanguage);
  document.addEventListener("visibilitychange", showDates);
  each(".unit", (unit) => {
    if (recall("unit") === unit.id) unit.checked = true;
    unit.onchange = () => remember("unit", unit.id);
  });
  // The installed app starts at the root, which opens the language last read.
  if (!one("#start")) document.cookie = `language=${page.lang};path=${new URL(root).pathname};max-age=31536000;samesite=lax`;
  const worker = canKeep && navigator.serviceWorker.register(root + "sw.js").then(() => navigator.serviceWorker.ready);
  if (worker) worker.catch(() => {});
  each("[data-save]", offerSaving);
  each("#mine ul", listSaved);
  if (navigator.geolocation) each("#near", offerNearby);
  each("#share", offerSharing);

  addEventListener("offline", () => markOffline(true));
  // A copy is still a copy when the network is back.
  if (!isOffline()) addEventListener("online", () => markOffline(false));
  if (!navigator.onLine) markOffline(true);
  if (one(".slides")) awaitBoard();
  if (canKeep && !isOffline() && page.dataset.release && !one("#start,[data-moved]")) {
    renew().catch(() => {});
    if (one(".slides")) keep("board", location.href).catch(() => {});
  }
})();
