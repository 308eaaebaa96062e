// The sheet's text goes to the phone's share menu, or else to the clipboard. Without this it can be copied by hand.
(() => {
  const [send, printer, text] = ["send", "print", "text"].map((id) => document.getElementById(id));
  const byHand = () => {
    text.parentElement.open = true;
    getSelection().selectAllChildren(text);
  };
  const copied = () => (send.lastChild.textContent = send.dataset.copied);
  send.onclick = () => {
    if (navigator.share) navigator.share({ text: text.textContent }).catch((error) => error.name === "AbortError" || byHand());
    else if (navigator.clipboard) navigator.clipboard.writeText(text.textContent).then(copied, byHand);
    else byHand();
  };
  printer.onclick = () => print();
  send.hidden = printer.hidden = false;
})();
