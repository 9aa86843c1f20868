// The table of a profile's functions, in order of self or of total.
"use strict";

/** @type {Object<string, string>} The order that a click on each title asks for. */
const ORDER_OF_COLUMN = {
    "self": "self",
    "total": "total",
    "change": "self",
    "new total": "total"
};

/**
 * @typedef {object} FunctionTableOptions
 * @property {Row[]} rows In order of self.
 * @property {string} order
 * @property {(order: string) => void} sort
 * @property {(routine: Routine) => HTMLElement} link
 */

/** @param {Scope} scope @param {FunctionTableOptions} options */
function drawFunctionTable(scope, {rows, order, sort, link}) {
    /** @param {Row} row */
    const costOf = row => /** @type {Cost} */ (scope.costOfRow.get(row.id));
    /** @param {Row} row */
    const size = row => Math.abs(costOf(row).total[NEW] - costOf(row).total[OLD]);
    const keys = columnKeys(scope.table);
    const total = rows === scope.table.rows ? scope.table.total : undefined;
    const known = rows.filter(costOf);
    return drawTable({...scope.table, total}, {
        rows: order === "total" ? known.sort((a, b) => size(b) - size(a)) : known,
        firstSize: 15,
        editTitles: titles => titles.forEach((th, i) => {
            const wanted = ORDER_OF_COLUMN[keys[i]];
            if (!wanted) return;
            th.replaceChildren(button(keys[i], () => sort(wanted)));
            if (wanted === order) th.setAttribute("aria-sort", "descending");
        }),
        editRow: (tr, row) => {
            const {routine} = costOf(row), [verdict] = routine.row.total || [0];
            tr.cells[0].replaceChildren(link(routine));
            if (verdict && scope.isWhole)
                tr.cells[keys.indexOf("new total")].classList.replace(
                    "is-dim", verdict > 0 ? "is-worse" : "is-better");
        },
    });
}
