// What makes the report searchable and sortable. It reads well without any of this.
// Names reach the page through textContent alone, and so stay text.
"use strict";

const MATCHES_SHOWN = 8;
const FILTER_FROM_ROWS = 8;
const FINDINGS_ABOVE_PORTS = 2;
const SIGNS = { error: "\u00D7", warning: "!" };
const data = JSON.parse(document.getElementById("data").textContent);
const nodes = data.nodes.map(([label, name, kind, guid, lid, ports], id) => ({
    id, label, name, kind, guid, lid, findings: [],
    ports: ports.map(([number, state, peer, peerPort]) => ({ number, state, peer, peerPort })),
}));
const boxes = new Map(Array.from(document.querySelectorAll(".switch"), (box) => [Number(box.dataset.node), box]));
const natural = new Intl.Collator("en", { numeric: true });

function element(tag, text = "", className = "") {
    return Object.assign(document.createElement(tag), { textContent: text, className });
}

function button(text, action) {
    const made = element("button", text);
    made.addEventListener("click", action);
    return made;
}

function lidText(node) {
    return "0x" + node.lid.toString(16).toUpperCase().padStart(4, "0");
}

// A finding belongs to both ends of its cable.
function attachFindings() {
    for (const [id, number, severity, message] of data.findings) {
        const port = nodes[id].ports.find((each) => each.number === number);
        nodes[id].findings.push({ number, severity, message });
        if (port && port.peer >= 0 && port.peer !== id)
            nodes[port.peer].findings.push({ number: port.peerPort, severity, message });
    }
}

function centre(box) {
    const { x, y, width, height } = box.querySelector("rect").getBBox();
    return [x + width / 2, y + height / 2];
}

function highlight(node) {
    const cables = document.getElementById("chosen-cables");
    const peers = new Set(node.ports.map((port) => port.peer));
    cables.replaceChildren();
    for (const [id, box] of boxes) {
        box.classList.toggle("chosen", id === node.id);
        box.classList.toggle("peer", peers.has(id));
        if (!peers.has(id) || !boxes.has(node.id))
            continue;
        const line = cables.appendChild(document.createElementNS(cables.namespaceURI, "line"));
        const ends = [...centre(boxes.get(node.id)), ...centre(box)];
        ["x1", "y1", "x2", "y2"].forEach((name, index) => line.setAttribute(name, ends[index]));
    }
}

function portRow(node, port, chosen) {
    const row = element("tr", "", port.number === chosen ? "chosen" : port.peer < 0 ? "idle" : "");
    const worst = node.findings.find((each) => each.number === port.number && each.severity !== "info");
    const peer = nodes[port.peer], far = element("td");
    if (peer && peer.kind === "switch")
        far.append(button(`${peer.label}:${port.peerPort}`, () => show(peer, port.peerPort, true)));
    else if (peer)
        far.textContent = peer.kind === "built in" ? "(inside the switch)" : peer.label.replace(/ \(0x\w{16}\)$/, "");
    row.append(element("td", port.number), far, element("td", port.state));
    row.append(element("td", worst ? SIGNS[worst.severity] : "", worst ? worst.severity : ""));
    row.title = worst ? worst.message : "";
    return row;
}

function show(node, chosen, takesFocus) {
    const heading = Object.assign(element("h3", node.label), { tabIndex: -1 });
    const facts = [node.name, node.kind, node.guid, node.lid ? `LID ${lidText(node)}` : "no LID known"];
    const notes = node.findings.map((each) => element("p", `${each.severity}: ${each.message}`, each.severity));
    const table = element("table");
    table.createTHead().insertRow().append(...["PORT", "PEER", "LINK", ""].map((title) => element("th", title)));
    table.createTBody().append(...node.ports.map((port) => portRow(node, port, chosen)));
    document.getElementById("panel").replaceChildren(
        heading, element("p", facts.filter(Boolean).join(", ")),
        ...notes.slice(0, FINDINGS_ABOVE_PORTS), table, ...notes.slice(FINDINGS_ABOVE_PORTS));
    highlight(node);
    if (takesFocus)
        heading.focus();
}

// A host is shown on the switch that it hangs on.
function reveal(node, takesFocus) {
    const port = node.kind === "switch" ? null : node.ports.find((each) => each.peer >= 0);
    show(port ? nodes[port.peer] : node, port ? port.peerPort : 0, takesFocus);
}

function matching(text) {
    const isFound = (node) => node.lid === Number(text) || (text.length > 6 && node.guid.includes(text.replace(/^0x/, ""))) ||
        node.label.toLowerCase().includes(text) || node.name.toLowerCase().includes(text);
    const found = text ? nodes.filter((node) => node.kind !== "built in" && isFound(node)) : [];
    const isAddressed = (node) => Number(node.lid === Number(text));
    return found.sort((a, b) => isAddressed(b) - isAddressed(a) || natural.compare(a.label, b.label));
}

