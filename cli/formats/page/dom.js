// Building blocks. Names come from the measured program, so strings only ever become text nodes.
"use strict";

/** @typedef {Node|string|null|undefined|false} Child */

/**
 * Shows what would be invisible, or would reorder its neighbours.
 * @param {string} text
 */
function printable(text) {
    return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, character => {
        const code = character.charCodeAt(0);
        return code < 32 ? String.fromCharCode(0x2400 + code) : "\ufffd";
    });
}

/** @param {string} selector A tag, then any classes: "td.number". @param {Child[]} children */
function el(selector, ...children) {
    const [tag, ...classes] = selector.split(".");
    const node = document.createElement(tag);
    if (classes.length) node.className = classes.join(" ");
    for (const child of children)
        if (child) node.append(typeof child === "string" ? printable(child) : child);
    return node;
}

/** @param {HTMLElement} node @param {string|undefined} text */
function titled(node, text) {
    if (text) node.title = printable(page.hasCode ? text.replace(/`([^`]+)`/g, "“$1”") : text);
    return node;
}

/**
 * A drawing 1,000 units wide and 100 high, which the style sheet stretches.
 * @param {string} label @param {Object<string, string>} paths by class
 */
function plot(label, paths) {
    const namespace = "http://www.w3.org/2000/svg";
    const svg = document.createElementNS(namespace, "svg");
    svg.setAttribute("viewBox", "0 0 1000 100");
    svg.setAttribute("preserveAspectRatio", "none");
    svg.setAttribute("role", "img");
    svg.setAttribute("aria-label", printable(label));
    for (const [className, steps] of Object.entries(paths).filter(entry => entry[1])) {
        const path = svg.appendChild(document.createElementNS(namespace, "path"));
        path.setAttribute("class", className);
        path.setAttribute("d", steps);
    }
    return svg;
}

/** @param {string[]} labels spread evenly from edge to edge */
function axis(...labels) {
    return el("div.axis", ...labels.map(label => el("span", label)));
}

/** @param {number} share */
function bar(share) {
    const fill = el("i");
    fill.style.width = `${(100 * Math.min(share || 0, 1)).toFixed(2)}%`;
    return el("span.bar", fill);
}

/** @param {string} label @param {() => void} onClick */
function button(label, onClick) {
    const node = el("button", label);
    node.addEventListener("click", onClick);
    return node;
}

/**
 * Picks an option at once: `first` if it is one of them, or else the first.
 * @param {string[]} options @param {(o: string) => void} pick @param {string} [first]
 */
function choice(options, pick, first) {
    /** @param {string} picked */
    const choose = picked => {
        buttons.forEach((b, i) => b.setAttribute("aria-pressed", String(options[i] === picked)));
        pick(picked);
    };
    const buttons = options.map(option => button(option, () => choose(option)));
    choose(options.find(option => option === first) || options[0]);
    return el("div.choice", ...buttons);
}

/** @param {(lowerCase: string) => void} onInput */
function filterBox(onInput) {
    const input = document.createElement("input");
    input.type = "search";
    input.placeholder = "Filter by name";
    input.setAttribute("aria-label", input.placeholder);
    input.addEventListener("input", () => onInput(input.value.toLowerCase()));
    return input;
}

/**
 * Draws its contents when first opened.
 * @param {string} label @param {() => Child} draw
 */
function fold(label, draw) {
    const node = el("details", el("summary", label));
    node.addEventListener("toggle", () => node.append(el("div", draw())), {once: true});
    return node;
}

/**
 * Fills parent in batches, and returns the button that adds the next batch.
 * @template T
 * @param {HTMLElement} parent @param {T[]} items @param {(item: T, index: number) => Node} draw
 */
function paged(parent, items, draw, batchSize = 200, firstSize = batchSize) {
    let shown = 0;
    /** @param {number} size */
    const add = size => {
        for (const end = Math.min(shown + size, items.length); shown < end; shown++)
            parent.append(draw(items[shown], shown));
        more.textContent = `Show more (${whole(items.length - shown)} left)`;
        more.hidden = shown === items.length;
    };
    const more = button("", () => add(batchSize));
    more.className = "more";
    add(firstSize);
    return more;
}

/**
 * @template T
 * @param {string} selector @param {T[]} items @param {(item: T, index: number) => Node} draw
 */
function list(selector, items, draw, batchSize = 20) {
    const parent = el(selector);
    return el("div", parent, paged(parent, items, draw, batchSize));
}

/**
 * @template T
 * @param {(string|HTMLElement)[]} titles @param {T[]} items
 * @param {(item: T, index: number) => Node} drawRow @param {number} [firstSize] @param {Child}
 *     [footer]
 */
function table(titles, items, drawRow, firstSize, footer) {
    const head = titles.map(title => typeof title === "string" ? el("th", title) : title);
    const body = el("tbody");
    const more = paged(body, items, drawRow, undefined, firstSize);
    const node = el("table", el("thead", el("tr", ...head)), body, footer && el("tfoot", footer));
    return el("div", el("div.scroll", node), more);
}

/** @param {string} title @param {Child[]} children */
function section(title, ...children) {
    const node = el("section", el("h2", title), ...children);
    node.id = title.toLowerCase().replace(/ /g, "-");
    return node;
}

/** @param {{status: string, reason?: string}} value */
function statusMark(value) {
    return value.status !== "exact" && titled(el("span.mark", value.status), value.reason);
}

/** @param {Measurement} m */
function flagMark(m) {
    return m.flag && el("span.mark.flag", m.flag);
}

/** @param {string} name */
function nameText(name) {
    return el("bdi.name", name || "''");
}

/** @param {string} label @param {number} index */
function chip(label, index) {
    return el(`span.chip.series${index % 6}`, label);
}
