// On every page, so it only fetches the parts that this page and device need.
if (navigator.wakeLock && document.querySelector("#screen, #board")) import("./wake-lock.js");
if (navigator.standalone || matchMedia("(display-mode: standalone)").matches) import("./files.js");
if (navigator.maxTouchPoints && !document.getElementById("board")) import("./keyboard.js");
