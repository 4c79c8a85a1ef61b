// Fills `touches` with a list for each touch: how long its landing and its lifting took to show,
// as [in all, reaching the page, its handlers, waiting for a frame, making the frame].
// Fills `moves` with the time from a touch to the frame that draws the move it made.
() => {
  window.touches = [];
  window.moves = [];
  let [changes, answered] = [0, 0];
  // A message posted inside a frame arrives once that frame has been laid out and painted.
  const timeFrame = (done) =>
    requestAnimationFrame(() => {
      const began = performance.now();
      const channel = new MessageChannel();
      channel.port1.onmessage = () => done(began, performance.now());
      channel.port2.postMessage(null);
    });
  const watched = { subtree: true, childList: true, attributes: true };
  new MutationObserver(() => (changes += 1)).observe(document.querySelector(".stage"), watched);
  for (const kind of ["pointerdown", "pointerup"]) {
    let before, reached;
    addEventListener(kind, () => ([before, reached] = [changes, performance.now()]), true);
    addEventListener(kind, (event) => {
      if (kind === "pointerdown") touches.push([]);
      if (changes === before) return;
      answered = event.timeStamp;
      const answers = touches.at(-1);
      const marks = [event.timeStamp, reached, performance.now()];
      timeFrame((began, ended) => {
        marks.push(began, ended);
        answers.push([ended - marks[0], ...marks.slice(1).map((mark, index) => mark - marks[index])]);
      });
    });
  }
  const board = document.getElementById("board");
  let { version } = board.dataset;
  new MutationObserver(() => {
    if (version === board.dataset.version) return;
    ({ version } = board.dataset);
    const touched = answered;
    timeFrame((_began, ended) => moves.push(ended - touched));
  }).observe(board, { attributeFilter: ["data-version"] });
};
