// Saving a chart as a picture that can stand alone: with its title, legend, source and footnote.

import { element, shape } from "../base/dom.js";
import { download } from "../base/download.js";
import { textWidth } from "./labels.js";
import { symbolAt } from "./plot.js";

const WIDTH = 900;
const MARGIN = 28;
const INNER_WIDTH = WIDTH - 2 * MARGIN;
/** Whoever opens the picture may have a wider typeface than the one that it was measured in. */
const TEXT_WIDTH = INNER_WIDTH * 0.94;
const PIXELS_PER_POINT = 2;

const TEXT_STYLES = ["fill", "font-size", "font-weight"];
const SHAPE_STYLES = ["fill", "stroke", "stroke-width", "stroke-dasharray", "opacity"];
const PAGE_ATTRIBUTES = ["class", "style", "data-tip"];

/** Lays parts out from the top down. */
class Sheet {
  parts = [];
  height = MARGIN;

  write(text, { size, weight = 400, kind, gap = 0 }) {
    const lines = [];
    for (const word of text.split(/\s+/)) {
      const longer = `${lines.at(-1)} ${word}`;
      if (lines.length && textWidth(longer, size, weight) <= TEXT_WIDTH) lines[lines.length - 1] = longer;
      else lines.push(word);
    }
    this.height += gap;
    for (const line of lines) {
      const style = `font-size: ${size}px; font-weight: ${weight}`;
      this.parts.push(shape("text", { class: kind, style, x: MARGIN, y: this.height + size }, line));
      this.height += Math.round(size * 1.4);
    }
  }

  draw(drawing) {
    for (const link of drawing.querySelectorAll("a")) link.replaceWith(...link.childNodes);
    this.parts.push(shape("g", { transform: `translate(${MARGIN} ${this.height + 14})` }, [...drawing.childNodes]));
    this.height += drawing.viewBox.baseVal.height + 18;
  }

  list(legend) {
    let left = 0;
    for (const entry of legend) {
      const width = textWidth(entry.text) + 34;
      if (left && left + width > INNER_WIDTH) [left, this.height] = [0, this.height + 18];
      const words = shape("text", { x: MARGIN + left + 18, y: this.height + 12 }, entry.text);
      this.parts.push(symbolAt(MARGIN + left + 6, this.height + 8, entry), words);
      left += width;
    }
    if (legend.length) this.height += 22;
  }
}

/** Writes the page's light look into plain attributes, which any program that reads SVG understands. */
function fixLook(picture) {
  const stage = element("div.chart.stage", {}, picture);
  document.body.append(stage);
  picture.setAttribute("font-family", getComputedStyle(picture).fontFamily);
  const nodes = [...picture.querySelectorAll("text, path, line, polyline, rect")];
  const looks = nodes.map((node) => {
    const computed = getComputedStyle(node);
    const names = node.tagName === "text" ? TEXT_STYLES : SHAPE_STYLES;
    return names.map((name) => [name, computed.getPropertyValue(name).replaceAll("px", "")]);
  });
  nodes.forEach((node, index) => {
    for (const name of PAGE_ATTRIBUTES) node.removeAttribute(name);
    for (const [name, value] of looks[index]) node.setAttribute(name, value);
  });
  stage.remove();
}

/** Upstream's text may hold control characters, which no XML file may. */
const asXml = (picture) => new XMLSerializer().serializeToString(picture).replace(/[\p{Cc}\uFFFE\uFFFF]/gu, " ");

function compose({ title, subtitle, legend = [], notes = [], source, footnote }, draw) {
  const sheet = new Sheet();
  sheet.write(title, { size: 20, weight: 700, kind: "title" });
  if (subtitle) sheet.write(subtitle, { size: 13, gap: 2 });
  sheet.draw(draw(INNER_WIDTH));
  sheet.list(legend);
  for (const text of [...notes, `Source: ${source}`, footnote]) sheet.write(text, { size: 11, gap: 4 });
  const size = { width: WIDTH, height: sheet.height + MARGIN };
  const picture = shape(
    "svg",
    { ...size, viewBox: `0 0 ${size.width} ${size.height}` },
    shape("title", {}, title),
    shape("rect", { class: "paper", ...size }),
    sheet.parts,
  );
  fixLook(picture);
  return { ...size, text: asXml(picture) };
}

const asSvg = ({ text }) => new Blob([text], { type: "image/svg+xml" });

async function asPng({ text, width, height }) {
  // The page's policy allows an image only from a data address.
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(text.toWellFormed())}` });
  await image.decode();
  const canvas = element("canvas", { width: width * PIXELS_PER_POINT, height: height * PIXELS_PER_POINT });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((done) => canvas.toBlob(done, "image/png"));
}

/**
 * `caption` has a title, a source and a footnote. It may have a subtitle, a legend, and `notes`, which are sentences.
 * `draw` makes the chart's SVG element at a given width.
 */
export function saveButtons(caption, draw) {
  const button = (format, fileOf) => {
    const onclick = async () => download(caption.title, format.toLowerCase(), await fileOf(compose(caption, draw)));
    return element("button", { type: "button", onclick, "aria-label": `Save as ${format}: ${caption.title}` }, format);
  };
  return element("p.save", {}, "Save as", button("SVG", asSvg), button("PNG", asPng));
}
