// Draws the sections that the command built. What they show was decided there.
"use strict";

/**
 * @typedef {[string, string, string, (?number)?, string?]} Cell Text, kind, style, value, status
 */
/** @typedef {[number, ?number]} Change Its verdict, 1 for grew, -1 for shrank or 0; its error. */

/**
 * @typedef {object} Row
 * @property {number} [id]
 * @property {Cell[]} cells
 * @property {string} [short] A function's long name, without its arguments.
 * @property {Change} [self] This and the next are of a function in a diff.
 * @property {Change} [total]
 */

/** @typedef {{role: string, style: string, label: string, text: string, facts: string}} Line */

/**
 * @typedef {object} Section
 * @property {string} kind
 * @property {number} id The index of its measurement, or of its first comparison.
 * @property {Line[]} lines
 * @property {{title: string, isLeft: boolean}[]} columns
 * @property {Row[]} rows
 * @property {Row} [total]
 * @property {Side[]} sides Of a table of functions: its profiles, the new one first.
 */

/**
 * @typedef {object} Side
 * @property {boolean} hasEveryEvent
 * @property {number} stackSamples What the simulator's sampled callers are worth; otherwise 0.
 * @property {{name: string, id: number}[]} threads
 * @property {[number, ?string, number, boolean][]} frames Row's id, file, line, and if inlined.
 * @property {number[][]} stacks Thread, value, sum of squares, waiting, and frames from the
 * outermost.
 */

/**
 * @typedef {object} Page
 * @property {Results} results
 * @property {Section[]} sections
 * @property {Curve[]} curves
 * @property {boolean} isDiff
 * @property {Map<string, SourceFile>} [sources] By path; missing with --no-source.
 * @property {boolean} hasCode Whether backticks in notes stand around code.
 */

/**
 * @typedef {object} TableOptions
 * @property {Row[]} [rows] In place of the section's.
 * @property {number} [firstSize]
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

/** @param {string} kind */
function linesOfKind(kind) {
    return ofKind(page.sections, kind).flatMap(s => s.lines);
}

/** @param {Section} s @param {string} role */
function linesOf(s, role) {
    return s.lines.filter(line => line.role === role);
}

/** @param {Cell} cell @param {number} most The value of a full bar, or 0 for none. */
function drawCell([text, kind, style, value, status], most = 0) {
    const content = kind === "name"      ? text && nameText(text)
                    : kind === "verdict" ? el("span.verdict", text)
                    : kind === "text"    ? text
                                         : status !== "unavailable" && typeset(text);
    return el(`td.is-${kind}.is-${style || "plain"}`, status && el("span.mark", status), content,
              most > 0 && typeof value === "number" && bar(value / most));
}

/** @param {Section} s @param {TableOptions} options */
function drawTable(s, {rows = s.rows, firstSize, editTitles, editRow} = {}) {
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
            const full = cell[1] === "share" ? 1 : most[i];
            const td = tr.appendChild(isRepeat ? el("td") : drawCell(cell, full));
            td.classList.toggle("left", s.columns[i].isLeft);
            td.dataset.column = s.columns[i].title;
        });
        if (editRow && row !== s.total) editRow(tr, row, index);
        return tr;
    };
    const titles = s.columns.map(column => el(column.isLeft ? "th.left" : "th", column.title));
    titles.forEach((th, i) => th.dataset.column = s.columns[i].title);
    if (editTitles) editTitles(titles);
    return table(titles, rows, drawRow, firstSize, s.total && drawRow(s.total, 0));
}

/** @param {string} text @returns {Child[]} */
function withCode(text) {
    return text.split(/`([^`]+)`/).map((piece, i) => i % 2 ? el("code", piece) : piece);
}

/** @param {Line} line @returns {Child[]} */
function prose({role, text}) {
    return page.hasCode && role === "note" ? withCode(text) : [text];
}

/** @param {Line} line */
function drawLine(line) {
    const {role, label, text, style} = line;
    if (role === "heading") return el("h3", label && el("span.dim", label), nameText(text));
    return el(`p.is-${style || "plain"}`, label && el("b", label, " "), ...prose(line));
}

/**
 * Everything but its headings.
 * @param {Section} s @param {TableOptions} [options]
 */
function drawSection(s, options) {
    return el("div.view", ...linesOf(s, "intro").map(drawLine), drawTable(s, options),
              ...linesOf(s, "note").map(drawLine));
}
