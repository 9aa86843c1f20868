// The colours of a flame graph: by module, or in a diff by what grew and what shrank.
"use strict";

const KERNEL_MODULE = "[kernel]";
const MODULE_COLOURS = 5;
const MOSTLY = 0.95;

/** @typedef {{look: (call: Call) => Look, legend: Child[]}} Colouring */

/** @param {string} colour @param {string} label */
function swatch(colour, label, selector = "i") {
    const patch = el(selector);
    patch.style.setProperty("--patch", `var(${colour})`);
    return el("span", patch, el("bdi", label));
}

/**
 * From 0 to 1, and the same for a name wherever it is, so that neighbours stand apart.
 * @param {string} name
 */
function shadeOf(name) {
    let hash = 0;
    for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 1009;
    return hash % 8 / 7;
}

/**
 * The costliest modules get a colour each. The kernel always has its own, and so has waiting.
 * @param {Cost[]} costs @returns {Colouring}
 */
function colourByModule(costs) {
    /** @type {Map<string, number>} */
    const weights = new Map();
    for (const {routine: {module}, total, waiting} of costs)
        if (total[NEW] > waiting[NEW])
            weights.set(module, (weights.get(module) || 0) + total[NEW] - waiting[NEW]);
    const hasKernel = weights.delete(KERNEL_MODULE);
    const ranked = [...weights].sort((a, b) => b[1] - a[1]).slice(0, MODULE_COLOURS);
    const colours = new Map(ranked.map(([module], i) => [module, `--flame${i}`]));
    if (hasKernel) colours.set(KERNEL_MODULE, "--flame-kernel");
    return {
        look: ({routine, total, waiting}) => ({
            colour: waiting[NEW] >= MOSTLY * total[NEW]
                        ? "--flame-waiting"
                        : colours.get(routine.module) || "--flame-plain",
            strength: 0.72 + 0.28 * shadeOf(routine.name)
        }),
        legend: [
            ...[...colours].map(([module, colour]) => swatch(colour, module)),
            weights.size > MODULE_COLOURS && swatch("--flame-plain", "other modules"),
            costs.some(cost => cost.waiting[NEW] > 0) &&
                swatch("--flame-waiting", `waiting, ${100 * MOSTLY}% or more`),
        ],
    };
}

/**
 * @param {(call: Call) => number} depthOf From -1, the deepest blue, to 1, the deepest red.
 * @param {string} grew @param {string} neither @returns {Colouring}
 */
function colourByChange(depthOf, grew, neither) {
    /** @param {Call} call */
    const look = call => {
        const depth = depthOf(call);
        if (!depth) return {colour: "--flame-plain", strength: 0.8};
        const colour = depth > 0 ? "--flame-grew" : "--flame-shrank";
        return {colour, strength: 0.3 + 0.7 * Math.abs(depth)};
    };
    const legend = [
        swatch("--flame-grew", grew), swatch("--flame-shrank", "shrank"),
        swatch("--flame-plain", neither)
    ];
    return {look, legend};
}

/**
 * A frame is coloured if it moved the way that the command says its function did.
 * @param {Call} call
 */
function provenChangeOf({routine: {row}, total}) {
    const size = total[NEW] - total[OLD];
    const isProven = [row.self, row.total].some(change => change && change[0] * size > 0);
    return isProven ? size / largest(total) : 0;
}

/** @param {Scope} whole @returns {Colouring} */
function colouringOf(whole) {
    if (!whole.isDiff) return colourByModule(whole.costs);
    if (!whole.table.sides.every(side => side.stackSamples > 0))
        return colourByChange(provenChangeOf, "grew", "no clear change");
    // A simulated function's own change is exact, unlike the part of it under one caller.
    const most = largest(whole.costs.map(({self}) => Math.abs(self[NEW] - self[OLD])));
    /** @param {Call} call */
    const ownChangeOf = ({routine}) => {
        const {self} = whole.costOf(routine), share = (self[NEW] - self[OLD]) / most;
        return Math.abs(share) >= 0.02 ? share : 0;
    };
    return colourByChange(ownChangeOf, "its own count grew", "much the same");
}
