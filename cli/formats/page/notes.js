// Warnings, and why values are not exact.
"use strict";

/** A warning is put under the names of the measurements that it came from. */
function drawWarnings() {
    const lines = linesOfKind("warning");
    /** @param {Line} line */
    const draw = line => {
        const subjects = page.results.measurements.filter(
            m => m.kind !== "profile" && (m.warnings || []).includes(line.text));
        const names = [...new Set(subjects.map(m => m.fullName))];
        const isNamed = names.every(name => line.text.includes(`'${name}'`));
        return el("p.warning", !isNamed && el("b", someOf(names), ": "), ...prose(line));
    };
    return lines.length > 0 && section("Warnings", list("div", lines, draw, 10));
}

/** @param {string[]} names */
function someOf(names, most = 12) {
    const rest = names.length > most ? ` and ${whole(names.length - most)} more` : "";
    return names.slice(0, most).join(", ") + rest;
}

function drawNotes() {
    const notes = ofKind(page.sections, "lockstep", "note");
    return notes.length > 0 &&
           section("Notes", el("article", list("div", notes, s => el("div.note", drawSection(s)))));
}
