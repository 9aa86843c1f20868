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
    name.append(nameText(isFlat ? region.fullName : region.name || ""));
    const cell =
        el("td.left", el("div.branch", folder, titled(name, region.fullName), flagMark(region)));
    cell.style.paddingLeft = `${isFlat ? 0 : Math.min(depth, DEEPEST_INDENT)}em`;
    return cell;
}

function drawRegions() {
    const tables = ofKind(page.sections, "region"), holder = el("div");
    if (!tables.length) return null;
    // Every table has one row for each region, in this order.
    const branches = branchesOf(page.results.measurements.filter(m => m.kind === "region"));
    let shown = tables[0], text = "", rankedBy = "";

    const redraw = (rowCount = 0) => {
        const column = shown.columns.findIndex((c, i) => i > 0 && c.title === rankedBy);
        const isFlat = column > 0 || text !== "";
        const order = [...branches.keys()].filter(
            i => isFlat ? branches[i].region.fullName.toLowerCase().includes(text)
                        : isUnfolded(branches[i]));
        /** @param {number} i */
        const size = i => shown.rows[i].cells[column][3] || 0;
        if (column > 0) order.sort((a, b) => size(b) - size(a));

        /** @type {TableOptions["editRow"]} */
        const editRow = (tr, _, index) => {
            const branch = branches[order[index]];
            tr.cells[0].replaceWith(drawRegionName(branch, isFlat, () => {
                branch.isOpen = !branch.isOpen;
                redraw(holder.querySelectorAll("tr.region").length);
                const folder = holder.querySelectorAll(".folder")[index];
                /** @type {HTMLElement} */ (folder).focus({preventScroll: true});
            }));
        };
        /** @type {TableOptions["editTitles"]} */
        const editTitles = titles => shown.columns.forEach(({title}, i) => {
            if (!shown.rows.some(row => row.cells[i][1] === "value")) return;
            titles[i].setAttribute("aria-sort", i === column ? "descending" : "none");
            titles[i].replaceChildren(button(title, () => {
                rankedBy = rankedBy === title ? "" : title;
                redraw();
            }));
        });
        const rows = order.map(i => shown.rows[i]);
        const firstSize = Math.max(rowCount, MOST_REGIONS_UNFOLDED);
        holder.replaceChildren(drawTable(shown, {rows, firstSize, editTitles, editRow}));
    };

    const names = tables.map(s => s.columns[0].title);
    const tools = el("div.tools", choice(names, picked => {
                         shown = tables[names.indexOf(picked)];
                         redraw();
                     }), filterBox(typed => {
                         text = typed;
                         redraw();
                     }));
    const notes = linesOfKind("overhead").map(line => ` ${line.text}`);
    const hint =
        el("p.hint", "Choose a region for its threads and metrics, or a column to rank by it.",
           ...notes);
    return section("Regions", el("article", tools, holder, hint));
}
