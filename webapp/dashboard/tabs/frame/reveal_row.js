// Bokeh takes a row that is cut off by the table's edge to be in view, and does not scroll to it.

const ROWS_BELOW = 3;

/** @param {{table: object}} args */
export default function ({ table }) {
  // After the grid has taken the new selection, and any new rows that came with it.
  setTimeout(() => {
    const { Bokeh } = /** @type {any} */ (globalThis);
    const grid = Bokeh.index.find_one(table)?.grid;
    const [row] = grid?.getSelectedRows() ?? [];
    if (row === undefined) return;
    grid.scrollRowIntoView(Math.min(row + ROWS_BELOW, grid.getDataLength() - 1));
    grid.scrollRowIntoView(row);
  });
}
