// Fills `touches` with a list for each touch: how long its landing and its lifting took to show,
// as [in all, reaching the page, its handlers, waiting for a frame, making the frame].
() => {
  window.touches = [];
  let changes = 0;
  const watched = { subtree: true, childList: true, attributes: true };
  new MutationObserver(() => (changes += 1)).observe(document.querySelector(".stage"), watched);
  for (const kind of ["pointerdown", "pointerup"]) {
    let before, reached;
    addEventListener(kind, () => ([before, reached] = [changes, performance.now()]), true);
    addEventListener(kind, (event) => {
      if (kind === "pointerdown") touches.push([]);
      if (changes === before) return;
      const answers = touches.at(-1);
      const marks = [event.timeStamp, reached, performance.now()];
      // A message posted inside a frame arrives once that frame has been laid out and painted.
      requestAnimationFrame(() => {
        marks.push(performance.now());
        const channel = new MessageChannel();
        channel.port1.onmessage = () => {
          marks.push(performance.now());
          answers.push([marks.at(-1) - marks[0], ...marks.slice(1).map((mark, index) => mark - marks[index])]);
        };
        channel.port2.postMessage(null);
      });
    });
  }
};
