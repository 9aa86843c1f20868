// A tree of calls as a table whose rows fold. Its figures come first, so that depth costs no room.
"use strict";

/**
 * @typedef {object} TreeOptions
 * @property {string} title Of the column of names.
 * @property {number} firstSize How many rows show under a row, until more are asked for.
 * @property {boolean} [isInverted] The rows under a row are its callers.
 * @property {boolean} [startsOpen] Along its heaviest calls.
 */

class CallTree {
    /**
     * @param {Scope} scope @param {Call} root @param {(routine: Routine) => HTMLElement} link
     * @param {TreeOptions} options
     */
    constructor(scope, root, link, options) {
        this.scope = scope;
        this.root = root;
        this.link = link;
        this.options = options;
        /** @type {Map<Call, number>} The open rows, and how many show under each. */
        this.open = new Map([[root, options.firstSize]]);
        /** @type {Map<Call, HTMLElement>} */
        this.folders = new Map();
        this.body = el("tbody");
        if (options.startsOpen) this.openHeaviest();
        const titles = scope.isDiff         ? ["old", "new", "change"]
                       : options.isInverted ? ["share", "±"]
                                            : ["total", "±", "self"];
        const head =
            el("tr", ...titles.map(title => el("th", title)), el("th.left", options.title));
        this.node = el("div.scroll.tree", el("table", el("thead", head), this.body));
        this.fill();
    }

    openHeaviest() {
        const least = largest(this.root.total) / 5;
        for (let call = calleesOf(this.root)[0];
             call && largest(call.total) >= least && this.open.size < 40; call = calleesOf(call)[0])
            this.open.set(call, 3);
    }

    fill() {
        this.folders.clear();
        this.body.replaceChildren();
        this.addRowsUnder(this.root, 0);
    }

    /**
     * An only child is indented less, since real stacks have long chains of them.
     * @param {Call} call @param {number} indent Of its row, in steps.
     */
    addRowsUnder(call, indent) {
        const shown = this.open.get(call), below = shown ? calleesOf(call) : [];
        indent += !call.parent ? 0 : below.length === 1 ? 0.4 : 1;
        for (const child of below.slice(0, shown)) {
            this.body.append(this.drawRow(child, indent));
            this.addRowsUnder(child, indent);
        }
        if (!shown || below.length <= shown) return;
        const more = button(`${whole(below.length - shown)} more`, () => {
            this.open.set(call, shown + 100);
            this.refill(below[shown]);
        });
        more.className = "link dim";
        const blanks = this.figureCells(call).map(() => el("td"));
        this.body.append(el("tr.rest", ...blanks, indented(indent, el("span.folder"), more)));
    }

    /** @param {Call} focused */
    refill(focused) {
        this.fill();
        const folder = this.folders.get(focused);
        if (folder) folder.focus({preventScroll: true});
    }

    /**
     * A call that leads to only one other opens that too.
     * @param {Call} call
     */
    toggle(call) {
        if (!this.open.delete(call))
            for (let at = call, count = 0; at && count < 20; count++) {
                this.open.set(at, this.options.firstSize);
                if (calleesOf(at).length !== 1) break;
                at = calleesOf(at)[0];
            }
        this.refill(call);
    }

    /** @param {Call} call */
    figureCells({self, total}) {
        const scope = this.scope;
        if (scope.isDiff) return scope.changeCells(total).map(cell => drawCell(cell));
        const [share, error] = scope.shareCells(total[NEW]);
        const cells = [drawCell(share), drawCell(error)];
        cells[0].style.setProperty("--share", share[0]);
        if (this.options.isInverted) return cells;
        return [...cells, self[NEW] ? drawCell(scope.shareCells(self[NEW])[0]) : el("td")];
    }

    /** @param {Call} call @param {number} indent */
    drawRow(call, indent) {
        const {name, module} = call.routine;
        let folder = el("span.folder");
        if (call.traces.some(trace => trace.steps.length > call.depth)) {
            folder = button("", () => this.toggle(call));
            folder.className = "folder";
            folder.setAttribute("aria-expanded", String(this.open.has(call)));
            folder.setAttribute("aria-label", this.options.isInverted ? "Callers" : "Callees");
            this.folders.set(call, folder);
        }
        return el("tr", ...this.figureCells(call),
                  indented(indent, folder, this.link(call.routine),
                           el("small", call.isInlined && "inlined, ",
                              module !== name.replace(/\+0x\w+$/, "") && module)));
    }
}

/** @param {number} indent @param {Child[]} children */
function indented(indent, ...children) {
    const branch = el("div.branch", ...children);
    branch.style.setProperty("--indent", String(indent));
    return el("td.left", branch);
}
