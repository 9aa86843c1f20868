// Warnings, and why values are not exact.
"use strict";

/**
 * A warning is put under the names of the measurements that it came from.
 * @param {Page} page
 */
function drawWarnings({results, sections}) {
    const lines = ofKind(sections, "warning").flatMap(s => s.lines);
    /** @param {Line} line */
    const draw = ({text}) => {
        const subjects =
            results.measurements.filter(m => !m.profile && (m.warnings || []).includes(text));
        const names = [...new Set(subjects.map(fullName))];
        const isNamed = names.every(name => text.includes(`'${name}'`));
        return el("p.warning", !isNamed && el("b", someOf(names), ": "), text);
    };
    return lines.length > 0 && section("Warnings", list("div", lines, draw, 10));
}

/** @param {string[]} names */
function someOf(names, most = 12) {
    const rest = names.length > most ? ` and ${whole(names.length - most)} more` : "";
    return names.slice(0, most).join(", ") + rest;
}

/** @param {Page} page */
function drawNotes({sections}) {
    const notes = ofKind(sections, "note");
    /** @param {Section} note */
    const draw = ({lines: [subject, reason, remedy]}) =>
        el("div.note",
           el("p", el("span.mark", subject.label.toLowerCase().replace(":", "")),
              nameText(subject.text)),
           el("p", reason.text), remedy && el("p.dim", el("b", "Fix: "), remedy.text));
    return notes.length > 0 && section("Notes", el("article", list("div", notes, draw)));
}
