// One event of a profile, or of two compared: its controls, its flame graph and its tables.
"use strict";

/** @type {Object<string, string>} Sections of the command's that get a tab each. */
const TAB_OF_KIND = {
    module: "Modules",
    process: "Processes",
    thread: "Threads"
};

/**
 * What remember() wrote for this table before the page was loaded, if anything.
 * @param {Section} table
 */
function savedChoices(table) {
    const saved = new URLSearchParams(location.hash.slice(1));
    return page.sections[parseInt(saved.get("table") || "")] === table ? saved
                                                                       : new URLSearchParams();
}

/** @param {string} name @param {Row} row @param {() => void} onClick */
function functionLink(name, row, onClick) {
    const link = button("", onClick);
    link.className = "link function-name";
    link.append(nameText(row.short || name));
    return titled(link, name);
}

class Explorer {
    /**
     * @param {Section} table Of functions. @param {Section[]} tabbed @param {string|undefined} unit
     */
    constructor(table, tabbed, unit) {
        const saved = savedChoices(table);
        this.whole = new Scope(table, unit, tracesOf(table), true);
        this.colouring = colouringOf(this.whole);
        this.threads = threadsOf(this.whole.traces);
        this.hasInlined = table.sides.some(side => side.frames.some(frame => frame[3]));
        this.thread = this.threads.find(thread => thread.name === saved.get("thread"));
        this.foldsInlined = saved.has("fold") && !this.whole.isDiff;
        this.order = saved.get("sort") || "self";
        this.tab = "Functions";
        this.scope = this.chosenScope();
        /** @type {Routine|undefined} */
        this.selected = undefined;
        /** @type {?Set<number|undefined>} The ids of the rows that the search found. */
        this.matches = null;
        /** @type {(routine: Routine) => HTMLElement} */
        this.link = routine => this.drawLink(routine);

        this.found = el("span.found");
        this.found.setAttribute("role", "status");
        this.search = filterBox(() => this.refresh());
        this.search.placeholder = "Search functions";
        this.search.value = saved.get("search") || "";
        this.search.setAttribute("aria-label", this.search.placeholder);
        this.search.addEventListener("change", () => this.remember());
        this.place = el("span.place");
        this.back = button("Reset zoom", () => this.graph.zoom(this.scope.root));
        this.zoomBar = el("div.zoom", this.back, this.place);
        this.functions = el("div.functions");
        this.tree = el("div.calls");
        this.details = el("div");
        /** @type {FlameGraph} */
        this.graph = new FlameGraph(this.scope.root, {
            look: call => this.look(call),
            describe: call => this.describe(call),
            onPick: call => this.select(call.parent ? call.routine : undefined),
            onZoom: call => this.showPlace(call),
        });
        this.graph.side = saved.has("old") && this.whole.isDiff ? OLD : NEW;
        this.node = this.draw(tabbed, saved.get("tab") || this.tab);
        this.refresh();
        this.select(this.scope.routineOf(parseInt(saved.get("function") || "")));
        this.graph.zoom(
            callAt(this.scope.root, (saved.get("zoom") || "").split(".").map(id => parseInt(id))));
    }

    /** @param {Section[]} tabbed @param {string} firstTab */
    draw(tabbed, firstTab) {
        const isDiff = this.whole.isDiff;
        const hint =
            "Callers are above their callees. Click a frame to zoom, or a name to see its " +
            `callers${isDiff ? " and callees" : ", callees and source"}; Escape goes back. ` +
            (isDiff ? "Old widths show what is gone. Colours and verdicts are of all threads."
                    : "± is the sampling error, at 95% confidence.");
        const inlined = this.hasInlined && swatch("--dim", "inlined", "i.hollow");
        // On the document, since a click on a button may leave the focus nowhere.
        document.addEventListener("keydown", event => event.key === "Escape" && this.escape(event));
        return el("div.explorer", isDiff && drawCulprits(this.whole, this.link),
                  el("div.controls", isDiff && this.drawWidths(), this.drawThreads(), this.search,
                     !isDiff && this.hasInlined && this.drawFoldButton(), this.found),
                  this.zoomBar, el("div.legend", ...this.colouring.legend, inlined),
                  this.graph.node, el("div.panes", this.details, this.drawTabs(tabbed, firstTab)),
                  el("p.hint", hint));
    }

