// Fills `touches` with a list for each touch: how long its landing and its lifting took to show.
() => {
  window.touches = [];
  let changes = 0;
  const watched = { subtree: true, childList: true, attributes: true };
  new MutationObserver(() => (changes += 1)).observe(document.querySelector(".stage"), watched);
  for (const kind of ["pointerdown", "pointerup"]) {
    let before;
    addEventListener(kind, () => (before = changes), true);
    addEventListener(kind, (event) => {
      if (kind === "pointerdown") touches.push([]);
      if (changes === before) return;
      const answers = touches.at(-1);
      // A message posted inside a frame arrives once that frame has been laid out and painted.
      requestAnimationFrame(() => {
        const channel = new MessageChannel();
        channel.port1.onmessage = () => answers.push(performance.now() - event.timeStamp);
        channel.port2.postMessage(null);
      });
    });
  }
};
