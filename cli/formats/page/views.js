// Draws the sections that the command built. What they show was decided there.
"use strict";

/**
 * @typedef {[string, string, string, (?number)?, string?]} Cell Text, kind, style, value, status
 */
/** @typedef {{id?: number, cells: Cell[]}} Row */
/** @typedef {{role: string, style: string, label: string, text: string, facts: string}} Line */

/**
 * @typedef {object} Section
 * @property {string} kind
 * @property {number} id The index of its measurement, or of its first comparison.
 * @property {Line[]} lines
 * @property {{title: string, isLeft: boolean}[]} columns
 * @property {Row[]} rows
 * @property {Row} [total]
 * @property {{hasEveryEvent: boolean, rowOfFrame: number[]}[]} [sides] Of a table of functions.
 */

/**
 * @typedef {{results: Results, sections: Section[], sectionsOf: (m: Measurement) => Section[]}}
 * Page
 */

/**
 * @typedef {object} TableOptions
 * @property {Row[]} [rows] In place of the section's.
 * @property {number} [firstSize]
 * @property {{whole: number, unit?: string}} [scale] Of a profile.
 * @property {(titles: HTMLElement[]) => void} [editTitles]
 * @property {(tr: HTMLTableRowElement, row: Row, index: number) => void} [editRow]
 */

/** @param {Section[]} sections @param {string[]} kinds */
function ofKind(sections, ...kinds) {
    return sections.filter(s => kinds.includes(s.kind));
}

/** @param {Section[]} sections */
function byId(sections) {
    /** @type {Map<number, Section[]>} */
    const groups = new Map();
    for (const s of sections) entryOf(groups, s.id, () => []).push(s);
    return groups;
}

/** @param {Section} s @param {string} role */
function linesOf(s, role) {
    return s.lines.filter(line => line.role === role);
}

/**
 * A profile's cells are spelt from their values, since choosing a thread recomputes those.
 * @param {Cell} cell @param {TableOptions["scale"]} scale
 */
function cellText([text, kind, , raw, status], scale = {
    whole: 0
}) {
    const value = raw || 0;
    switch (kind) {
        case "text":
        case "name":
        case "verdict":
            return text;
        case "share":
            return percentOf(value, scale.whole);
        case "share-error":
            return percentOf(value, 1);
        case "amount":
        case "error":
            return brief(Math.round(value), scale.unit);
        case "difference":
            return signed(value, scale.unit);
        default:
            return status === "unavailable" ? "" : typeset(text);
    }
}

/**
 * @param {Cell} cell @param {number} most The value of a full bar, or 0 for
 *     none. @param {TableOptions["scale"]} scale
 */
function drawCell(cell, most, scale) {
    const [, kind, style, value, status] = cell, text = cellText(cell, scale);
    const content = kind === "name" && text ? nameText(text)
                    : kind === "verdict"    ? el("span.verdict", text)
                                            : text;
    return el(`td.is-${kind}.is-${style || "plain"}`, status && el("span.mark", status), content,
              most > 0 && typeof value === "number" && bar(value / most));
}

/** @param {Section} s @param {TableOptions} options */
function drawTable(s, {rows = s.rows, firstSize, scale, editTitles, editRow} = {}) {
    if (!s.columns.length) return el("div");
    const hasBars = s.kind === "region" || s.kind === "part";
    const most =
        s.columns.map((_, i) => !hasBars ? 0 : largest(s.rows.map(row => row.cells[i][3] || 0)));
    /** @param {Row} row @param {number} index */
    const drawRow = (row, index) => {
        const tr = document.createElement("tr");
        tr.className = s.kind;
        row.cells.forEach((cell, i) => {
            // A value carries its status as a mark, so the bare word is not repeated.
            const isRepeat = cell[1] === "text" && row.cells.some(other => other[4] === cell[0]);
            const full = cell[1] === "share" && scale ? scale.whole : most[i];
            const td = tr.appendChild(isRepeat ? el("td") : drawCell(cell, full, scale));
            td.classList.toggle("left", s.columns[i].isLeft);
        });
        if (editRow && row !== s.total) editRow(tr, row, index);
        return tr;
    };
    const titles = s.columns.map(column => el(column.isLeft ? "th.left" : "th", column.title));
    if (editTitles) editTitles(titles);
    return table(titles, rows, drawRow, firstSize, s.total && drawRow(s.total, 0));
}

/** @param {Line} line */
function drawLine({label, text, style}) {
    return el(`p.is-${style || "plain"}`, label && el("b", label, " "), text);
}

/**
 * Everything but its headings.
 * @param {Section} s @param {TableOptions} [options]
 */
function drawSection(s, options) {
    return el("div.view", ...linesOf(s, "intro").map(drawLine), drawTable(s, options),
              ...linesOf(s, "note").map(drawLine));
}
