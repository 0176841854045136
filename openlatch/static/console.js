"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Review inbox: j and k choose, a and b answer, o opens.
let chosenId = null;

function choose(group) {
  all(".ask-group.chosen").forEach((other) => other.classList.remove("chosen"));
  if (!group) return;
  chosenId = group.id;
  group.classList.add("chosen");
  group.focus();
}

document.addEventListener("focusin", (event) => {
  const group = event.target.closest?.(".ask-group");
  if (!group || group.id === chosenId) return;
  all(".ask-group.chosen").forEach((other) => other.classList.remove("chosen"));
  chosenId = group.id;
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select, textarea")) return;
  const groups = all(".ask-group");
  const index = groups.findIndex((group) => group.id === chosenId);
  const group = groups[index];
  if (event.key === "j") choose(groups[Math.min(index + 1, groups.length - 1)]);
  if (event.key === "k") choose(groups[Math.max(index - 1, 0)]);
  if (event.key === "o") group?.querySelector("summary, a")?.click();
  const button = "ab".includes(event.key) && !event.repeat && group?.querySelector(`[data-key="${event.key}"]`);
  if (button) {
    button.click();
    choose(groups.slice(index + 1).find((next) => !next.classList.contains("done")) ?? group);
  }
});

// Filters apply as they are changed.
document.addEventListener("change", (event) => {
  if (event.target.matches("form[data-instant] select")) event.target.form.requestSubmit();
});

// The admin's lists: the box in the heading ticks every row.
document.getElementById("action-toggle")?.addEventListener("change", (event) => {
  for (const box of all(".action-select")) box.checked = event.target.checked;
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, (event) => {
    if (event.detail.requestConfig.verb === "get") return;
    const notice = document.getElementById("offline");
    notice.hidden = false;
    notice.scrollIntoView();
  });
}

// A hold's time left counts down from what the server said, whatever this machine's clock says.
setInterval(() => {
  for (const clock of all("[data-seconds-left]")) {
    clock.dataset.until ??= Date.now() + clock.dataset.secondsLeft * 1000 - 1000;
    const left = Math.round((clock.dataset.until - Date.now()) / 1000);
    const minutes = Math.floor(left / 60);
    const shown = minutes < 60 ? `${minutes} min ${left % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
    clock.textContent = left > 0 ? `${shown} left` : "Timed out";
  }
}, 1000);

// The draft editor numbers its lines and marks those with errors.
for (const editor of all(".editor")) {
  const [gutter, text] = editor.children;
  const wrong = all("[data-line]").map((problem) => Number(problem.dataset.line));
  const number = () => {
    const lines = text.value.split("\n").map((_, index) => {
      const line = Object.assign(document.createElement("div"), { textContent: index + 1 });
      line.classList.toggle("wrong", wrong.includes(index + 1));
      return line;
    });
    gutter.replaceChildren(...lines);
    gutter.scrollTop = text.scrollTop;
  };
  const goTo = (line) => {
    const start = text.value.split("\n").slice(0, line - 1).join("\n").length + (line > 1);
    text.setSelectionRange(start, start);
    text.focus();
    text.scrollTop = (line - 6) * gutter.firstChild.offsetHeight;
  };
  text.addEventListener("input", number);
  text.addEventListener("scroll", () => (gutter.scrollTop = text.scrollTop));
  all("[data-line]").forEach((problem) => problem.addEventListener("click", () => goTo(Number(problem.dataset.line))));
  number();
  if (wrong.length) goTo(wrong[0]);
}

// First run: offer the browser's time zone.
for (const select of all("select[data-guess-timezone]")) {
  const guess = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (select.value === "UTC" && all("option", select).some((option) => option.value === guess)) select.value = guess;
}
