// The page: a header, and each section that has something to show.
"use strict";

/** @param {Results} results */
function titleOf(results) {
    const first = results.measurements[0];
    if (page.isDiff) return "Old against new";
    if (!first) return "Nothing was measured";
    const names = results.measurements.filter(m => m.kind === first.kind).map(m => m.fullName);
    // A profile has a measurement for each event.
    const alike = first.kind === "profile" ? new Set(names).size : names.length;
    const title = alike === 1 ? first.fullName : counted(alike, first.kind || "measurement");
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
        results.created,
    ];
    const links = sections.map(target => {
        const link = el("a", target.children[0].textContent);
        link.setAttribute("href", `#${target.id}`);
        return link;
    });
    return el("header", el("div.top", el("b", "hwtally"), links.length > 1 && el("nav", ...links)),
              el("h1", titleOf(results)), el("p.dim", facts.filter(Boolean).join(" · ")),
              machine.simulator && el("p.dim", el("span.mark", "simulated"), machine.simulator),
              ...linesOfKind("outcome").map(line => el("div.outcome", drawLine(line))));
}

function drawPage() {
    // A diff holds every measurement twice, and shows them under their changes.
    const own = page.isDiff ? [] : [drawRuns(), drawRegions(), drawBenchmarks(), drawCommands()];
    const sections = [
        drawPlots(),
        drawComparisons(),
        drawWarnings(),
        drawProfiles(),
        ...own,
        drawUnmatched("added", "Added"),
        drawUnmatched("gone", "Gone"),
        drawNotes(),
    ].flatMap(drawn => drawn ? [drawn] : []);
    // A seed has 64 bits, which JSON.parse would round.
    const seed = /^ *"seed": *(\d+)/m.exec(json);
    document.title = printable(`${titleOf(page.results)} · hwtally`);
    document.body.append(drawHeader(page.results, sections), el("main", ...sections),
                         el("footer", `Written by ${page.results.written_by}.`,
                            seed && ` Runs were ordered by seed ${seed[1]}.`));
}

const json = /** @type {HTMLElement} */ (document.getElementById("data")).textContent || "";
const {view, results} = JSON.parse(json);
/** @type {Page} */
const page = {
    ...view,
    results,
    sources: view.sources && new Map(view.sources.map(readSourceFile)),
};
const owned = byId(ofKind(page.sections, ...MEASUREMENT_KINDS));
page.results.measurements.forEach(
    (m, id) => Object.assign(m, view.subjects[id], {sections: owned.get(id) || []}));
drawPage();
