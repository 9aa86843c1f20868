// The page: a header, and each section that has something to show.
"use strict";

/** @param {Results} results */
function titleOf(results) {
    const first = results.measurements[0];
    if (isDiff(results)) return "Old against new";

    if (!first) return "Nothing was measured";
    const alike = results.measurements.filter(m => m.kind === first.kind).length;
    const title = alike === 1 ? fullName(first) : counted(alike, first.kind || "measurement");
    return results.comparisons && alike > 1 ? `${title} compared` : title;
}

/** @param {Results} results @param {HTMLElement[]} sections */
function drawHeader(results, sections) {
    const machine = results.machine;
    const facts = [
        machine.cpu,
        machine.cpu_count > 0 && counted(machine.cpu_count, "CPU"),
        machine.architecture,
        machine.os,
        machine.virtual && "virtual machine",
        machine.host,
        machine.rank !== undefined && `rank ${machine.rank}`,
    ];
    const links = sections.map(target => {
        const link = el("a", target.children[0].textContent);
        link.setAttribute("href", `#${target.id}`);
        return link;
    });
    return el("header", el("div.top", el("b", "hwtally"), links.length > 1 && el("nav", ...links)),
              el("h1", titleOf(results)), el("p.dim", facts.filter(Boolean).join(" · ")),
              machine.simulator && el("p.dim", el("span.mark", "simulated"), machine.simulator));
}

/** @param {string} json */
function drawPage(json) {
    /** @type {{results: Results, sections: Section[]}} */
    const data = JSON.parse(json), results = data.results;
    const groups = byId(ofKind(data.sections, ...MEASUREMENT_KINDS));
    const owned = new Map(results.measurements.map((m, id) => [m, groups.get(id)]));
    /** @type {Page} */
    const page = {...data, sectionsOf: m => owned.get(m) || []};
    // A diff holds every measurement twice, and shows them under their changes.
    const own = isDiff(results) ? [] : [drawRuns, drawRegions, drawBenchmarks, drawCommands];
    const sections = [
        drawComparisons(page),
        drawWarnings(page),
        drawProfiles(page),
        ...own.map(draw => draw(page)),
        drawUnmatched(page, "added", "Added"),
        drawUnmatched(page, "gone", "Gone"),
        drawNotes(page),
    ].flatMap(drawn => drawn ? [drawn] : []);
    // A seed has 64 bits, which JSON.parse would round.
    const seed = /^ *"seed": *(\d+)/m.exec(json);
    document.title = printable(`${titleOf(results)} · hwtally`);
    document.body.append(drawHeader(results, sections), el("main", ...sections),
                         el("footer", `Written by ${results.written_by}.`,
                            seed && ` Runs were ordered by seed ${seed[1]}.`));
}

drawPage(/** @type {HTMLElement} */ (document.getElementById("data")).textContent || "");
