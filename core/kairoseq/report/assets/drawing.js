// A scene as SVG, PNG or PDF.

const round = (value) => Math.round(value * 100) / 100;
const turn = (corners, radius, start) =>
  Array.from({ length: corners }, (_, n) => start + (2 * Math.PI * n) / corners).flatMap(
    (angle) => [radius * Math.sin(angle), -radius * Math.cos(angle)],
  );
// Outlines about 0, for a diameter of 1.
const SHAPES = {
  triangle: { filled: true, outlines: [turn(3, 0.62, 0)] },
  wedge: { filled: true, outlines: [turn(3, 0.62, Math.PI)] },
  square: { filled: true, outlines: [turn(4, 0.62, Math.PI / 4)] },
  diamond: { filled: true, outlines: [turn(4, 0.6, 0)] },
  plus: {
    filled: true,
    outlines: [rectangle(-0.5, -0.17, 0.5, 0.17), rectangle(-0.17, -0.5, 0.17, 0.5)],
  },
  cross: {
    outlines: [
      [-0.5, -0.5, 0.5, 0.5],
      [-0.5, 0.5, 0.5, -0.5],
    ],
  },
  ring: { outlines: [[...turn(24, 0.5, 0), 0, -0.5]] },
};

// Dots become outlines too. A circle is a line without length, with round ends.
function asOutlines(item) {
  if (!item.dots) return item;
  const { dots, size, colour, opacity } = item,
    shape = SHAPES[item.shape],
    outlines = [];
  for (let at = 0; at < dots.length; at += 2) {
    if (!shape) outlines.push([dots[at], dots[at + 1], dots[at] + 0.01, dots[at + 1]]);
    else
      outlines.push(
        ...shape.outlines.map((own) => own.map((value, n) => dots[at + (n % 2)] + size * value)),
      );
  }
  return shape?.filled
    ? { outlines, fill: colour, opacity }
    : { outlines, stroke: colour, width: shape ? 1 : size, opacity, round: true };
}

function svgNode(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes))
    if (value || value === 0) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function svgItem(item) {
  if (item.text) {
    const { text, x, y, colour, size, bold, anchor, upright, backing } = item;
    const place = upright
      ? { transform: `translate(${round(x)} ${round(y)}) rotate(-90)` }
      : { x: round(x), y: round(y) };
    const halo = backing
      ? { stroke: backing, "stroke-width": 1.6, "stroke-opacity": 0.75, "paint-order": "stroke" }
      : {};
    // XML cannot hold control characters.
    return svgNode(
      "text",
      {
        ...place,
        ...halo,
        fill: colour,
        "font-size": round(size),
        "font-weight": bold && "bold",
        "text-anchor": anchor,
      },
      text.replace(/[\0-\x1f]/g, " "),
    );
  }
  const {
    outlines,
    fill,
    stroke,
    width,
    opacity,
    dashes,
    crisp,
    round: rounded,
  } = asOutlines(item);
  return svgNode("path", {
    d: outlines.map((outline) => `M${outline.map(round).join(" ")}${fill ? "z" : ""}`).join(""),
    fill: fill ?? "none",
    stroke,
    "stroke-width": width,
    opacity: opacity < 1 && round(opacity),
    "stroke-dasharray": dashes?.join(" "),
    "stroke-linecap": rounded && "round",
    "shape-rendering": crisp && "crispEdges",
  });
}

let clips = 0;

function asSvg(scene, paper = null) {
  const svg = svgNode("svg", {
    viewBox: `0 0 ${round(scene.width)} ${round(scene.height)}`,
    "font-family": TYPEFACE,
    "stroke-linejoin": "round",
  });
  const ids = new Map();
  if (paper) svg.append(svgNode("rect", { width: scene.width, height: scene.height, fill: paper }));
  for (const item of scene.items) {
    if (item.clip && !ids.has(item.clip)) {
      const [x, y, right, bottom] = item.clip;
      ids.set(item.clip, `panel${clips++}`);
      svg.append(
        svgNode(
          "clipPath",
          { id: ids.get(item.clip) },
          svgNode("rect", { x, y, width: right - x, height: bottom - y }),
        ),
      );
    }
    const node = svg.appendChild(svgItem(item));
    if (item.clip) node.setAttribute("clip-path", `url(#${ids.get(item.clip)})`);
  }
  return svg;
}

function svgText(scene, unit = "pt", scale = 1) {
  const svg = asSvg(scene, scene.colours.paper);
  svg.setAttribute("width", `${round(scene.width * scale)}${unit}`);
  svg.setAttribute("height", `${round(scene.height * scale)}${unit}`);
  return new XMLSerializer().serializeToString(svg);
}