    /** @param {KeyboardEvent} event */
    escape(event) {
        if (!this.node.isConnected || (event.target === this.search && this.search.value)) return;
        if (this.graph.zoomed === this.scope.root && !this.selected) this.search.value = "";
        this.select(undefined);
        this.graph.zoom(this.scope.root);
        this.refresh();
    }

    drawWidths() {
        const options = ["New widths", "Old widths"];
        /** @param {string} option */
        const pick = option => {
            this.graph.side = options.indexOf(option);
            this.graph.zoom(this.graph.zoomed);
        };
        return choice(options, pick, options[this.graph.side]);
    }

    drawThreads() {
        if (this.threads.length < 2) return null;
        const select = document.createElement("select"), all = this.whole.root.total[NEW];
        select.setAttribute("aria-label", "Thread");
        select.append(el("option", "All threads"));
        for (const {name, sum} of this.threads)
            select.append(el("option", `${name} · ${percentOf(sum[NEW], all)}`));
        select.selectedIndex = this.thread ? this.threads.indexOf(this.thread) + 1 : 0;
        select.addEventListener("change", () => {
            this.thread = this.threads[select.selectedIndex - 1];
            this.changeScope();
        });
        return select;
    }

    drawFoldButton() {
        const node = button("Fold inlined", () => {
            this.foldsInlined = !this.foldsInlined;
            node.setAttribute("aria-pressed", String(this.foldsInlined));
            this.changeScope();
        });
        node.setAttribute("aria-pressed", String(this.foldsInlined));
        return titled(node, "Count inlined code as the function that it is in");
    }

    /** @param {Section[]} tabbed @param {string} first */
    drawTabs(tabbed, first) {
        const panes = new Map(
            [["Functions", this.functions], ["Call tree", this.tree], ["Inverted", this.tree]]);
        for (const s of tabbed)
            panes.set(TAB_OF_KIND[s.kind],
                      el("div.totals", drawSection(s, {firstSize: 20}),
                         this.threads.length > 1 && el("p.hint", "Of all threads.")));
        /** @param {string} tab */
        const pick = tab => {
            this.tab = tab;
            for (const pane of panes.values()) pane.hidden = pane !== panes.get(tab);
            this.refreshTree();
            this.remember();
        };
        return el("div.tables", choice([...panes.keys()], pick, first), ...new Set(panes.values()));
    }

    /** @param {Routine} routine */
    drawLink(routine) {
        const link = functionLink(routine.name, routine.row, () => this.reveal(routine));
        link.dataset.row = String(routine.row.id);
        link.classList.toggle("selected", routine === this.selected);
        return link;
    }

    chosenScope() {
        if (!this.thread && !this.foldsInlined) return this.whole;
        const {table, unit, traces} = this.whole,
                            chosen = this.thread ? this.thread.traces : traces;
        return new Scope(table, unit, this.foldsInlined ? withoutInlined(chosen) : chosen, false);
    }

    changeScope() {
        this.scope = this.chosenScope();
        this.graph.zoom(this.scope.root);
        this.refresh();
        this.refreshTree();
        this.select(this.selected && this.scope.routineOf(this.selected.row.id));
    }

    /** Keeps the reader's choices in the address, for a reload or a link. */
    remember() {
        if (!this.node || !this.node.isConnected) return;
        const state = {
            table: String(page.sections.indexOf(this.whole.table)),
            thread: this.thread && this.thread.name,
            fold: this.foldsInlined && "1",
            old: this.graph.side === OLD && "1",
            zoom: lineageOf(this.graph.zoomed).slice(1).map(call => call.routine.row.id).join("."),
            function: this.selected && String(this.selected.row.id),
            search: this.search.value,
            tab: this.tab !== "Functions" && this.tab,
            sort: this.order !== "self" && this.order,
        };
        const saved = new URLSearchParams();
        for (const [key, value] of Object.entries(state))
            if (value) saved.set(key, value);
        if (location.hash !== `#${saved}`) history.replaceState(null, "", `#${saved}`);
    }

