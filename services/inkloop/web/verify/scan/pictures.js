// Page images, decoded before they are needed.

/** @import { Page } from "../../types.js" */
/** @typedef {{ full: ImageBitmap, small: ImageBitmap }} Picture */

const SMALL_WIDTH = 1000; // drawing a whole scan at full size would take several frames

export class Pictures {
  /** @type {Map<string, { loading: Promise<Picture>, ready?: Picture }>} By the image's hash. */
  #kept = new Map();

  /** @param {Page} page */
  ready(page) {
    return this.#kept.get(page.image_hash)?.ready;
  }

  /** @param {Page} page */
  load(page) {
    const known = this.#kept.get(page.image_hash);
    if (known) return known.loading;
    /** @type {{ loading: Promise<Picture>, ready?: Picture }} */
    const entry = { loading: decode(page.image_url) };
    entry.loading.then(
      (picture) => (entry.ready = picture),
      () => this.#kept.delete(page.image_hash),
    );
    this.#kept.set(page.image_hash, entry);
    return entry.loading;
  }

  /** @param {Page[]} pages */
  keepOnly(pages) {
    for (const [hash, { ready }] of this.#kept) {
      if (pages.some((page) => page.image_hash === hash)) continue;
      this.#kept.delete(hash);
      ready?.full.close();
      ready?.small.close();
    }
  }
}

/** @param {string} url @returns {Promise<Picture>} */
async function decode(url) {
  const source = await download(url).catch(() => asElement(url));
  const full = await createImageBitmap(source);
  if (full.width <= SMALL_WIDTH) return { full, small: full };
  return { full, small: await createImageBitmap(source, { resizeWidth: SMALL_WIDTH, resizeQuality: "high" }) };
}

/** A blob is decoded off the main thread. @param {string} url */
async function download(url) {
  const reply = await fetch(url, { priority: "low" });
  if (!reply.ok) throw new Error(`The image could not be fetched (${reply.status}).`);
  return reply.blob();
}

/** For a store on another origin that allows no script to read it. @param {string} url */
async function asElement(url) {
  const image = Object.assign(new Image(), { src: url });
  await image.decode();
  return image;
}
