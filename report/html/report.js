// What makes the report searchable and sortable. It reads well without any of this.
// Names reach the page through textContent alone, and so stay text.
"use strict";

const MATCHES_SHOWN = 200;
const FILTER_FROM_ROWS = 8;
const FINDINGS_ABOVE_PORTS = 2;
const SIGNS = { error: "\u00D7", warning: "!" };
const data = JSON.parse(document.getElementById("data").textContent);
const nodes = data.nodes.map(([label, name, kind, guid, lid, ports], id) => ({
    id, label, name, kind, guid, lid, findings: [],
    ports: ports.map(([number, state, peer, peerPort, guid, lid]) => ({ number, state, peer, peerPort, guid, lid })),
}));
const boxes = new Map(Array.from(document.querySelectorAll(".switch"), (box) => [Number(box.dataset.node), box]));
const byLabel = new Map(nodes.map((node) => [node.label, node]));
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

// Without a node, it removes the highlight.
function highlight(node) {
    const cables = document.getElementById("chosen-cables");
    const peers = new Set(node ? node.ports.map((port) => port.peer) : []);
    cables.replaceChildren();
    for (const [id, box] of boxes) {
        box.classList.toggle("chosen", nodes[id] === node);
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
    document.getElementById("panel").scrollTop = 0;
    if (takesFocus)
        heading.focus();
}

// A place is a node, and perhaps one of its ports. A host is shown on the switch at its port.
function reveal({ node, port }, takesFocus) {
    if (node.kind !== "switch" && port && port.peer >= 0)
        show(nodes[port.peer], port.peerPort, takesFocus);
    else
        show(node, port ? port.number : 0, takesFocus);
}

function placesOf(node) {
    const cabled = node.kind === "switch" ? [] : node.ports.filter((port) => port.peer >= 0);
    return cabled.length ? cabled.map((port) => ({ node, port })) : [{ node }];
}

// Whether `text` holds the word, and goes on with no further digit: leaf1 is not in leaf10.
function holdsWord(text, word) {
    for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1))
        if (!/\d$/.test(word) || !/\d/.test(text.charAt(at + word.length)))
            return true;
    return false;
}

function namedPorts(text) {
    const [, name, number] = text.match(/^(.+):(\d+)$/) || [];
    const isNamed = (node) => [node.label, node.name, node.label.split(" ")[0]].some((each) => each.toLowerCase() === name);
    return nodes.filter(isNamed).flatMap(
        (node) => node.ports.filter((port) => port.number === Number(number)).map((port) => ({ node, port })));
}

function matching(text) {
    const digits = text.length > 6 && text.replace(/^0x/, "");
    const hasLid = ({ node, port }) => Number(text) > 0 && (port ? port.lid : node.lid) === Number(text);
    const isFound = ({ node, port }) => node.label.toLowerCase().includes(text) || node.name.toLowerCase().includes(text) ||
        (digits && (node.guid.includes(digits) || (port && port.guid.includes(digits))));
    const found = nodes.filter((node) => node.kind !== "built in").flatMap(placesOf).filter((place) => hasLid(place) || isFound(place));
    found.sort((a, b) => hasLid(b) - hasLid(a) || natural.compare(a.node.label, b.node.label));
    return [...namedPorts(text), ...found];
}

function matchItem(place) {
    const { node, port } = place, item = element("li");
    const hasOnePlace = !port || (node.kind !== "switch" && placesOf(node).length === 1);
    item.append(button(hasOnePlace ? node.label : `${node.label}:${port.number}`, () => reveal(place, true)));
    if (port && port.peer >= 0)
        item.append(` on ${nodes[port.peer].label}:${port.peerPort}`);
    return item;
}

function enableSearch() {
    const input = document.getElementById("search"), list = document.getElementById("matches");
    input.addEventListener("input", () => {
        const text = input.value.trim().toLowerCase(), found = text ? matching(text) : [];
        const absent = data.absent.filter(([name]) => text && name.toLowerCase().includes(text));
        const items = [
            ...absent.slice(0, MATCHES_SHOWN).map(([name, why]) => element("li", `${name} is missing: ${why}`, "error")),
            ...found.slice(0, MATCHES_SHOWN).map(matchItem)];
        const more = absent.length + found.length - items.length;
        list.replaceChildren(...items);
        if (more || (text && !items.length))
            list.append(element("li", more ? `and ${more} more` : "Nothing matches."));
        if (found.length) {
            reveal(found[0], false);
        } else {
            document.getElementById("panel").replaceChildren();
            highlight();
        }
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

// A heading has the order of `rows` by its column, with the unknown cells last.
function sortBy(table, rows, heading) {
    const descends = heading.getAttribute("aria-sort") === "ascending";
    const known = heading.dataset.order.split(" ").filter(Boolean).map((index) => rows[index]);
    const unknown = known.splice(known.length - heading.dataset.unknown);
    for (const other of heading.parentNode.cells)
        other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
    const body = document.createElement("tbody");
    table.tBodies[0].remove();
    for (const row of [...(descends ? known.reverse() : known), ...unknown])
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
            row.hidden = !words.every((word) => !word || holdsWord(text, word));
        }
        // It is printed too, so that a filtered table does not pass for the whole.
        count.textContent = input.value ? `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows match "${input.value}".` : "";
    });
    table.before(input, count);
}

function jumpTo(node) {
    document.getElementById("fabric").scrollIntoView();
    reveal(placesOf(node)[0], true);
}

// In a sentence, each name of a node becomes a link. A name has up to three words.
function linkSentence(cell) {
    const pieces = cell.textContent.split(/([ :,;]+)/), parts = [];
    for (let at = 0; at < pieces.length;) {
        const length = [5, 3, 1].find((count) => byLabel.has(pieces.slice(at, at + count).join("")));
        const text = pieces.slice(at, at += length || 1).join("");
        parts.push(length ? button(text, () => jumpTo(byLabel.get(text))) : text);
    }
    cell.replaceChildren(...parts);
    cell.normalize();
}

function linkNames(table) {
    for (const cell of table.querySelectorAll("td[data-node]:first-child"))
        cell.replaceChildren(button(cell.textContent, () => jumpTo(nodes[cell.dataset.node])));
    if (table.closest("#findings, #waived"))
        table.querySelectorAll("td:last-child").forEach(linkSentence);
}

function enableTable(details) {
    const table = details.querySelector("table"), rows = Array.from(table.tBodies[0].rows);
    for (const heading of table.tHead.rows[0].cells)
        heading.replaceChildren(button(heading.textContent, () => sortBy(table, rows, heading)));
    if (rows.length >= FILTER_FROM_ROWS)
        addFilter(table);
    if (details.open)
        linkNames(table);
    else
        details.addEventListener("toggle", () => linkNames(table), { once: true });
}

function enableWorkList(section) {
    if (!section.querySelector("table"))
        return;
    for (const cell of section.querySelectorAll("td:first-child")) {
        const box = Object.assign(element("input"), { type: "checkbox" });
        box.setAttribute("aria-label", "Done");
        cell.prepend(box);
    }
    const printAlone = button("Print the work list alone", () => {
        document.body.classList.add("prints-work");
        window.print();
    });
    printAlone.className = "scripted action";
    section.querySelector("details").before(printAlone);
    window.addEventListener("afterprint", () => document.body.classList.remove("prints-work"));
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
document.querySelectorAll(".work").forEach(enableWorkList);
document.querySelectorAll("#causes li > span").forEach(linkSentence);
enablePrinting();
document.body.classList.add("has-script");
