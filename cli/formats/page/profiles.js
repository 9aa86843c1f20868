// A profile, or two of them compared: the flame graph with its controls, and a table of functions.
"use strict";

const KERNEL_MODULE = "[kernel]";
const MODULE_COLOURS = 5;

/** @param {Measurement} m @param {Profile} profile @param {string} label */
function drawProfileHeading(m, profile, label) {
    const event = m.events[0], samples = profile.stacks.reduce((sum, s) => sum + s.samples, 0);
    const rate = profile.frequency ? ` at ${whole(profile.frequency)} Hz`
                 : profile.period ? `, one in ${brief(profile.period, event.unit)}`
                                  : "";
    const facts = [
        `${counted(samples, "sample")} of ${event.name}${rate}`,
        `${brief(event.value, event.unit)} in all`,
        remarksOn(event),
    ];
    return el("div.sampled", el("h3", label && el("span.dim", label), nameText(fullName(m))),
              el("p.dim", facts.filter(Boolean).join(" · "), statusMark(event), ...flagMarks(m),
                 profile.lost > 0 && el("span.mark", `${whole(profile.lost)} lost`),
                 profile.throttled > 0 &&
                     el("span.mark", `throttled ${counted(profile.throttled, "time")}`)));
}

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
    /** @param {Profile[]} profiles by side @param {string} [unit] */
    constructor(profiles, unit) {
        this.unit = unit;
        this.isDiff = profiles.length > 1;
        this.everything = tracesOf(profiles);
        this.samplings = [NEW, OLD].map(side => samplingOf(this.everything, side));
        this.root = makeCall({name: "all", module: ""}, null, this.everything);
        this.allCosts = this.costs = costsOf(this.everything);
        this.colours = moduleColours(this.costs);
        /** @type {?Set<Routine>} */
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
            this.samplings = [NEW, OLD].map(side => samplingOf(traces, side));
            this.costs = thread ? costsOf(traces) : this.allCosts;
            this.root = makeCall(this.root.routine, null, traces);
            this.graph.zoom(this.root);
            this.refresh();
        });
        return select;
    }

    drawLegend() {
        const hasInlined = this.everything.some(t => t.steps.some(step => step.frame.inlined));
        const hasOthers = this.costs.some(cost => !this.colours.has(cost.routine.module));
        const keys = this.isDiff ? [
            swatch("--flame-grew", "grew"),
            swatch("--flame-shrank", "shrank"),
            swatch("--flame-plain", "within sampling error"),
        ] : [
            ...[...this.colours].map(([module, colour]) => swatch(colour, module)),
            hasOthers && swatch("--flame-plain", "other modules"),
        ];
        return el("div.legend", ...keys, hasInlined && swatch("--dim", "inlined", "i.hollow"));
    }

    /** @param {Call} call @returns {Look} */
    look({routine, total}) {
        const isFaded = this.matches !== null && !this.matches.has(routine);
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

    /** @param {number} value */
    share(value, side = NEW) {
        const sampling = this.samplings[side];
        return `${percentOf(value, sampling.value)} ± ${percentOf(shareError(value, sampling), 1)}`;
    }

    /** @param {number} size */
    signed(size) {
        return (size > 0 ? "+" : size < 0 ? "−" : "") + brief(Math.abs(size), this.unit);
    }

    /** @param {number[]} values */
    figures(values) {
        if (!this.isDiff) return [this.share(values[NEW]), brief(values[NEW], this.unit)];
        const {size, error} = shiftOf(values, this.samplings);
        return [
            `${brief(values[OLD], this.unit)} → ${brief(values[NEW], this.unit)}`,
            `${this.signed(size)} ± ${brief(Math.round(error), this.unit)}`,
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
        const costs = this.costs.filter(
            ({routine: {name}}) => typed === `"${name}"` || name.toLowerCase().includes(lowerCase));
        const matches = new Set(costs.map(cost => cost.routine));
        this.matches = typed ? matches : null;
        this.found.textContent = typed && this.describeMatches(matches);
        this.functions.replaceChildren(this.isDiff ? this.drawShifts(costs)
                                                   : this.drawHottest(costs));
        this.graph.paint();
    }

    /** @param {Set<Routine>} matches */
    describeMatches(matches) {
        if (!matches.size) return "No match";
        const traces =
            this.root.traces.filter(t => t.steps.some(step => matches.has(step.routine)));
        const figures = this.figures(sumBySide(traces)).join(" · ");
        return `${counted(matches.size, "function")}: ${figures}`;
    }

    /** @param {Routine} routine */
    drawRoutine({name, module}) {
        const link = button(name, () => {
            this.searchFor(`"${name}"`);
            this.search.focus();
        });
        link.className = "link name";
        return [el("td", titled(link, name)), el("td.dim.minor", module)];
    }

    /** @param {Cost[]} costs */
    drawHottest(costs) {
        costs.sort((a, b) => b.self[NEW] - a.self[NEW] || b.total[NEW] - a.total[NEW]);
        const sampling = this.samplings[NEW];
        /** @param {number} value */
        const cells = value => {
            const share = el("td", percentOf(value, sampling.value), bar(value / sampling.value));
            return [share, el("td.dim.minor", percentOf(shareError(value, sampling), 1))];
        };
        const [module, ...errors] = ["module", "±", "±"].map(title => el("th.minor", title));
        return table(["function", module, "self", errors[0], "total", errors[1], "self value"],
                     costs,
                     ({routine, self, total}) =>
                         el("tr", ...this.drawRoutine(routine), ...cells(self[NEW]),
                            ...cells(total[NEW]), el("td", brief(self[NEW], this.unit))),
                     15);
    }

    /** @param {Cost[]} costs */
    drawShifts(costs) {
        const rows = costs.filter(cost => this.matches || largest(cost.self) > 0)
                         .map(cost => ({...cost, ...shiftOf(cost.self, this.samplings)}))
                         .sort((a, b) => Math.abs(b.size) - Math.abs(a.size));
        const titles =
            ["function", el("th.minor", "module"), "old self", "new self", "change", "±", ""];
        return table(titles, rows, ({routine, self, total, size, error, isReal}) => {
            const way = size > 0 ? "grew" : "shrank", ink = isReal ? `td.${way}` : "td.dim";
            const verdict = !total[NEW] ? "gone" : !total[OLD] ? "new" : way;
            return el("tr", ...this.drawRoutine(routine), el("td", brief(self[OLD], this.unit)),
                      el("td", brief(self[NEW], this.unit)), el(ink, this.signed(size)),
                      el("td.dim", brief(Math.round(error), this.unit)),
                      el(ink, isReal && verdict));
        }, 15);
    }
}

/** @param {Measurement[]} sides */
function drawProfile(sides) {
    const profiles = sides.flatMap(m => m.profile ? [m.profile] : []);
    const labels = sides.length > 1 ? ["new", "old"] : [""];
    const headings = sides.map((m, side) => drawProfileHeading(m, profiles[side], labels[side]));
    const hasSamples = profiles.some(profile => profile.stacks.length > 0);
    return el("article.profile", ...headings.reverse(),
              hasSamples ? new ProfileView(profiles, sides[NEW].events[0].unit).draw()
                         : el("p", "No samples were taken."));
}

/**
 * In a diff the old one of a pair comes just before the new, and one that is gone has none after.
 * @param {Results} results
 */
function drawProfiles(results) {
    const all = results.measurements;
    const groups = all.flatMap((m, i) => {
        const isPaired = i > 0 && all[i - 1].old && all[i - 1].profile;
        return !m.profile || m.old ? [] : [isPaired ? [m, all[i - 1]] : [m]];
    });
    return groups.length > 0 && section("Flame graph", list("div", groups, drawProfile, 4));
}
