/** Checks or unchecks every child that the form shows. */
for (const button of document.querySelectorAll("[data-check]")) {
  button.addEventListener("click", () => {
    for (const box of button.form.querySelectorAll("[name=clients]")) box.checked = button.dataset.check === "all";
  });
}
