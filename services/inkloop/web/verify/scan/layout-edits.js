// What the layout tools do to the draft. Each is one edit, the reading that follows it included.

import { post } from "../../api.js";
import { cutAt, deleted, joinedLines, marked, moved, regionCutAt, regionsJoined } from "../layout/arranging.js";
import { bandRound, inserted, shapeOnPage, usualHeight } from "../layout/drawing.js";
import { isSame, newLine, regionOf, replaced, tidied } from "../layout/layout.js";
import { reshaped } from "../layout/lines.js";
import { asRead, isUntouched } from "../layout/readings.js";
import { Axes, rounded } from "../layout/shapes.js";

/** @import { Point } from "../../types.js" */
/** @import { Layout, Line } from "../layout/layout.js" */
/** @import { Shape } from "../layout/shapes.js" */
/** @import { Workbench } from "../workbench.js" */

export class LayoutEdits {
  /** @param {Workbench} bench */
  constructor(bench) {
    this.bench = bench;
    this.picking = bench.picking;
  }

  get layout() {
    return this.bench.openPage.draft.layout;
  }

  /** The line is there at once, so that it can be typed into whatever the server does. @param {Point[]} stroke */
  async draw(stroke) {
    const shape = this.#bandRound(stroke);
    if (!shape.polygon.length) return;
    const line = reshaped(newLine({}), shape);
    const isBlankPage = !this.layout.lines.some(({ text, polygon }) => text || polygon.length);
    this.#change(inserted(isBlankPage ? { ...this.layout, lines: [] } : this.layout, line), "", line.id);
    // Whoever has drawn a line goes on to type, and letters must not be taken as commands.
    if (!this.bench.tools.isOn) this.bench.editor.setEditing(true);
    await this.#read([line], { stroke, isNew: true });
  }

  /** @param {Line} line @param {Point[]} stroke */
  async place(line, stroke) {
    const shape = this.#bandRound(stroke);
    if (!shape.polygon.length) return;
    const placed = reshaped(line, shape);
    this.#change(replaced(this.layout, line.id, placed), "", line.id);
    await this.#read([placed], { stroke, keepsText: Boolean(line.text) });
  }

  /** @param {Line} line @param {Shape} shape */
  async reshape(line, shape) {
    const now = reshaped(line, shapeOnPage(shape, this.bench.openPage.page));
    if (!now.polygon.length) return;
    this.#change(replaced(this.layout, line.id, now), "Reshaped.", line.id);
    if (this.#isUntouched(line)) await this.#read([now]);
  }

  /** @param {Line} line @param {Point} point */
  async cut(line, point) {
    const { of, length } = new Axes(line);
    const share = of(point).x / length;
    if (share <= 0 || share >= 1) return this.bench.frame.say("That is beyond the end of the line.");
    const { layout, parts } = cutAt(this.layout, line, share);
    this.#change(layout, "Cut.", parts[1].id);
    if (this.#isUntouched(line)) await this.#read(parts.filter(({ polygon }) => polygon.length));
  }

  delete() {
    const { ids } = this.picking;
    this.#change(deleted(this.layout, ids), ids.length === 1 ? "Deleted the line." : `Deleted ${ids.length} lines.`);
  }

  join() {
    const { group, lines: picked } = this.picking;
    if (group) return this.#change(regionsJoined(this.layout, group.region.id), "Joined the region and the next.");
    const isIgnored = (/** @type {Line} */ line) => regionOf(this.layout, line).kind === "ignored";
    const later = picked.length ? this.layout.lines.slice(this.layout.lines.indexOf(picked[0])) : [];
    const alike = (picked.length > 1 ? picked : later).filter((line) => isIgnored(line) === isIgnored(picked[0]));
    const lines = picked.length > 1 ? alike : alike.slice(0, 2);
    if (lines.length < 2) return this.bench.frame.say("There is no line to join it with.");
    const { layout, line } = joinedLines(this.layout, lines);
    const unplaced = "Joined. They do not lie in one row, so the line has no place.";
    this.#change(layout, line.polygon.length ? "Joined." : unplaced, line.id);
  }

  cutRegion() {
    const { line } = this.picking;
    if (line) this.#change(regionCutAt(this.layout, line), "A new region begins here.");
  }

  /** @param {1 | -1} direction */
  move(direction) {
    this.#change(moved(this.layout, this.picking.ids, direction), direction < 0 ? "Moved up." : "Moved down.");
  }

  /** @param {string} kind */
  mark(kind) {
    const { ids } = this.picking;
    // Ignored lines leave the text, and stay picked so that they can be brought back.
    if (!this.picking.group && ids.length) ids.forEach((id, index) => this.picking.pick(id, index > 0));
    this.#change(marked(this.layout, ids, kind), `Marked as ${kind}.`);
  }

  /** @param {Layout} layout @param {string} message @param {string} [pick] A line's id. */
  #change(layout, message, pick) {
    const { bench } = this;
    if (isSame(layout, this.layout) && layout.lines.length === this.layout.lines.length)
      return bench.frame.say("That changes nothing.");
    bench.change({ layout });
    if (pick) this.picking.pick(pick);
    bench.frame.say(message);
    bench.followSelection();
    bench.editor.reveal();
  }

  /** @param {Point[]} stroke */
  #bandRound(stroke) {
    const { page } = this.bench.openPage;
    return shapeOnPage(bandRound(stroke, usualHeight(this.layout, page)), page);
  }