function matchItem(node) {
    const port = node.kind === "switch" ? null : node.ports.find((each) => each.peer >= 0);
    const item = element("li");
    item.append(button(node.label, () => reveal(node, true)), port ? ` on ${nodes[port.peer].label}:${port.peerPort}` : "");
    return item;
}

function enableSearch() {
    const input = document.getElementById("search"), list = document.getElementById("matches");
    input.addEventListener("input", () => {
        const text = input.value.trim().toLowerCase(), found = matching(text);
        list.replaceChildren(...found.slice(0, MATCHES_SHOWN).map(matchItem));
        if (found.length > MATCHES_SHOWN || (text && !found.length))
            list.append(element("li", found.length ? `and ${found.length - MATCHES_SHOWN} more` : "Nothing matches."));
        if (found.length)
            reveal(found[0], false);
    });
}

// The nearest switch that lies in the arrow's direction.
function neighbourOf(box, [right, down]) {
    const [x, y] = centre(box);
    let best = box, least = Infinity;
    for (const other of boxes.values()) {
        const [dx, dy] = centre(other).map((value, axis) => value - [x, y][axis]);
        const ahead = dx * right + dy * down, distance = ahead + 3 * Math.abs(dx * down + dy * right);
        if (ahead > 0 && distance < least)
            [best, least] = [other, distance];
    }
    return best;
}

// The picture is one stop for Tab, however many switches it has.
function enablePicture() {
    const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
    let stop = boxes.values().next().value;
    if (stop)
        stop.setAttribute("tabindex", 0);
    for (const [id, box] of boxes) {
        box.addEventListener("click", () => show(nodes[id]));
        box.addEventListener("keydown", (event) => {
            if (arrows[event.key]) {
                stop.setAttribute("tabindex", -1);
                stop = neighbourOf(box, arrows[event.key]);
                stop.setAttribute("tabindex", 0);
                stop.focus();
            } else if (event.key === "Enter" || event.key === " ") {
                show(nodes[id]);
            } else {
                return;
            }
            event.preventDefault();
        });
    }
}

function sortBy(table, heading) {
    const descends = heading.getAttribute("aria-sort") === "ascending";
    const keyed = Array.from(table.tBodies[0].rows, (row) => {
        const cell = row.cells[heading.cellIndex];
        return { row, text: cell.textContent.trim(), number: Number(cell.dataset.n) };
    });
    keyed.sort((a, b) => (descends ? -1 : 1) * (a.number - b.number || natural.compare(a.text, b.text)));
    for (const other of heading.parentNode.cells)
        other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
    const body = document.createElement("tbody");
    table.tBodies[0].remove();
    for (const { row } of keyed)
        body.append(row);
    table.append(body);
}

function addFilter(table) {
    const input = Object.assign(element("input"), { type: "search", placeholder: "Filter" });
    const count = element("p");
    input.setAttribute("aria-label", `Filter ${table.parentNode.querySelector("summary").textContent}`);
    input.addEventListener("input", () => {
        const words = input.value.toLowerCase().split(" "), rows = Array.from(table.tBodies[0].rows);
        for (const row of rows) {
            const text = Array.from(row.cells, (cell) => cell.textContent).join(" ").toLowerCase();
            row.hidden = !words.every((word) => text.includes(word));
        }
        // It is printed too, so that a filtered table does not pass for the whole.
        count.textContent = input.value ? `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows match "${input.value}".` : "";
    });
    table.before(input, count);
}

function linkNames(table) {
    for (const cell of table.querySelectorAll("td[data-node]:first-child"))
        cell.replaceChildren(button(cell.textContent, () => reveal(nodes[cell.dataset.node], true)));
}

function enableTable(details) {
    const table = details.querySelector("table");
    for (const heading of table.tHead.rows[0].cells)
        heading.replaceChildren(button(heading.textContent, () => sortBy(table, heading)));
    if (table.tBodies[0].rows.length >= FILTER_FROM_ROWS)
        addFilter(table);
    if (details.open)
        linkNames(table);
    else
        details.addEventListener("toggle", () => linkNames(table), { once: true });
}

// Paper gets every finding and job. The inventory is printed as far as it is unfolded.
function enablePrinting() {
    let unfolded = [];
    window.addEventListener("beforeprint", () => {
        unfolded = Array.from(document.querySelectorAll("section:not(#inventory) details:not([open])"));
        unfolded.forEach((details) => { details.open = true; });
    });
    window.addEventListener("afterprint", () => unfolded.forEach((details) => { details.open = false; }));
}

attachFindings();
enableSearch();
enablePicture();
document.querySelectorAll("details").forEach(enableTable);
enablePrinting();
document.body.classList.add("has-script");
