// The tree of regions, as a table whose rows fold.
"use strict";

/**
 * @typedef {object} Branch
 * @property {Measurement} region
 * @property {number} depth
 * @property {Branch} [parent]
 * @property {boolean} hasChildren
 * @property {boolean} isOpen
 */

const DEEPEST_INDENT = 12;
const MOST_REGIONS_UNFOLDED = 200;

/**
 * Results list a region before those inside it.
 * @param {Measurement[]} regions
 */
function branchesOf(regions) {
    /** @type {Map<string, Branch>} */
    const byPath = new Map();
    return regions.map(region => {
        const path = region.path || [];
        const parent = byPath.get(JSON.stringify(path.slice(0, -1)));
        const depth = parent ? parent.depth + 1 : 0;
        const isOpen = regions.length <= MOST_REGIONS_UNFOLDED || depth === 0;
        /** @type {Branch} */
        const branch = {region, depth, parent, hasChildren: false, isOpen};
        if (parent) parent.hasChildren = true;
        byPath.set(JSON.stringify(path), branch);
        return branch;
    });
}

/** @param {Branch} branch */
function isUnfolded(branch) {
    for (let above = branch.parent; above; above = above.parent)
        if (!above.isOpen) return false;
    return true;
}

/** @param {Measurement} region @param {string} name @param {string} view */
function regionValue(region, name, view) {
    const value = named(view === "metrics" ? region.metrics : region.events, name);
    const work = view === "per call" ? region.calls : view === "per item" ? region.items : 1;
    if (!value || !work) return {value: undefined, amount: null};
    const amount = view === "self" && value.self !== undefined ? value.self : value.value;
    return {value, amount: amount === null ? null : amount / work};
}

/** @param {Branch} branch @param {boolean} isFlat @param {() => void} onFold */
function drawRegionName(branch, isFlat, onFold) {
    const {region, depth} = branch;
    const folder = isFlat || !branch.hasChildren ? el("span") : button("", onFold);
    folder.className = "folder";
    if (folder instanceof HTMLButtonElement) {
        folder.setAttribute("aria-expanded", String(branch.isOpen));
        folder.setAttribute("aria-label", "Regions inside");
    }
    const name = button("", () => {
        const close = button("Close", () => dialog.close());
        const dialog = document.body.appendChild(document.createElement("dialog"));
        dialog.append(close, drawMeasurement(region));
        dialog.addEventListener("close", () => dialog.remove());
        dialog.showModal();
    });
    name.className = "link";
    name.append(nameText(isFlat ? fullName(region) : region.name || ""));
    const cell =
        el("td", el("div.branch", folder, titled(name, fullName(region)), ...flagMarks(region)));
    cell.style.paddingLeft = `${isFlat ? 0 : Math.min(depth, DEEPEST_INDENT)}em`;
    return cell;
}

/** @param {Measurement[]} regions */
function describeOverhead(regions) {
    const costs = regions[0].events.flatMap(
        event => event.empty_cost ? [`${brief(event.empty_cost, event.unit)} ${event.name}`] : []);
    return el(
        "p.hint", "Choose a region for its threads and metrics, or a column to rank by it. ",
        costs.length > 0 && `An empty region counts ${costs.join(", ")}; that is not subtracted. `,
        regions.some(region => region.too_short) &&
            "Where a region is too short, the marks are over a tenth of its counts: mark a " +
                "whole loop instead, and give the items to hwtally_end_items.");
}

/** @param {Results} results */
function drawRegions(results) {
    const regions = results.measurements.filter(m => m.kind === "region");
    if (!regions.length) return null;
    const branches = branchesOf(regions), holder = el("div");
    const events = countedNames(regions.map(region => region.events));
    const metrics = countedNames(regions.map(region => region.metrics));
    const hasItems = regions.some(region => region.items);
    let view = "", text = "", rankedBy = "";

    const redraw = (rowCount = 0) => {
        const names = view === "metrics" ? metrics : events;
        /** @param {Measurement} region @param {string} name */
        const size = (region, name) => regionValue(region, name, view).amount || 0;
        const most = names.map(name => largest(regions.map(region => size(region, name))));
        const isRanked = names.includes(rankedBy), isFlat = isRanked || text !== "";
        const shown = branches.filter(b => isFlat ? fullName(b.region).toLowerCase().includes(text)
                                                  : isUnfolded(b));
        if (isRanked) shown.sort((a, b) => size(b.region, rankedBy) - size(a.region, rankedBy));

        /** @param {Branch} branch @param {number} index */
        const drawRow = (branch, index) => {
            const {calls = 0, thread_count = 0, items} = branch.region;
            const onFold = () => {
                branch.isOpen = !branch.isOpen;
                redraw(holder.querySelectorAll("tr.region").length);
                const folder = holder.querySelectorAll(".folder")[index];
                /** @type {HTMLElement} */ (folder).focus({preventScroll: true});
            };
            const cells = names.map(name => regionValue(branch.region, name, view))
                              .map((cell, i) => valueCell(cell.value, cell.amount, most[i]));
            return el("tr.region", drawRegionName(branch, isFlat, onFold), el("td", whole(calls)),
                      el("td.minor", whole(thread_count)),
                      hasItems && el("td.minor", items ? brief(items) : ""), ...cells);
        };
        const columns = names.map(name => {
            const title = el("th", button(name, () => {
                                 rankedBy = rankedBy === name ? "" : name;
                                 redraw();
                             }));
            title.setAttribute("aria-sort", name === rankedBy ? "descending" : "none");
            return title;
        });
        const minor = (hasItems ? ["threads", "items"] : ["threads"]).map(t => el("th.minor", t));
        const titles = ["region", "calls", ...minor, ...columns];
        holder.replaceChildren(
            table(titles, shown, drawRow, Math.max(rowCount, MOST_REGIONS_UNFOLDED)));
    };

    const views =
        ["total", "self", "per call", hasItems ? "per item" : "", metrics.length ? "metrics" : ""];
    const tools = el("div.tools", choice(views.filter(Boolean), picked => {
                         view = picked;
                         redraw();
                     }), filterBox(typed => {
                         text = typed;
                         redraw();
                     }));
    return section("Regions", el("article", tools, holder, describeOverhead(regions)));
}
