// What reach.py asks of a page. Evaluates to an object of checks.
(() => {
  const CONTROLS = `a[href], button, input, select, textarea, summary, [role=button], [role=link],
    [tabindex]:not([tabindex="-1"])`;
  const scope = () => document.querySelector("dialog:modal") ?? document.body;
  const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
  const shown = (selector) => [...scope().querySelectorAll(selector)].filter(isShown);
  const name = (element) =>
    `<${element.localName}> ${(element.ariaLabel || element.name || element.innerText || element.className).trim().slice(0, 50)}`;

  function showsFocus(element) {
    const style = getComputedStyle(element);
    const isClear = /^rgba\(.*, 0\)$/.test(style.outlineColor) || style.opacity === "0";
    return style.outlineStyle !== "none" && parseFloat(style.outlineWidth) >= 2 && !isClear;
  }

  // By its first line, since a text area or a table can be taller than the screen.
  function isInSight(element) {
    const box = element.getClientRects()[0];
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
    const heights = box.height > 60 ? [box.top + 22, box.top + box.height / 2, box.bottom - 22, innerHeight / 2] : [box.top + box.height / 2];
    return heights.some((y) => element.contains(document.elementFromPoint((left + right) / 2, y)));
  }

  const [stops, faults] = [[], []];
  let [isRound, waiting] = [false, []];

  // Just before each Tab, when the browser has scrolled to the last one's control.
  function look(event) {
    const element = document.activeElement;
    if (element === stops[0] && stops.length > 1) isRound = true;
    if (isRound) return event.preventDefault();
    if (!element.matches(`${CONTROLS}, :focus-visible:not(body, dialog, [tabindex])`) || stops.includes(element)) return;
    stops.push(element);
    if (!showsFocus(element)) faults.push(`shows no focus: ${name(element)}`);
    if (!isInSight(element)) faults.push(`is out of sight when it has the focus: ${name(element)}`);
  }

  // Arrow keys move within a group of radio buttons, and between a board's places.
  const groupOf = (element) => (element.type === "radio" ? element.name : element);
  const missed = () => waiting.filter((each) => !stops.some((stop) => groupOf(stop) === groupOf(each)));

  return {
    stops,
    begin() {
      waiting = shown(CONTROLS).filter((each) => !each.matches(":disabled, [inert] *"));
      addEventListener("keydown", look, true);
      // A date or a time takes a Tab for each of its parts.
      return waiting.length + 4 * shown("[type^=date], [type=time]").length + 3;
    },
    end() {
      removeEventListener("keydown", look, true);
      return [...faults, ...missed().map((each) => `cannot be reached by Tab: ${name(each)}`)];
    },
    overflow() {
      const spills = (each) => each.scrollWidth > each.clientWidth + 1 && getComputedStyle(each).overflowX === "visible";
      const { scrollWidth, clientWidth } = document.documentElement;
      return [
        ...(scrollWidth > clientWidth ? [`scrolls sideways by ${scrollWidth - clientWidth} px`] : []),
        ...shown("dialog, .card, .button, .rows").filter(spills).map((each) => `spills out of ${name(each)}`),
      ];
    },
  };
})();
