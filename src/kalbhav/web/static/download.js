// Saves a chart as it is shown, with its title, date and credit. The phone draws it, so every script is shaped rightly.
(() => {
  const label = document.currentScript.dataset.label;
  const WIDTH = 340, EDGE = 12, PNG_SCALE = 4;
  const STYLES = "fill fill-opacity stroke stroke-width stroke-dasharray stroke-linecap stroke-linejoin paint-order font-size font-weight".split(" ");
  const SAMPLES = { outer: "m0-6h22v12h-22z", dot: "m6 0a5 5 0 1 0 0-.1" };
  const texts = (selector, within = document) => [...within.querySelectorAll(selector)].map((each) => each.innerText.trim());

  function picture(figure) {
    // Styles are read off the page, so the copy stands in it for a moment.
    const svg = figure.appendChild(figure.querySelector("svg").cloneNode(true));
    const add = (tag, attributes, text) => {
      const element = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
      for (const name in attributes) element.setAttribute(name, attributes[name]);
      return Object.assign(element, { textContent: text || "" });
    };
    const write = (text, y, size, weight, x = 0) => {
      const newLine = () => {
        const line = add("text", { x, y: (y += size * 1.45) });
        Object.assign(line.style, { fontSize: size + "px", fontWeight: weight });
        return line;
      };
      let line = newLine();
      for (const word of text.split(/\s+/)) {
        const before = line.textContent;
        line.textContent = (before + " " + word).trim();
        if (before && line.getComputedTextLength() > WIDTH - x) (line.textContent = before), ((line = newLine()).textContent = word);
      }
      return y;
    };
    const unit = figure.hasAttribute("data-unpriced") ? [] : texts(`[for=${(document.querySelector(".unit:checked") || {}).id}]`);
    const titles = [texts("h1,.place").join(", "), ...texts(".simulated b"), [figure.dataset.title, ...unit].filter(Boolean).join(", ")];
    const drawn = svg.children.length;
    const top = titles.reduce((y, title, at) => write(title, y, at ? 13 : 17, at ? 400 : 700), 0) + 8;
    [...svg.children].slice(drawn).forEach((line) => line.setAttribute("y", line.getAttribute("y") - top));
    let y = svg.viewBox.baseVal.height;
    for (const entry of figure.querySelectorAll(".key span")) {
      add("path", { class: entry.className, d: `M0 ${y + 13}${SAMPLES[entry.className] || "h22"}` });
      y = write(entry.textContent, y, 12, 400, 28);
    }
    y = [...texts("figcaption.hint", figure), ...texts("footer p:not(.links)")].reduce((y, text) => write(text, y, 9, 400), y + 6);

    for (const element of svg.querySelectorAll("*")) {
      const style = getComputedStyle(element);
      if (style.display === "none") element.remove();
      else STYLES.forEach((name) => element.setAttribute(name, style.getPropertyValue(name)));
    }
    const [width, height] = [WIDTH + 2 * EDGE, Math.ceil(top + y + 2 * EDGE)];
    svg.prepend(add("rect", { x: -EDGE, y: -top - EDGE, width, height, fill: "#fff" }));
    svg.remove();
    svg.querySelectorAll("[style]").forEach((element) => element.removeAttribute("style"));
    const whole = { viewBox: [-EDGE, -top - EDGE, width, height].join(" "), width, height, "font-family": "system-ui,sans-serif" };
    for (const name in whole) svg.setAttribute(name, whole[name]);
    return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
  }

  async function asPng(svg) {
    const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: PNG_SCALE * image.width, height: PNG_SCALE * image.height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return new Promise((done) => canvas.toBlob(done));
  }

  document.querySelectorAll("figure > svg.chart").forEach(({ parentNode: figure }, at) => {
    const row = Object.assign(document.createElement("p"), { className: "downloads", textContent: label });
    for (const kind of ["png", "svg"]) {
      const onclick = async () => {
        const href = URL.createObjectURL(kind === "png" ? await asPng(picture(figure)) : picture(figure));
        const page = location.pathname.split("/").pop().replace(".html", "");
        const download = `${page}-${document.documentElement.dataset.release.slice(0, 10)}-${at + 1}.${kind}`;
        Object.assign(document.createElement("a"), { href, download }).click();
      };
      row.append(Object.assign(document.createElement("button"), { className: "quiet", textContent: kind.toUpperCase(), onclick }));
    }
    figure.after(row);
  });
})();
