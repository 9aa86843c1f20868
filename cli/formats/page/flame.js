// The flame graph: a canvas, since a large profile has too many frames for an element each.
"use strict";

const FLAME_ROW = 20;
// Browsers draw nothing at all on a canvas that is too tall.
const TALLEST_CANVAS = 16000;

/** @typedef {{call: Call, x: number, width: number}} Box */

/**
 * @typedef {object} Look
 * @property {string} colour A custom property of the style sheet.
 * @property {number} strength
 * @property {boolean} [isFaded]
 * @property {boolean} [isSelected]
 */

/**
 * @typedef {object} FlameHooks
 * @property {(call: Call) => Look} look
 * @property {(call: Call) => Child[]} describe
 * @property {(call: Call) => void} onPick Just before the reader's click or key zooms on it.
 * @property {(call: Call) => void} onZoom
 */

/**
 * Of the calls narrower than a pixel, each column shows the one that it falls on. So the work
 * grows with the size of the picture and not with the profile.
 * @param {Call} zoomed @param {number} side @param {number} width @returns {Box[][]} by depth
 */
function layOutFlame(zoomed, side, width) {
    const scale = width / (zoomed.total[side] || 1);
    const rows = lineageOf(zoomed).map(call => [{call, x: 0, width}]);
    for (;;) {
        const row = [];
        for (const box of rows[rows.length - 1]) {
            let x = box.x;
            for (const call of calleesOf(box.call)) {
                const span = call.total[side] * scale;
                if (Math.round(x + span) > Math.round(x)) row.push({call, x, width: span});
                x += span;
            }
        }
        if (!row.length) return rows;
        rows.push(row);
    }
}

/** @param {Box} box */
function edgesOf(box) {
    return [Math.round(box.x), Math.round(box.x + box.width)];
}

/**
 * Namespaces go first, from the outermost, and then the end.
 * @param {string} name @param {number} room In characters.
 */
function fitName(name, room) {
    let start = 0;
    for (let i = 0, depth = 0; i < name.length && name.length - start > room; i++) {
        if ("<(".includes(name[i])) depth++;
        if (">)".includes(name[i])) depth--;
        if (depth === 0 && name.startsWith("::", i)) start = i + 2;
    }
    const rest = name.slice(start);
    return rest.length > room ? `${rest.slice(0, room - 1)}…` : rest;
}

class FlameGraph {
    /** @param {Call} root @param {FlameHooks} hooks */
    constructor(root, hooks) {
        this.hooks = hooks;
        this.zoomed = root;
        this.side = NEW;
        this.paintedWidth = 0;
        /** @type {Box[][]} */
        this.rows = [];
        /** @type {Box|undefined} */
        this.pointed = undefined;
        this.canvas = document.createElement("canvas");
        this.canvas.tabIndex = 0;
        this.canvas.setAttribute("role", "application");
        this.canvas.setAttribute("aria-label", "Flame graph. Arrow keys move, and Enter zooms.");
        this.cursor = el("div.cursor");
        this.tip = el("div.tip");
        this.tip.setAttribute("role", "status");
        this.scroller = el("div.flame", this.canvas, this.cursor);
        this.node = el("div", this.scroller, this.tip);
        this.point(undefined);
        this.listen();
    }

