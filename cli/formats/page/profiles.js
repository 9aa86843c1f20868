// Each profile, or pair of them: its heading, its other tables, and a choice among its events.
"use strict";

/** The kinds of section that follow the profiles and belong to none. */
const CLOSING_KINDS = ["added", "gone", "warning", "note"];

/** What report's options ask for, and notes on the tables. They go below the explorer. */
const LOWER_KINDS = ["caller", "call", "source", "instructions", "line", "line-change", "sampling"];

/** @param {Section} s */
function isUpperSection(s) {
    return !s.sides.length && !(s.kind in TAB_OF_KIND) && !LOWER_KINDS.includes(s.kind) &&
           !["profile", "function", "function-change"].includes(s.kind);
}

/** @param {Section[]} sections Of one event, its heading first.  */
function drawEvent([heading, ...sections]) {
    const m = page.results.measurements[heading.id];
    const functions = sections.find(s => s.sides.length > 0 && s.rows.length > 0);
    const tabbed = Object.keys(TAB_OF_KIND).flatMap(kind => ofKind(sections, kind));

    const explorer = functions && new Explorer(functions, tabbed, m.events[0].unit);
    return {
        explorer,
        heading: [...heading.lines.map(drawLine), flagMark(m) || ""],
        body: [
            explorer ? explorer.node : el("p.empty", "No samples were taken."),
            ...ofKind(sections, ...LOWER_KINDS).map(s => drawSection(s, {firstSize: 20}))
        ],
    };
}

/** @param {Section[][]} events The sections of each. */
function drawProfile(events) {
    const names = events.map(([heading]) => page.results.measurements[heading.id].events[0].name);
    const heading = el("div.sampled"), body = el("div.event-body");
    /** @type {Map<string, ReturnType<typeof drawEvent>>} An event is drawn when first chosen. */
    const drawn = new Map();
    /** @type {Explorer|undefined} */
    let explorer;
    /** @param {string} name */
    const pick = name => {
        const event = entryOf(drawn, name, () => drawEvent(events[names.indexOf(name)]));
        const followed = explorer && explorer.selected;
        heading.replaceChildren(...event.heading);
        body.replaceChildren(...event.body);
        explorer = event.explorer;
        if (explorer)
            explorer.select(followed && explorer.routineNamed(followed.name) || explorer.selected);
    };
    const first =
        names[events.findIndex(sections => sections.some(s => savedChoices(s).has("table")))];
    const chooser = choice(names, pick, first);
    const functions = ofKind(events.flat(), "function").flatMap(s => s.rows);
    const rowOfName = new Map(functions.map(row => [row.cells[0][0], row]));
    /** @param {string} name */
    const reveal = name => {
        // The chosen event may never have happened in the function.
        const other = events.findIndex(
            sections => ofKind(sections, "function")
                            .some(s => s.rows.some(row => row.cells[0][0] === name)));
        if (!explorer || !explorer.routineNamed(name))
            chooser.querySelectorAll("button")[other].click();
        const routine = explorer && explorer.routineNamed(name);
        if (explorer && routine) explorer.reveal(routine);
    };
    /** @param {HTMLTableRowElement} tr @param {Row} row */
    const linkName = (tr, {cells: [[name]]}) => {
        const known = rowOfName.get(name);
        if (known) tr.cells[0].replaceChildren(functionLink(name, known, () => reveal(name)));
    };
    const upper = events.flat()
                      .filter(isUpperSection)
                      .map(s => drawSection(s, {firstSize: 8, editRow: linkName}));
    return el("article.profile", heading, el("div.upper", ...upper),
              names.length > 1 && el("div.events", el("span.dim", "Event"), chooser), body);
}

/** The events of one recording are measurements of one name, one after another. */
function drawProfiles() {
    /** @type {Section[][][]} */
    const profiles = [];
    /** @type {Section[]|undefined} */
    let event;
    /** @param {Section} s */
    const nameOf = s => page.results.measurements[s.id].name;
    for (const s of page.sections) {
        if (s.kind === "profile") {
            if (!event || nameOf(event[0]) !== nameOf(s)) profiles.push([]);
            profiles[profiles.length - 1].push(event = []);
        }
        if (event && !CLOSING_KINDS.includes(s.kind)) event.push(s);
    }
    return profiles.length > 0 && section("Flame graph", list("div", profiles, drawProfile, 4));
}
