// A profile, or two of them compared: the flame graph with its controls, and a table of functions.
"use strict";

/** The kinds of section that report's options ask for. */
const OTHER_VIEWS = ["call", "source", "process", "module"];

const KERNEL_MODULE = "[kernel]";
const MODULE_COLOURS = 5;

/** @param {string} colour @param {string} label */
function swatch(colour, label, selector = "i") {
    const patch = el(selector);
    patch.style.setProperty("--patch", `var(${colour})`);
    return el("span", patch, el("bdi", label));
}

/**
 * The costliest modules get a colour each. The kernel always has its own.
 * @param {Cost[]} costs
 */
function moduleColours(costs) {
    /** @type {Map<string, number>} */
    const weights = new Map();
    for (const {routine, total} of costs)
        weights.set(routine.module, (weights.get(routine.module) || 0) + total[NEW]);
    const hasKernel = weights.delete(KERNEL_MODULE);
    const ranked = [...weights].sort((a, b) => b[1] - a[1]).slice(0, MODULE_COLOURS);
    const colours = new Map(ranked.map(([module], i) => [module, `--flame${i}`]));
    if (hasKernel) colours.set(KERNEL_MODULE, "--flame-kernel");
    return colours;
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

class ProfileView {
    /** @param {Section} table @param {string} [unit] */
    constructor(table, unit) {
        this.unit = unit;
        this.isDiff = table.sides.length > 1;
        this.isSimulated = table.sides.every(side => side.stackSamples > 0);
        this.table = table;
        this.rows = table.rows;
        this.everything = tracesOf(table);
        this.samplings = this.samplingsOf(this.everything);
        this.callerSamplings = this.withCallers();
        this.root = makeCall({name: "all", module: "", row: {cells: []}}, null, this.everything);
        this.costs = costsOf(this.everything);
        this.colours = moduleColours(this.costs);
        this.selfChanges = new Map(this.costs.map(c => [c.routine, c.self[NEW] - c.self[OLD]]));
        this.largestChange = largest([...this.selfChanges.values()].map(Math.abs));
        /** @type {?Set<number|undefined>} The ids of the rows that the search found. */
        this.matches = null;
        this.found = el("span.found");
        this.found.setAttribute("role", "status");
        this.place = el("span.place");
        this.functions = el("div.functions");
        this.search = filterBox(() => this.refresh());
        this.search.placeholder = "Search functions";
        this.search.setAttribute("aria-label", this.search.placeholder);
        this.back = button("Reset zoom", () => this.graph.zoom(this.root));
        /** @type {FlameGraph} */
        this.graph = new FlameGraph(this.root, {
            look: call => this.look(call),
            describe: call => this.describe(call),
            onZoom: call => this.showPlace(call),
        });
    }

    /** @param {Trace[]} traces */
    samplingsOf(traces) {
        return this.table.sides.map((s, side) => samplingOf(traces, side, s.hasEveryEvent));
    }

    /** For values that depend on callers, which the simulator samples. */
    withCallers() {
        return this.samplings.map((sampling, side) => {
            const {stackSamples, stacks} = this.table.sides[side];
            if (!stackSamples) return sampling;
            const share = sampling.value / stacks.reduce((sum, stack) => sum + stack[1], 0);
            return {value: sampling.value, effective: stackSamples * share, hasEveryEvent: false};
        });
    }

    draw() {
        /** @param {string} option */
        const pickSide = option => {
            this.graph.side = option === "Old widths" ? OLD : NEW;
            this.graph.zoom(this.graph.zoomed);
        };
        const widths = this.isDiff && choice(["New widths", "Old widths"], pickSide);
        const hint = "Callers are above their callees. Click to zoom; Escape goes back. " +
                     (this.isDiff ? "Old widths show what is gone. " : "") +
                     "± is the sampling error, at 95% confidence.";
        const node =
            el("div", el("div.controls", widths, this.drawThreads(), this.search, this.found),
               el("div.zoom", this.back, this.place), this.drawLegend(), this.graph.node,
               el("p.hint", hint), el("h4", this.isDiff ? "Largest changes" : "Hottest functions"),
               this.functions);
        // On the document, since a click on a button may leave the focus nowhere.
        document.addEventListener("keydown", event => {
            if (event.key !== "Escape" || (event.target === this.search && this.search.value))
                return;
            if (this.graph.zoomed !== this.root)
                this.graph.zoom(this.root);
            else if (this.matches)
                this.searchFor("");
        });
        this.showPlace(this.root);
        this.refresh();
        return node;
    }

    drawThreads() {
        /** @type {Map<string, Trace[]>} */
        const groups = new Map();
        for (const trace of this.everything) entryOf(groups, trace.thread, () => []).push(trace);
        if (groups.size < 2) return null;
        const threads =
            [...groups].map(([name, traces]) => ({name, traces, sum: sumBySide(traces)}));
        threads.sort((a, b) => b.sum[NEW] - a.sum[NEW]);
        const select = document.createElement("select");
        select.setAttribute("aria-label", "Thread");
        select.append(el("option", "All threads"));
        for (const {name, sum} of threads)
            select.append(el("option", `${name} · ${percentOf(sum[NEW], this.root.total[NEW])}`));
        select.addEventListener("change", () => {
            const thread = threads[select.selectedIndex - 1];
            const traces = thread ? thread.traces : this.everything;
            this.samplings = this.samplingsOf(traces);
            this.callerSamplings = this.withCallers();
            this.rows = thread ? this.rowsOf(costsOf(traces)) : this.table.rows;
            this.root = makeCall(this.root.routine, null, traces);
            this.graph.zoom(this.root);
            this.refresh();
        });
        return select;
    }

    drawLegend() {
        const hasInlined = this.everything.some(t => t.steps.some(step => step.isInlined));
        const hasOthers = this.costs.some(cost => !this.colours.has(cost.routine.module));
        const keys = this.isDiff ? [
            swatch("--flame-grew", this.isSimulated ? "its own count grew" : "grew"),
            swatch("--flame-shrank", "shrank"),
            swatch("--flame-plain", this.isSimulated ? "much the same" : "within sampling error"),
        ] : [
            ...[...this.colours].map(([module, colour]) => swatch(colour, module)),
            hasOthers && swatch("--flame-plain", "other modules"),
        ];
        return el("div.legend", ...keys, hasInlined && swatch("--dim", "inlined", "i.hollow"));
    }

    /** @param {Call} call @returns {Look} */
    look({routine, total}) {
        const isFaded = this.matches !== null && !this.matches.has(routine.row.id);
        if (this.isDiff && this.isSimulated) {
            // A function's own change is exact, unlike the part of it under one caller.
            const share = (this.selfChanges.get(routine) || 0) / this.largestChange;
            if (!(Math.abs(share) >= 0.02))
                return {colour: "--flame-plain", strength: 0.8, isFaded};
            const colour = share > 0 ? "--flame-grew" : "--flame-shrank";
            return {colour, strength: 0.3 + 0.7 * Math.abs(share), isFaded};
        }
        if (this.isDiff) {
            const {size, isReal} = shiftOf(total, this.samplings);
            if (!isReal) return {colour: "--flame-plain", strength: 0.8, isFaded};
            const strength = 0.3 + 0.7 * Math.abs(size) / largest(total);
            return {colour: size > 0 ? "--flame-grew" : "--flame-shrank", strength, isFaded};
        }
        if (this.matches && !isFaded) return {colour: "--flame-match", strength: 1};
        const colour = this.colours.get(routine.module) || "--flame-plain";
        return {colour, strength: 0.72 + 0.28 * shadeOf(routine.name), isFaded};
    }

    /** @param {number} value @returns {Cell[]} */
    shareCells(value, sampling = this.callerSamplings[NEW]) {
        return [
            [percentOf(value, sampling.value), "share", "", value / sampling.value],
            [`±${fixed(100 * shareError(value, sampling), 1)}`, "number", "dim"]
        ];
    }

    /** @param {number} value @returns {Cell} */
    amountCell(value, style = "") {
        return [brief(Math.round(value), this.unit), "number", style];
    }

    /** @param {number[]} values */
    figures(values) {
        const share = this.shareCells(values[NEW]).map(cell => cell[0]).join(" ");
        if (!this.isDiff) return [share, brief(values[NEW], this.unit)];
        const {size, error} = shiftOf(values, this.callerSamplings);
        return [
            `${brief(values[OLD], this.unit)} → ${brief(values[NEW], this.unit)}`,
            `${signed(size, this.unit)} ± ${brief(Math.round(error), this.unit)}`,
        ];
    }

    /** @param {Call} call @returns {Child[]} */
    describe(call) {
        /** @param {string} label @param {number[]} values */
        const row = (label, values) =>
            el("tr", el("td.dim", label), ...this.figures(values).map(text => el("td", text)));
        const line = hottestLineOf(call, this.graph.side);
        return [
            el("p.strong", nameText(call.routine.name),
               call.isInlined && el("span.mark", "inlined")),
            el("p.dim", call.routine.module),
            line && el("p.dim", line),
            el("table", row("total", call.total), row("self", call.self)),
        ];
    }

    /** @param {Call} call */
    showPlace(call) {
        this.back.toggleAttribute("disabled", !call.parent);
        // The whole is 100% by definition, with no error.
        const figures = this.figures(call.total).slice(call.parent || this.isDiff ? 0 : 1);
        this.place.replaceChildren(nameText(call.routine.name),
                                   el("span.dim", figures.join(" · ")));
    }

    /** @param {string} text */
    searchFor(text) {
        this.search.value = text;
        this.refresh();
    }

    /** Quotes ask for one whole name. */
    refresh() {
        const typed = this.search.value, lowerCase = typed.toLowerCase();
        const rows = this.rows.filter(
            ({cells: [[name]]}) => typed === `"${name}"` || name.toLowerCase().includes(lowerCase));
        const matches = new Set(rows.map(row => row.id));
        this.matches = typed ? matches : null;
        this.found.textContent = typed && this.describeMatches(matches);
        this.functions.replaceChildren(this.drawFunctions(rows, Boolean(typed)));
        this.graph.paint();
    }

    /** @param {Set<number|undefined>} matches */
    describeMatches(matches) {
        if (!matches.size) return "No match";
        const traces =
            this.root.traces.filter(t => t.steps.some(step => matches.has(step.routine.row.id)));
        const figures = this.figures(sumBySide(traces)).join(" · ");
        return `${counted(matches.size, "function")}: ${figures}`;
    }

    /** @param {Row[]} rows @param {boolean} isSearch */
    drawFunctions(rows, isSearch) {
        const isWhole = !isSearch && this.rows === this.table.rows;
        return drawTable({...this.table, total: isWhole ? this.table.total : undefined}, {
            rows,
            firstSize: 15,
            editRow: (tr, {cells: [[name]]}) => {
                const link = button(name, () => {
                    this.searchFor(`"${name}"`);
                    this.search.focus();
                });
                link.className = "link name";
                tr.cells[0].replaceChildren(titled(link, name));
            },
        });
    }

    /**
     * The table's rows again, for some of the threads.
     * @param {Cost[]} costs @returns {Row[]}
     */
    rowsOf(costs) {
        /** @param {Cost} cost */
        const size = ({self}) => Math.abs(self[NEW] - self[OLD]);
        /** @param {Cost} a @param {Cost} b */
        const tie = (a, b) => !this.isDiff                      ? b.total[NEW] - a.total[NEW]
                              : a.routine.name < b.routine.name ? -1
                                                                : 1;
        costs.sort((a, b) => size(b) - size(a) || tie(a, b));
        return costs.map(cost => {
            const {id, cells} = cost.routine.row;
            const figures = this.isDiff ? this.changeCells(cost) : this.costCells(cost);
            return {id, cells: [...cells.slice(0, 2), ...figures]};
        });
    }

    /** @param {Cost} cost */
    costCells({self, total}) {
        return [
            ...this.shareCells(self[NEW], this.samplings[NEW]), ...this.shareCells(total[NEW]),
            this.amountCell(self[NEW])
        ];
    }

    /** @param {Cost} cost @returns {Cell[]} */
    changeCells({self, total}) {
        const {size, error, isReal} = shiftOf(self, this.samplings);
        const style = !isReal ? "dim" : size > 0 ? "worse" : "better";
        const verdict = !total[NEW] ? "gone" : !total[OLD] ? "new" : size > 0 ? "grew" : "shrank";
        return [
            this.amountCell(self[OLD]), this.amountCell(self[NEW]),
            [signed(size, this.unit), "number", style], this.amountCell(error, "dim"),
            [isReal ? verdict : "", "verdict", style], this.amountCell(total[OLD], "dim"),
            this.amountCell(total[NEW], "dim")
        ];
    }
}

/** @param {Section[]} sections Those of one profile or pair, its heading first. */
function drawProfile([heading, ...sections]) {
    const functions = sections.find(s => s.sides.length > 0 && s.rows.length > 0);
    const m = page.results.measurements[heading.id];
    return el(
        "article.profile", el("div.sampled", ...heading.lines.map(drawLine), flagMark(m)),
        functions ? new ProfileView(functions, m.events[0].unit).draw()
                  : el("p", "No samples were taken."),
        ...ofKind(sections, "caller", "line", "line-change", "thread", "sampling", ...OTHER_VIEWS)
            .map(s => drawSection(s, {firstSize: 20})));
}

function drawProfiles() {
    const kinds = [
        "profile", "function", "function-change", "caller", "line", "line-change", "thread",
        ...OTHER_VIEWS, "sampling"
    ];
    const groups = [...byId(ofKind(page.sections, ...kinds)).values()];
    return groups.length > 0 && section("Flame graph", list("div", groups, drawProfile, 4));
}
