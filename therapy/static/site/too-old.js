// In a browser without these, such as iPadOS 15's, taps would look logged and never be sent.
if (!(AbortSignal.timeout && Array.prototype.with && CSS.supports("selector(:has(a))"))) {
  document.body.replaceChildren(document.getElementById("too-old").content);
}
