// The stacks that the reader has chosen, with their figures. A diff's errors and verdicts are never
// worked out here: the command gives them, for whole functions in all threads.
"use strict";

class Scope {
    /**
     * @param {Section} table Of functions. @param {string|undefined} unit @param {Trace[]} traces
     * @param {boolean} isWhole Whether those are the stacks that the table was made from.
     */
    constructor(table, unit, traces, isWhole) {
        this.table = table;
        this.unit = unit;
        this.traces = traces;
        this.isWhole = isWhole;
        this.isDiff = table.sides.length > 1;
        this.root = makeCall({
            name: "all",
            module: "",
            row: table.total ||
                     {
                         cells: []
                     }
        },
                             null, traces);
        this.costs = costsOf(traces);
        /** @type {Map<number|undefined, Cost>} */
        this.costOfRow = new Map(this.costs.map(cost => [cost.routine.row.id, cost]));
        const {hasEveryEvent, stackSamples, stacks} = table.sides[NEW];
        this.sampling = samplingOf(traces, NEW, hasEveryEvent);
        const share = this.sampling.value / stacks.reduce((sum, stack) => sum + stack[1], 0);
        /** For values that depend on callers, which the simulator samples. */
        this.callerSampling = stackSamples ? {
            value: this.sampling.value,
            effective: stackSamples * share,
            hasEveryEvent: false
        }
                                           : this.sampling;
        /** @type {Row[]} */
        this.rows = isWhole ? table.rows : this.makeRows();
        /** @type {?Map<Routine, LineCost[]>} */
        this.lines = null;
    }

    /** @param {number|undefined} id Of its row. */
    routineOf(id) {
        const cost = this.costOfRow.get(id);
        return cost && cost.routine;
    }

    /** @param {Routine} routine @returns {Cost} */
    costOf(routine) {
        return this.costOfRow.get(routine.row.id) || noCost(routine);
    }

    /**
     * The hottest first.
     * @param {Routine} routine
     */
    linesOf(routine, side = NEW) {
        this.lines = this.lines || lineCostsOf(this.traces);
        return (this.lines.get(routine) || []).filter(line => line.place.side === side);
    }

    /** @param {number} value @returns {Cell[]} */
    shareCells(value, sampling = this.callerSampling) {
        return [
            [percentOf(value, sampling.value), "share", "", value / sampling.value],
            [`±${fixed(100 * shareError(value, sampling), 1)}`, "number", "dim"]
        ];
    }

    /** @param {number} value @returns {Cell} */
    amountCell(value, style = "") {
        return [brief(Math.round(value), this.unit), "number", style];
    }

    /** @param {number[]} values @returns {Cell[]} */
    changeCells(values) {
        return [
            this.amountCell(values[OLD]), this.amountCell(values[NEW]),
            [signed(values[NEW] - values[OLD], this.unit), "number", ""]
        ];
    }

    /**
     * Two texts: a share and an amount, or in a diff both values and the change.
     * @param {number[]} values @param {"self"|"total"} kind
     * @param {Routine} [routine] The function that these are all or part of.
     */
    figures(values, kind, routine) {
        const cost = routine === this.root.routine ? this.root : routine && this.costOf(routine);
        const isAll = cost && cost[kind].every((value, side) => value === values[side]);
        if (!this.isDiff) {
            const sampling = isAll && kind === "self" ? this.sampling : this.callerSampling;
            const share = this.shareCells(values[NEW], sampling).map(cell => cell[0]).join(" ");
            return [share, brief(values[NEW], this.unit)];
        }
        const change = isAll && this.isWhole && cost.routine.row[kind];
        const [old, now, size] = this.changeCells(values).map(cell => cell[0]);
        const error = change && change[1] !== null ? ` ± ${this.amountCell(change[1])[0]}` : "";
        return [`${old} → ${now}`, size + error];
    }

    /** The table's rows again. Columns that only the command can fill stay empty. */
    makeRows() {
        /** @param {Cost} cost */
        const size = ({self}) => Math.abs(self[NEW] - self[OLD]);
        /** @param {Cost} a @param {Cost} b */
        const tie = (a, b) => !this.isDiff                      ? b.total[NEW] - a.total[NEW]
                              : a.routine.name < b.routine.name ? -1
                                                                : 1;
        const keys = columnKeys(this.table);
        /** @type {Cell} */
        const empty = ["", "text", ""];
        return [...this.costs].sort((a, b) => size(b) - size(a) || tie(a, b)).map(cost => {
            const {id, cells} = cost.routine.row, figures = this.cellsByColumn(cost);
            return {id, cells: keys.map((key, i) => i < 2 ? cells[i] : figures[key] || empty)};
        });
    }

    /** @param {Cost} cost @returns {Object<string, Cell>} */
    cellsByColumn({self, total}) {
        if (this.isDiff) {
            const [old, now, change] = this.changeCells(self);
            return {
                "old self": old,
                "new self": now,
                change,
                "old total": this.amountCell(total[OLD], "dim"),
                "new total": this.amountCell(total[NEW], "dim"),
            };
        }
        const own = this.shareCells(self[NEW], this.sampling), all = this.shareCells(total[NEW]);
        return {
            "self": own[0],
            "self ±": own[1],
            "total": all[0],
            "total ±": all[1],
            "self value": this.amountCell(self[NEW]),
        };
    }
}

/**
 * The titles, with each "±" after the title that it belongs to.
 * @param {Section} table
 */
function columnKeys({columns}) {
    return columns.map(({title}, i) => title === "±" ? `${columns[i - 1].title} ±` : title);
}
