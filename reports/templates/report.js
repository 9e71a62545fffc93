
// @ts-check
"use strict";

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));
/** @type {(name: string) => HTMLInputElement} */
const field = (name) => /** @type {HTMLInputElement} */ (all(`#filters [name=${name}]`)[0]);

const form = all("#filters")[0];
const groups = all(".group").map((element) => ({
  element,
  cases: all("details", element).map((it) => ({ it, text: (it.textContent ?? "").toLowerCase() })),
}));

function filter() {
  const verdict = field("verdict").value;
  const words = field("search").value.toLowerCase().split(/\s+/);
  let [shown, total] = [0, 0];
  for (const { element, cases } of groups) {
    for (const { it, text } of cases) {
      const chosen = ["suite", "clause"].every((name) => ["", it.dataset[name]].includes(field(name).value));
      const fits = verdict === "notable" ? "notable" in it.dataset : ["", it.dataset.verdict].includes(verdict);
      it.hidden = !(chosen && fits && words.every((word) => text.includes(word)));
    }
    const visible = cases.filter(({ it }) => !it.hidden).length;
    element.hidden = visible === 0;
    shown += visible;
    total += cases.length;
  }
  field("shown").value = `${shown} of ${total} shown`;
}

/** @param {Record<string, string>} choice */
function choose(choice) {
  for (const name of ["verdict", "suite", "clause", "search"]) field(name).value = choice[name] ?? "";
  filter();
}

/** Shows the finding, the case or the clause that the address names. */
function follow() {
  const named = document.getElementById(location.hash.slice(1));
  if (!named) return;
  const group = named.closest(".group");
  if (group) choose({ clause: group.id });
  for (let it = named.closest("details"); it; it = it.parentElement?.closest("details") ?? null) it.open = true;
  (named === group ? form : named).scrollIntoView();
}

for (const name of ["suite", "clause"]) {
  const values = new Set(all(".group details").map((it) => it.dataset[name] ?? ""));
  field(name).append(...Array.from(values, (value) => new Option(value)));
}
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
for (const link of all(".clauses a[href], .members a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    history.pushState(null, "", link.getAttribute("href"));
    follow();
  });
}
addEventListener("hashchange", follow);
form.hidden = false;
choose({ verdict: all("[data-notable]").length > 0 ? "notable" : "" });
follow();
