// On every page, so it only fetches the parts that this page and device need.
if (navigator.wakeLock && document.querySelector("#screen, #board")) import("./wake-lock.js");
if (navigator.standalone || matchMedia("(display-mode: standalone)").matches) import("./files.js");
if (navigator.maxTouchPoints && !document.getElementById("board")) import("./keyboard.js");

// In a browser without these, such as iPadOS 15's, taps would look logged and never be sent.
if (!(AbortSignal.timeout && Array.prototype.with && CSS.supports("selector(:has(a))"))) {
  document.body.replaceChildren(document.getElementById("too-old").content);
}
