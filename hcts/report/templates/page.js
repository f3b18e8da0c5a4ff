// Searching, sorting and paging. Only the rows on view are in the page, so thousands stay quick.
for (const box of document.querySelectorAll(".searchable")) {
  const { columns, rows, first } = JSON.parse(box.querySelector("script").textContent);
  const [input, status, body, more] = ["input", "[role=status]", "tbody", ".more"].map((s) => box.querySelector(s));
  const headers = box.querySelectorAll("th");
  const texts = rows.map((row) => row.join(" ").toLowerCase());
  const order = rows.map((_, index) => index);
  const alphabet = new Intl.Collator("en", { numeric: true });
  let limit = first;

  const show = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    const found = order.filter((index) => words.every((word) => texts[index].includes(word)));
    body.replaceChildren();
    for (const index of found.slice(0, limit)) {
      const line = body.insertRow();
      rows[index].forEach((textContent, column) =>
        Object.assign(line.insertCell(), { textContent, className: columns[column].style }));
    }
    status.textContent = `${body.rows.length.toLocaleString("en")} of ${found.length.toLocaleString("en")} rows`;
    more.hidden = found.length <= limit;
  };

  headers.forEach((header, column) => header.addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    const { ranks } = columns[column];
    for (const other of headers) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    // A rank of 0 is a missing value, which goes last either way.
    order.sort(ranks
      ? (a, b) => !ranks[a] - !ranks[b] || sign * (ranks[a] - ranks[b])
      : (a, b) => sign * alphabet.compare(rows[a][column], rows[b][column]));
    show();
  }));
  input.addEventListener("input", () => { limit = first; show(); });
  more.addEventListener("click", () => { limit += 4 * first; show(); });
  show();
}

// Phones hide scroll bars, so say where a table or figure goes on beyond the edge.
const markCut = () => {
  for (const box of document.querySelectorAll(".scroll")) box.classList.toggle("cut", box.scrollWidth > box.clientWidth + 1);
};
for (const event of ["load", "resize"]) addEventListener(event, markCut);