    /** @param {Routine|undefined} routine */
    select(routine) {
        this.selected = routine;
        const id = routine && String(routine.row.id);
        this.node.classList.toggle("has-details", Boolean(routine));
        this.node.querySelectorAll(".link[data-row]")
            .forEach(link =>
                         link.classList.toggle("selected", link.getAttribute("data-row") === id));
        const close = () => this.select(undefined);
        this.details.replaceChildren(
            routine ? drawFunctionDetails(this.scope, routine, this.link, close) : "");
        this.graph.paint();
        this.remember();
        requestAnimationFrame(() => centreHottestLines(this.details));
    }

    /**
     * Selects it, and brings its frames and its details into view.
     * @param {Routine} routine
     */
    reveal(routine) {
        this.select(routine);
        this.graph.reveal(routine, this.scope.root);
        this.zoomBar.scrollIntoView();
    }

    /** @param {string} name */
    routineNamed(name) {
        const cost = this.scope.costs.find(({routine}) => routine.name === name);
        return cost && cost.routine;
    }

    /** @param {Call} call @returns {Look} */
    look(call) {
        const isFaded = this.matches !== null && !this.matches.has(call.routine.row.id);
        const isSelected = call.routine === this.selected;
        const isLit = !this.whole.isDiff && (this.matches ? !isFaded : isSelected);
        const look = isLit ? {colour: "--flame-match", strength: 1} : this.colouring.look(call);
        return {...look, isFaded, isSelected};
    }

    /** @param {Call} call @returns {Child[]} */
    describe(call) {
        const line = hottestLineOf(this.scope, call.routine, this.graph.side);
        return [
            el("p.strong", nameText(call.routine.name),
               call.isInlined && el("span.mark", "inlined")),
            el("p.dim", call.routine.module),
            line && el("p.dim", `${line.label} of the function: ${line.text}`),
            drawSelfAndTotal(this.scope, call),
        ];
    }

    /** @param {Call} call */
    showPlace(call) {
        this.back.toggleAttribute("disabled", !call.parent);
        // The whole is 100% by definition, with no error.
        const figures = this.scope.figures(call.total, "total", call.routine)
                            .slice(call.parent || this.whole.isDiff ? 0 : 1);
        this.place.replaceChildren(nameText(shortName(call.routine)),
                                   el("span.dim", figures.join(" · ")));
        this.remember();
    }

    /** Applies the search and the order. Quotes ask for one whole name. */
    refresh() {
        const typed = this.search.value.trim(), lowerCase = typed.toLowerCase();
        /** @param {Row} row */
        const isMatch = ({cells: [[name]]}) =>
            typed === `"${name}"` || name.toLowerCase().includes(lowerCase);
        const rows = typed ? this.scope.rows.filter(isMatch) : this.scope.rows;
        this.matches = typed ? new Set(rows.map(row => row.id)) : null;
        this.found.textContent = this.matches && this.describeMatches(this.matches);
        /** @param {string} order */
        const sort = order => {
            this.order = order;
            this.refresh();
            /** @type {HTMLElement} */ (this.functions.querySelector("[aria-sort] button")).focus();
            this.remember();
        };
        this.functions.replaceChildren(
            drawFunctionTable(this.scope, {rows, order: this.order, sort, link: this.link}));
        this.graph.paint();
    }

    refreshTree() {
        const {root, traces} = this.scope, isInverted = this.tab === "Inverted";
        if (this.tree.hidden) return;
        const top = isInverted ? makeCall(root.routine, null, inverted(traces)) : root;
        const title = isInverted ? "function, then its callers" : "function";
        const options = {title, firstSize: 15, isInverted, startsOpen: !isInverted};
        this.tree.replaceChildren(new CallTree(this.scope, top, this.link, options).node);
    }

    /** @param {Set<number|undefined>} matches */
    describeMatches(matches) {
        if (!matches.size) return "No match";
        const traces =
            this.scope.traces.filter(t => t.steps.some(step => matches.has(step.routine.row.id)));
        const first = this.scope.routineOf([...matches][0]);
        const figures = this.scope.figures(sumBySide(traces), "total", first).join(" · ");
        return `${counted(matches.size, "function")}: ${figures}`;
    }
}
