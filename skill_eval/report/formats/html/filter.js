const filter = document.querySelector(".filter");
const rows = [...document.querySelectorAll("tr[data-tags]")].map((row) => {
  const link = row.querySelector("a");
  const fold = document.getElementById(link.hash.slice(1)).closest("details");
  const name = `${link.textContent} ${fold.querySelector("summary code").textContent}`.toLowerCase();
  return { row, fold, name, tags: JSON.parse(row.dataset.tags) };
});

function narrow() {
  const wanted = filter.querySelector("input").value.trim().toLowerCase();
  const chosen = [...filter.querySelectorAll("select")].filter((select) => select.value);
  for (const { row, fold, name, tags } of rows) {
    const fits = name.includes(wanted) && chosen.every((select) => tags[select.name].includes(select.value));
    row.hidden = fold.hidden = !fits;
  }
  for (const section of new Set(rows.map(({ row }) => row.closest("section")))) {
    section.hidden = !section.querySelector("tbody tr:not([hidden])");
  }
  const shown = rows.filter(({ row }) => !row.hidden).length;
  filter.querySelector("output").value = `Showing ${shown} of ${rows.length}`;
}

filter.addEventListener("input", narrow);
// A link from the answer must still lead somewhere.
document.addEventListener("click", ({ target }) => {
  if (target.hash && document.getElementById(target.hash.slice(1)).closest("[hidden]")) {
    filter.querySelectorAll("input, select").forEach((field) => (field.value = ""));
    narrow();
  }
});
filter.hidden = false;
narrow();
