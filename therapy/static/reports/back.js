// Returns to the place in the report that she came from. The link's address is the fallback.
document.querySelector("[data-back]")?.addEventListener("click", (event) => {
  if (document.referrer.startsWith(`${location.origin}/`) && history.length > 1) {
    event.preventDefault();
    history.back();
  }
});