    listen() {
        const canvas = this.canvas;
        canvas.addEventListener("mousemove", event => this.point(this.boxAt(event), event));
        canvas.addEventListener("mouseleave", () => this.point(undefined));
        canvas.addEventListener("blur", () => this.point(undefined));
        canvas.addEventListener("focus", () => {
            if (canvas.matches(":focus-visible")) this.pointAtZoomed();
        });
        canvas.addEventListener("keydown", event => this.press(event));
        canvas.addEventListener("click", event => {
            // By the second click of a double one, another frame is under the pointer.
            const box = event.detail < 2 && this.boxAt(event);
            if (box) this.pick(box.call);
            // A finger cannot point without clicking.
            if (/** @type {PointerEvent} */ (event).pointerType === "touch") this.pointAtZoomed();
        });
        document.addEventListener("touchmove", () => this.point(undefined), {passive: true});
        // Painting changes the height, which must not happen while sizes are being reported.
        const fit = () => {
            const isFirst = !this.paintedWidth;
            if (canvas.clientWidth !== this.paintedWidth) this.paint();
            if (isFirst) this.scrollToZoomed();
        };
        new ResizeObserver(() => requestAnimationFrame(fit)).observe(canvas);
        matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.paint());
        this.watchResolution();
    }

    watchResolution() {
        matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", () => {
            this.paint();
            this.watchResolution();
        }, {once: true});
    }

    /** @param {Call} call */
    zoom(call) {
        while (call.parent && !call.total[this.side]) call = call.parent;
        this.zoomed = call;
        this.paint();
        this.scrollToZoomed();
        this.hooks.onZoom(call);
    }

    scrollToZoomed() {
        this.scroller.scrollTop = (this.zoomed.depth - 4) * FLAME_ROW;
    }

    /** @param {Call} call */
    pick(call) {
        this.hooks.onPick(call);
        this.zoom(call);
    }

    /**
     * Scrolls to a function's widest frame. It zooms out if the function is elsewhere, and in if
     * its frames are too narrow to see.
     * @param {Routine} routine @param {Call} root
     */
    reveal(routine, root) {
        const widest = () => this.rows.flat()
                                 .filter(box => box.call.routine === routine && box.width >= 2)
                                 .sort((a, b) => b.width - a.width)[0];
        if (!widest()) this.zoom(root);
        if (!widest()) {
            const [heaviest] = tracesAbove(root.traces.filter(t => t.side === this.side), routine)
                                   .sort((a, b) => b.value - a.value);
            const path = heaviest ? heaviest.steps.map(step => step.routine.row.id).reverse() : [];
            this.zoom(callAt(root, path));
            if (heaviest && !widest()) this.zoom(callAt(this.zoomed, [routine.row.id]));
        }
        const depth = widest() ? widest().call.depth : 0;
        this.scroller.scrollTop = depth * FLAME_ROW - this.scroller.clientHeight / 2;
    }

    /** @param {MouseEvent} event */
    boxAt(event) {
        const {left, top} = this.canvas.getBoundingClientRect();
        const row = this.rows[Math.floor((event.clientY - top) / FLAME_ROW)] || [];
        const x = event.clientX - left;
        return row.find(box => edgesOf(box)[0] <= x && x < edgesOf(box)[1]);
    }

    pointAtZoomed() {
        this.point((this.rows[this.zoomed.depth] || [])[0]);
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        if (event.altKey || event.ctrlKey || event.metaKey || !this.rows.length) return;
        const from = this.pointed || this.rows[this.zoomed.depth][0], call = from.call;
        /** @param {number} step */
        const row = step => this.rows[call.depth + step] || [];
        const targets = new Map([
            ["ArrowLeft", row(0)[row(0).indexOf(from) - 1]],
            ["ArrowRight", row(0)[row(0).indexOf(from) + 1]],
            ["ArrowUp", row(-1).find(box => box.call === call.parent)],
            ["ArrowDown", row(1).find(box => box.call.parent === call)],
        ]);
        if (targets.has(event.key)) {
            this.point(targets.get(event.key) || from);
        } else if (["Enter", " ", "Backspace"].includes(event.key)) {
            this.pick(event.key === "Backspace" ? this.zoomed.parent || this.zoomed : call);
            this.pointAtZoomed();
        } else {
            return;
        }
        event.preventDefault();
    }

    /** @param {Box|undefined} box @param {MouseEvent} [mouse] */
    point(box, mouse) {
        const isSame = box === this.pointed;
        this.pointed = box;
        this.cursor.hidden = this.tip.hidden = !box;
        if (!box) return;
        if (!isSame) this.tip.replaceChildren(el("div", ...this.hooks.describe(box.call)));
        const [left, right] = edgesOf(box);
        this.cursor.style.cssText = `left: ${left}px; top: ${box.call.depth * FLAME_ROW}px;` +
                                    `width: ${right - left}px; height: ${FLAME_ROW - 1}px`;
        if (!mouse) this.cursor.scrollIntoView({block: "nearest"});
        const frame = this.cursor.getBoundingClientRect(), size = this.tip.getBoundingClientRect();
        const x = Math.min((mouse ? mouse.clientX : frame.left) + 12,
                           document.documentElement.clientWidth - size.width - 8);
        const fitsBelow = frame.bottom + size.height + 16 < innerHeight;
        const y = fitsBelow ? frame.bottom + 8 : frame.top - size.height - 8;
        this.tip.style.translate = `${Math.max(x, 0)}px ${Math.max(y, 0)}px`;
    }

    paint() {
        const canvas = this.canvas, width = canvas.clientWidth, pen = canvas.getContext("2d");
        if (!width || !pen) return;
        this.point(undefined);
        this.paintedWidth = width;
        this.rows = layOutFlame(this.zoomed, this.side, width);
        const height = this.rows.length * FLAME_ROW;
        const ratio = Math.min(devicePixelRatio, TALLEST_CANVAS / height);
        canvas.style.height = `${height}px`;
        canvas.width = Math.round(width * ratio);
        canvas.height = Math.round(height * ratio);
        pen.scale(ratio, ratio);
        const style = getComputedStyle(canvas), properties = new Map();
        /** @param {string} name */
        const property = name => entryOf(properties, name, () => style.getPropertyValue(name));
        for (const box of this.rows.flat()) this.paintBox(pen, box, property);
    }

    /**
     * @param {CanvasRenderingContext2D} pen @param {Box} box
     * @param {(name: string) => string} property
     */
    paintBox(pen, box, property) {
        const call = box.call, look = this.hooks.look(call), [left, right] = edgesOf(box);
        const width = right - left - (right - left > 3 ? 1 : 0), top = call.depth * FLAME_ROW;
        const isFaded = look.isFaded || call.depth < this.zoomed.depth;
        const isHollow = call.isInlined && width > 3;
        const strength = look.strength * (isFaded ? 0.35 : 1);
        pen.fillStyle = pen.strokeStyle = property(look.colour);
        pen.globalAlpha = strength * (isHollow ? 0.45 : 1);
        pen.fillRect(left, top, width, FLAME_ROW - 1);
        pen.globalAlpha = strength;
        if (isHollow) pen.strokeRect(left + 0.5, top + 0.5, width - 1, FLAME_ROW - 2);
        pen.strokeStyle = property("--ink");
        if (look.isSelected) pen.strokeRect(left + 0.5, top + 0.5, width - 1, FLAME_ROW - 2);
        if (width < 30) return;
        pen.globalAlpha = isFaded ? 0.6 : 1;
        pen.fillStyle = property("--ink");
        pen.font = `${call.isInlined ? "italic " : ""}11px ${property("--mono")}`;
        const room = Math.floor((width - 8) / pen.measureText("0").width);
        pen.fillText(fitName(printable(shortName(call.routine)), room), left + 4, top + 13.5,
                     width - 8);
    }
}
