// Every page works without this. It adds what lives on the phone: saved crops, offline copies, today's date and place.
(() => {
  const page = document.documentElement;
  const root = new URL(page.dataset.root, location).href;
  const here = root + page.lang + "/";
  const one = (selector) => document.querySelector(selector);
  const each = (selector, act) => document.querySelectorAll(selector).forEach(act);
  const DAY = 864e5;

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

  // The worker answers from this cache when the network does not.
  const withCopies = (act) => window.caches && caches.open(root).then(act).catch(() => {});
  const keep = (urls, afresh) =>
    withCopies((copies) =>
      Promise.all(urls.map(async (url) => (afresh || !(await copies.match(url))) && copies.add(url)))
    );
  const folders = page.dataset.folders.split(" ");
  const pagesOf = (path) => (path.startsWith("forecast/") ? folders.map((folder) => path.replace("forecast", folder)) : [path]);
  const keepSaved = (path, afresh) => keep(pagesOf(path).map((each) => here + each), afresh);

  function forget(path) {
    const saved = recall("saved", {});
    delete saved[path];
    remember("saved", saved);
    const isCopy = (request) => pagesOf(path).some((each) => request.url.endsWith("/" + each));
    withCopies(async (copies) => (await copies.keys()).filter(isCopy).forEach((request) => copies.delete(request)));
  }

  function offerSaving(button) {
    const path = button.dataset.save;
    const show = () => {
      const saved = path in recall("saved", {});
      button.setAttribute("aria-pressed", saved);
      button.lastChild.textContent = JSON.parse(button.dataset.labels)[+saved];
    };
    button.onclick = async () => {
      if (path in recall("saved", {})) forget(path);
      else {
        remember("saved", Object.assign(recall("saved", {}), { [path]: JSON.parse(button.dataset.names) }));
        await keepSaved(path, true);
      }
      show();
    };
    button.hidden = false;
    show();
  }

  function listSaved(list) {
    const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
    const saved = Object.entries(recall("saved", {}));
    list.textContent = "";
    for (const [path, names] of saved) {
      const [title, detail] = names[page.lang] || Object.values(names)[0];
      const item = add(list, "li");
      add(add(add(item, "a", { href: here + path }), "span", { textContent: title }), "small", { textContent: detail });
      const onclick = () => (forget(path), listSaved(list));
      add(item, "button", { textContent: "✕", onclick }).setAttribute("aria-label", `${list.dataset.remove}: ${title}`);
    }
    one("#none-saved").hidden = saved.length > 0;
    one("#mine").hidden = false;
  }

  // Data is costly, so saved pages are fetched again only once for each new forecast.
  async function renewSaved() {
    const made = page.lang + one("#made").dataset.origin;
    const afresh = recall("renewed") !== made;
    keep([here + "offline.html"], afresh);
    const kept = await Promise.all(Object.keys(recall("saved", {})).map((path) => keepSaved(path, afresh)));
    if (kept.some(Boolean) || !kept.length) remember("renewed", made);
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

  // A failed fetch leaves the slides as they are, and the old-forecast alert comes on by itself.
  async function renewBoard() {
    try {
      const response = await fetch(location.href);
      const copy = response.clone();
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
      if (response.ok && fresh.querySelector(".slides")) {
        await withCopies((copies) => copies.put(location.href, copy));
        for (const part of [".alerts", ".window", "footer"]) one(part).replaceWith(fresh.querySelector(part));
      }
    } catch (error) {}
    showDates();
  }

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
  each(".languages a", (link) => {
    link.onclick = () => {
      document.cookie = `language=${link.lang};path=${new URL(root).pathname};max-age=31536000;samesite=lax`;
    };
  });
  each("[data-save]", offerSaving);
  each("#mine ul", listSaved);
  if (navigator.geolocation) each("#near", offerNearby);
  each("#share", offerSharing);
  if (one(".slides")) setInterval(renewBoard, 6e5);

  addEventListener("offline", () => page.setAttribute("data-offline", ""));
  addEventListener("online", () => page.removeAttribute("data-offline"));
  if (!navigator.onLine) page.setAttribute("data-offline", "");
  if (navigator.serviceWorker && !page.hasAttribute("data-offline")) {
    navigator.serviceWorker.register(root + "sw.js").catch(() => {});
    each("[rel=stylesheet],[rel=icon],script", (asset) => keep([asset.href || asset.src]));
    keep([here + "index.html", here + "offline.html"]);
    if (one(".slides")) keep([location.href]);
    if (one("#mine")) renewSaved();
  }
})();
