import { cardScale } from "./access/options.js";

const GAP_SHARE = 0.14;

/**
 * Keeps the children of `holder` as large as will fit in even rows, through --size and --gap.
 * @param {HTMLElement} holder
 * @param {{tall: number, widest: number}} shape height over width, and the largest width in px
 */
export function keepFitted(holder, { tall, widest }) {
  function fit() {
    holder.style.paddingInline = "0";
    const count = holder.children.length;
    let best = { size: 0, columns: 1 };
    for (let rows = 1; rows <= count; rows++) {
      const columns = Math.ceil(count / rows);
      const across = holder.clientWidth / (columns * (1 + GAP_SHARE));
      const size = Math.floor(Math.min(widest * cardScale, across, holder.clientHeight / (rows * (tall + GAP_SHARE))));
      if (size > best.size) best = { size, columns };
    }
    const gap = Math.floor(best.size * GAP_SHARE);
    holder.style.setProperty("--size", `${best.size}px`);
    holder.style.setProperty("--gap", `${gap}px`);
    // The padding makes the rows break evenly.
    const spare = holder.clientWidth - best.columns * (best.size + gap);
    holder.style.paddingInline = `${Math.max(0, spare / 2)}px`;
  }
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(holder.parentElement);
  fit();
}
