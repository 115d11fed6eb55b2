// Changes a register's rows and columns at random, with the app's own modules. Gives each run's last layout.
async ({ start, page, runs, steps }) => {
  const load = (name) => import(`/static/verify/${name}.js`);
  const [{ bare, tidied }, { asRead }] = [await load("layout/layout"), await load("layout/readings")];
  const [{ entriesOf, layoutOf }, { framesOf, withEdgeMoved }] = [
    await load("table/entries"),
    await load("table/frames"),
  ];
  const [rows, columns, { withEdges }] = [
    await load("table/rows"),
    await load("table/columns"),
    await load("table/sorting"),
  ];
  let seed = 1;
  const below = (count) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * count);
  const oneOf = (items) => items[below(items.length)];
  const names = (count) => Array.from({ length: count }, (_, index) => columns.unnamed(index));

  function changed(layout) {
    const frame = oneOf(framesOf(layout, page));
    if (!frame) return columns.withTable(layout, page, names(3));
    const [entries, count] = [entriesOf(layout), frame.edges.length - 1];
    const entry = below(entries.length);
    const line = oneOf(entries[entry].lines);
    const place = { entry, column: line.column };
    const firstWord = [{ id: line.id, start: 0, end: line.text.split(" ")[0].length }];
    const by = { x: below(200) - 100, y: below(200) - 100 };
    const moved = () => withEdgeMoved(frame.edges, below(count + 1), oneOf(["top", "whole", "bottom"]), by, page);
    const outcome = oneOf([
      () => rows.joinedToAbove(entries, place),
      () => rows.splitAt(entries, place, line),
      () => rows.withRowAt(entries, entry, frame.tables[0]),
      () => rows.movedTo(entries, place, oneOf([[], firstWord]), line.column + oneOf([-1, 1]), count),
      () =>
        entries[entry].region.kind === "table"
          ? rows.asHeading(entries, place)
          : rows.asRow(entries, place, frame.tables[0]),
      ...Array(3).fill(() => withEdges(layout, frame, moved(), names(count))),
      () => columns.withColumnAdded(layout, page, below(count), 0.5, names(count + 1)),
      () => (count > 1 ? columns.withEdgeRemoved(layout, page, 1 + below(count - 1), names(count - 1)) : layout),
      () =>
        below(2) ? columns.withoutTable(layout, frame) : columns.withSecondTable(layout, page, frame, names(count)),
    ])();
    if (typeof outcome === "string") return layout;
    return outcome.entries ? layoutOf(outcome.entries, layout) : outcome;
  }

  return Array.from({ length: runs }, () => {
    let layout = tidied({ ...start, lines: start.lines.map(asRead) });
    for (let step = 0; step < steps; step++) layout = tidied(changed(layout));
    return bare(layout);
  });
};
