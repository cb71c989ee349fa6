// Handing the reader a file.

import { element } from "./dom.js";

export function download(name, extension, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: `${name.replace(/[^\w.-]+/g, "-")}.${extension}` }).click();
  URL.revokeObjectURL(href);
}
