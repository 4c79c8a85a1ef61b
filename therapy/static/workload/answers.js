/** Buttons that fill in a field. A number is replaced; words are added, or taken out again. */
for (const group of document.querySelectorAll("[data-answers]")) {
  const input = document.getElementById(group.dataset.answers);
  const isNumber = input.type === "number";
  const holds = (answer) => (isNumber ? input.value === answer : `; ${input.value}; `.includes(`; ${answer}; `));
  const show = () => {
    for (const button of group.children) button.ariaPressed = String(holds(button.value));
  };
  for (const button of group.children) {
    button.onclick = () => {
      const { value } = button;
      if (isNumber) input.value = value;
      else if (holds(value)) input.value = `; ${input.value}; `.replace(`; ${value}; `, "; ").slice(2, -2);
      else input.value = [input.value.trim(), value].filter(Boolean).join("; ");
      show();
    };
  }
  input.addEventListener("input", show);
  addEventListener("pageshow", show);
  show();
}
