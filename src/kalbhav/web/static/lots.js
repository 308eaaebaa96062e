// The form of lots works without this. It keeps what was typed through Back and a reload, for as long as the tab is open.
(() => {
  const form = document.getElementById("list");
  const fields = [...form.elements].filter((field) => field.name && !["file", "submit"].includes(field.type));
  const valueOf = (field) => (field.type === "checkbox" ? "checked" : "value");
  const root = new URL(document.documentElement.dataset.root, location);

  // Storage may be switched off or full. The page then simply forgets.
  function remember() {
    try {
      for (const field of fields) sessionStorage.setItem(root + field.name, JSON.stringify(field[valueOf(field)]));
    } catch (error) {}
  }

  function recall() {
    try {
      for (const field of fields) {
        const kept = sessionStorage.getItem(root + field.name);
        if (kept) field[valueOf(field)] = JSON.parse(kept);
      }
    } catch (error) {}
  }

  if ("posted" in form.dataset) {
    remember();
    // Back and reload then fetch the form, where they would ask to post it again.
    history.replaceState(null, "", location.href);
  } else recall();
  form.addEventListener("input", remember);

  // A file that would be refused is not sent over a slow line first.
  form.elements.file.onchange = ({ target }) => {
    const refusal = document.getElementById("too-large");
    refusal.hidden = ![...target.files].some((file) => file.size > target.dataset.largest);
    if (!refusal.hidden) target.value = "";
  };

  for (const button of document.querySelectorAll(".languages button[lang]")) {
    button.onclick = () => {
      document.cookie = `language=${button.lang};path=${root.pathname};max-age=31536000;samesite=lax`;
    };
  }
})();