  /** @param {Line} line */
  #isUntouched(line) {
    return !line.text || isUntouched(line, this.bench.openPage.draft.verified);
  }

  /** @param {Line[]} lines @param {{ stroke?: Point[], isNew?: boolean, keepsText?: boolean }} [how] */
  async #read(lines, { stroke, isNew = false, keepsText = false } = {}) {
    const { openPage, frame } = this.bench;
    const { pageId, imageHash } = openPage.draft;
    const asked = lines.map(({ id, polygon, baseline }) =>
      stroke ? { id, baseline: stroke.map(rounded) } : { id, polygon, baseline },
    );
    frame.say("Reading…");
    /** @type {Layout | Error} */
    const reply = await post(`${openPage.path}/read-lines`, { lines: asked, image_hash: imageHash }).catch(
      (error) => error,
    );
    const { draft } = openPage;
    if (draft.pageId !== pageId || draft.imageHash !== imageHash || draft.sentAs) return;
    if (reply instanceof Error) return frame.say(`The outline is kept, but it was not read. ${reply.message}`);

    /** @param {Layout} layout @param {Line} sent */
    function withReading(layout, sent) {
      const now = layout.lines.find((line) => line.id === sent.id && line.polygon === sent.polygon);
      const read = reply instanceof Error ? undefined : reply.lines.find((line) => line.id === sent.id);
      if (!now || !read?.polygon.length) return layout;
      const { text, given, marks, words, polygon, baseline } = asRead(read);
      // What the person has typed meanwhile stays.
      const wording = text && !keepsText && now.text === sent.text && !now.tags.length ? { text, given, marks } : {};
      const shape = stroke ? { polygon, baseline } : { baseline: baseline.length ? baseline : now.baseline };
      const line = { ...now, ...wording, ...shape, words, drawn: true };
      // Only the reading says which way the writing runs.
      const isTurned = isNew && !new Axes(line).isParallelTo(new Axes(sent));
      return isTurned ? tidied(inserted(deleted(layout, [line.id]), line)) : replaced(layout, line.id, line);
    }
    openPage.amend((layout) => lines.reduce(withReading, layout));
    this.bench.showDraft();
    const isRead = reply.lines.some((line) => line.text);
    frame.say(keepsText ? "The line has its place." : isRead ? "Read." : "Nothing was read there. Type it, or undo.");
  }
}
