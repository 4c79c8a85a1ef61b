// A tablet's browser keeps Print deep in its menus.
document.querySelector("[data-print]")?.addEventListener("click", () => window.print());