async function pngFile(scene, dpi) {
  const image = new Image(),
    canvas = document.createElement("canvas");
  image.src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svgText(scene, "px", dpi / 72))}`;
  await image.decode();
  [canvas.width, canvas.height] = [scene.width, scene.height].map((side) =>
    Math.round((side * dpi) / 72),
  );
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  const png = await new Promise((done) => canvas.toBlob(done));
  if (!png)
    throw new Error("The browser cannot make so large an image. Choose a smaller size, or SVG.");
  // The chunk that states the resolution follows the 33 bytes of the header.
  const chunk = new Uint8Array(21),
    fields = new DataView(chunk.buffer);
  chunk.set([0, 0, 0, 9, ...new TextEncoder().encode("pHYs")]);
  for (const at of [8, 12]) fields.setUint32(at, Math.round(dpi / 0.0254));
  chunk[16] = 1;
  fields.setUint32(17, crc32(chunk.subarray(4, 17)));
  return new Blob([png.slice(0, 33), chunk, png.slice(33)], { type: "image/png" });
}

const WINDOWS_LATIN = new TextDecoder("windows-1252").decode(
  Uint8Array.from({ length: 256 }, (_, code) => code),
);
const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const pdfColour = (colour) =>
  [1, 3, 5].map((at) => round(parseInt(colour.substr(at, 2), 16) / 255)).join(" ");

// Text that PDF's own Helvetica lacks, such as Greek or Chinese, is a fine stencil of the browser's.
function stencil(text, size, bold, long) {
  const scale = 14,
    canvas = document.createElement("canvas"),
    pen = canvas.getContext("2d");
  [canvas.width, canvas.height] = [
    8 * Math.ceil((scale * long + 1) / 8),
    Math.ceil(1.4 * scale * size),
  ];
  pen.font = `${bold ? "bold " : ""}${scale * size}px ${TYPEFACE}`;
  pen.fillText(text, 0, canvas.height - 0.3 * scale * size);
  const { data } = pen.getImageData(0, 0, canvas.width, canvas.height),
    bits = new Uint8Array(data.length / 32);
  for (let pixel = 0; pixel < 8 * bits.length; pixel++)
    if (data[4 * pixel + 3] < 128) bits[pixel >> 3] |= 128 >> (pixel & 7);
  return `${round(canvas.width / scale)} 0 0 ${round(canvas.height / scale)} 0 ${round(-0.3 * size)} cm BI /W ${canvas.width} /H ${canvas.height} /IM true /F /AHx ID ${hex(bits)}> EI`;
}

function pdfItem(item) {
  if (item.text) {
    const { text, size, bold } = item,
      long = textWidth(text, size, bold),
      codes = [...text.replaceAll("−", "–")].map((letter) => WINDOWS_LATIN.indexOf(letter));
    const place = `${item.upright ? "0 -1 -1 0" : "1 0 0 -1"} ${round(item.x)} ${round(item.y)} cm 1 0 0 1 ${round(-long * { start: 0, middle: 0.5, end: 1 }[item.anchor])} 0 cm`;
    const letters = codes.includes(-1)
      ? stencil(text, size, bold, long)
      : `BT /F${Number(bold)} ${round(size)} Tf <${hex(codes)}> Tj ET`;
    return `${pdfColour(item.colour)} rg ${place} ${letters}`;
  }
  const {
    outlines,
    fill,
    stroke,
    width,
    opacity = 1,
    dashes = [],
    clip,
    crisp,
    round: rounded,
  } = asOutlines(item);
  if (!outlines.length) return "";
  const path = outlines
    .map((outline) =>
      outline.map((value, n) => `${round(value)}${n % 2 ? (n > 1 ? " l" : " m") : ""}`).join(" "),
    )
    .join("\n");
  const within = clip
    ? `${[clip[0], clip[1], clip[2] - clip[0], clip[3] - clip[1]].map(round).join(" ")} re W n`
    : "";
  const pen = `${pdfColour(fill ?? stroke)} RG ${pdfColour(fill ?? stroke)} rg ${width ?? 0.15} w ${rounded ? 1 : 0} J 1 j [${dashes.join(" ")}] 0 d`;
  return `${within} /A${Math.round(20 * opacity)} gs ${pen}\n${path} ${crisp ? "B" : fill ? "f" : "S"}`;
}

function pdfFile(scene) {
  const [width, height] = [scene.width, scene.height].map(round);
  const content = `1 0 0 -1 0 ${height} cm\n${scene.items.map((item) => `q ${pdfItem(item)} Q`).join("\n")}`;
  const font = (bold) => {
    const widths = [...WINDOWS_LATIN.slice(32)].map((letter) =>
      Math.round(textWidth(letter, 1000, bold)),
    );
    return `<</Type/Font/Subtype/Type1/BaseFont/Helvetica${bold ? "-Bold" : ""}/Encoding/WinAnsiEncoding/FirstChar 32/LastChar 255/Widths[${widths.join(" ")}]>>`;
  };
  const opacities = Array.from(
    { length: 21 },
    (_, n) => `/A${n}<</CA ${n / 20}/ca ${n / 20}>>`,
  ).join("");
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    "<</Type/Pages/Kids[3 0 R]/Count 1>>",
    `<</Type/Page/Parent 2 0 R/MediaBox[0 0 ${width} ${height}]/Contents 4 0 R/Resources<</Font<</F0 5 0 R/F1 6 0 R>>/ExtGState<<${opacities}>>>>>>`,
    `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
    font(false),
    font(true),
  ];
  let file = "%PDF-1.4\n",
    index = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  objects.forEach((object, at) => {
    index += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  });
  return new Blob(
    [
      file,
      index,
      `trailer\n<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${file.length}\n%%EOF\n`,
    ],
    { type: "application/pdf" },
  );
}

const FIGURE_FILES = {
  svg: (scene) => new Blob([svgText(scene)], { type: "image/svg+xml" }),
  png: pngFile,
  pdf: pdfFile,
};
