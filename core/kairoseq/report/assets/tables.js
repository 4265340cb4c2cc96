// Tables that leave the page, in which a name stays text. See spreadsheet.py.

const escapeMarkup = (text) =>
  text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`).replace(/[\0-\x1f]/g, " ");
const isText = (cell) => typeof cell === "string";

function download(blob, name) {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(blob),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function copy(button, flavours) {
  const fill = (event) => {
    for (const [type, content] of Object.entries(flavours))
      event.clipboardData.setData(type, content);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  getSelection().selectAllChildren(document.querySelector("h1")); // or Safari copies nothing
  // Unlike navigator.clipboard, this works over plain HTTP and keeps the HTML whole.
  const copied = document.execCommand("copy");
  getSelection().removeAllRanges();
  document.removeEventListener("copy", fill);
  button.dataset.label ??= button.textContent;
  button.textContent = copied ? "Copied" : "The browser refused";
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
}

// `forTools`: an enrichment tool must get SEPT2 as it is.
function copyTable(button, rows, forTools = false) {
  const { formula, dateOrNumber, textCell } = STUDY.spreadsheet;
  const misread = new RegExp(`^"|${formula}${forTools ? "" : `|${dateOrNumber}`}`, "i");
  const plain = (cell) =>
    isText(cell)
      ? (misread.test(cell) ? "'" : "") + cell.replace(/[\t\r\n]/g, " ")
      : Number.isFinite(cell)
        ? cell
        : "";
  const marked = (cell) =>
    `${isText(cell) ? textCell + escapeMarkup(cell) : `<td>${plain(cell)}`}</td>`;
  copy(button, {
    "text/plain": rows.map((row) => row.map(plain).join("\t")).join("\n"),
    "text/html": `<meta charset="utf-8"><table>${rows.map((row) => `<tr>${row.map(marked).join("")}</tr>`).join("")}</table>`,
  });
}

const CRC_STEPS = Int32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
  return value;
});
const crc32 = (bytes) =>
  ~bytes.reduce((sum, byte) => CRC_STEPS[(sum ^ byte) & 255] ^ (sum >>> 8), -1) >>> 0;

// A zip archive without compression. Every field is written as 16-bit words.
function zipFile(texts, type) {
  const halves = (number) => [number & 0xffff, number >>> 16],
    entries = [],
    directory = [];
  let place = 0,
    size = 0;
  for (const [path, text] of Object.entries(texts)) {
    const [name, content] = [path, text].map((each) => new TextEncoder().encode(each));
    const about = [
      20,
      0,
      0,
      0,
      33,
      ...halves(crc32(content)),
      ...halves(content.length),
      ...halves(content.length),
      name.length,
      0,
    ];
    entries.push(Uint16Array.of(0x4b50, 0x0403, ...about), name, content);
    directory.push(
      Uint16Array.of(0x4b50, 0x0201, 20, ...about, 0, 0, 0, 0, 0, ...halves(place)),
      name,
    );
    place += 30 + name.length + content.length;
    size += 46 + name.length;
  }
  const count = directory.length / 2;
  return new Blob(
    [
      ...entries,
      ...directory,
      Uint16Array.of(0x4b50, 0x0605, 0, 0, count, count, ...halves(size), ...halves(place), 0),
    ],
    { type },
  );
}

// Excel turns SEPT2 in a CSV file into a date, however it is quoted. In a workbook, it stays.
function workbookFile(rows) {
  const { parts, sheet, start, end } = STUDY.spreadsheet.workbook;
  const cell = (value) =>
    isText(value)
      ? `<c t="inlineStr" s="1"><is><t>${escapeMarkup(value)}</t></is></c>`
      : Number.isFinite(value)
        ? `<c><v>${value}</v></c>`
        : "<c/>";
  const cells = rows
    .map((row, at) => `<row r="${at + 1}">${row.map(cell).join("")}</row>`)
    .join("");
  return zipFile(
    { ...parts, [sheet]: start + cells + end },
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
  );
}
