// Where the selected event leaves its thread: the protocol's diagram, and the replies that are allowed.
"use strict";

/** The width of a letter in the diagram, in pixels. */
const letterWidth = 6.7;
const mostDrawnStates = 200;

/** @typedef {{node: number, before: number, by: string, act: string}} Position */

/**
 * The row whose state holds at this one: itself, or the last of its thread that has one.
 * @param {number} row
 */
function rowWithState(row) {
  return run.texts[rows.state[row]] ? row : earlierInThread(row);
}

/** @param {number} row */
function earlierInThread(row) {
  const parties = partiesOf(row);
  return rowBefore(row, (earlier) => rows.conversation[earlier] === rows.conversation[row] &&
    run.texts[rows.state[earlier]] !== "" && partiesOf(earlier).every((agent) => parties.includes(agent)));
}

/**
 * Agents may speak different versions of a protocol.
 * @param {number} agent
 * @param {string} name
 */
function protocolFor(agent, name) {
  const spoken = (run.languages[run.speaks[agent]] || []).map((number) => run.protocols[number]);
  return [...spoken, ...run.protocols].find((protocol) => protocol.name === name);
}

/**
 * @param {number} row
 * @returns {Role}
 */
function roleAt(row) {
  const name = run.conversations.name[rows.conversation[row]];
  return name.slice(0, name.lastIndexOf(":")) === run.agents[partiesOf(row)[0]] ? "initiator" : "participant";
}

/**
 * An act's performative, or the whole of a deadline.
 * @param {string} act
 */
function shortAct(act) {
  return clipped(functorOf(act.replace(/^in .*?: /, "").split(/ if | → /)[0]), 24);
}

/**
 * @param {Edge} edge
 * @param {string[]} lines
 * @param {ChartLink} link
 * @param {string} light
 */
function arcFigure(edge, lines, link, light) {
  const [line, head] = strokesOf(edge);
  const { x, y, width, height } = edge.label;
  return svg("g", { class: `arc ${link.by} ${light}` }, svg("title", {}, `${link.by}: ${link.acts.join(" | ")}`),
    svg("path", { d: line }), svg("path", { d: head, class: "tip" }),
    svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 3 }),
    ...lines.map((text, index) => svg("text", { x, y: y - height / 2 + 11 + 13 * index }, text)));
}

/**
 * @param {Box} box
 * @param {ChartNode} node
 * @param {boolean} isCurrent
 */
function stateFigure({ x, y, width, height }, node, isCurrent) {
  const kind = node.isAny ? "any" : ["", "succeeded", "failed"][node.outcome];
  const classes = `state ${kind} ${isCurrent ? "current" : ""}`;
  return svg("g", { class: classes }, svg("title", {}, node.label + ["", ": succeeds", ": fails"][node.outcome]),
    svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: node.outcome ? 12 : 5 }),
    svg("text", { x, y: y + 4 }, clipped(functorOf(node.label), 24)));
}

/**
 * Draws what can be reached from one node. Those in `drawn` are not followed further, and the new ones join it.
 * @param {ChartNode[]} chart
 * @param {number} root
 * @param {Set<number>} drawn
 * @param {Position} at
 */
function chartFigure(chart, root, drawn, at) {
  /** @param {number} node */
  const boxFor = (node) => makeBox(clipped(functorOf(chart[node].label), 24).length * letterWidth + 16, 24);
  /** @type {(source: number, node: number) => boolean} */
  const covers = (source, node) => source === node || (chart[source].isAny && node > 0 && !chart[node].outcome);
  const rootBox = boxFor(root);
  const boxes = new Map([[root, rootBox]]);
  const arcs = [];
  for (const [node, from] of boxes) {
    for (const link of drawn.has(node) ? [] : chart[node].links) {
      const to = boxes.get(link.to) || boxFor(link.to);
      boxes.set(link.to, to);
      const lines = [...new Set(link.acts.map(shortAct))];
      const label = makeBox(Math.max(...lines.map((text) => text.length)) * letterWidth + 6, 13 * lines.length + 2);
      const wasTaken = link.to === at.node && link.by === at.by && covers(node, at.before) &&
        (at.by === "timeout" || lines.includes(clipped(at.act, 24)));
      const light = `${covers(node, at.node) ? "allowed" : ""} ${wasTaken ? "taken" : ""}`;
      arcs.push({ edge: { from, to, label, path: [] }, lines, link, light });
    }
  }
  const { left, width, height } = layOut(rootBox, arcs.map((arc) => arc.edge));
  for (const node of boxes.keys()) drawn.add(node);
  const figure = svg("svg", { class: "chart", viewBox: `${left} 0 ${width} ${height}`, width, role: "img",
    "aria-label": "The protocol's states" });
  fill(figure, [...arcs.map(({ edge, lines, link, light }) => arcFigure(edge, lines, link, light)),
    ...[...boxes].map(([node, box]) => stateFigure(box, chart[node], node === at.node))]);
  figure.style.minWidth = `${0.6 * width}px`;
  return html("div", "figure", figure);
}

/**
 * `no_protocol` has a state for each act, so only the current one and its replies are drawn.
 * @param {ProtocolState} state
 * @returns {ChartNode[]}
 */
function chartAround(state) {
  /** @type {Role} */
  const by = state.speaker === "initiator" ? "participant" : "initiator";
  const links = state[by].map((act, index) => ({ to: index + 1, by, acts: [act] }));
  return [{ label: state.name, outcome: state.outcome, isAny: false, links },
    ...state[by].map((act) => ({ label: shortAct(act), outcome: 0, isAny: false, links: [] }))];
}

/**
 * @param {ChartNode[]} chart
 * @param {number} row
 */
function chartFigures(chart, row) {
  if (chart.length > mostDrawnStates) return [html("p", "empty", "It has too many states to draw.")];
  /** @param {number} at */
  const nodeAt = (at) => at < 0 ? 0
    : chart.findIndex((node) => !node.isAny && functorOf(node.label) === functorOf(run.texts[rows.state[at]]));
  const hasMoved = isMessage(row) || kindOf(row).name === "timeout";
  const at = { node: nodeAt(rowWithState(row)), before: hasMoved ? nodeAt(earlierInThread(row)) : -1,
    by: isMessage(row) ? roleAt(row) : "timeout", act: run.texts[rows.performative[row]] };
  const drawn = new Set();
  const figures = [chartFigure(chart, 0, drawn, at)];
  const any = chart.findIndex((node) => node.isAny);
  if (any < 0) return figures;
  const exceptions = html("details", "", html("summary", "", "From any state but the start and the ends"));
  exceptions.toggleAttribute("open", at.node >= 0 && !drawn.has(at.node));
  exceptions.append(chartFigure(chart, any, drawn, at));
  return [...figures, exceptions];
}

/**
 * @param {ProtocolState} state
 * @param {number} row
 */
function repliesIn(state, row) {
  const [own, other] = partiesOf(row);
  /** @type {Role[]} */
  const roles = ["initiator", "participant"];
  const lines = roles.filter((role) => state[role].length > 0).map((role) =>
    html("p", `replies ${role}`, html("b", "", agentName(role === roleAt(row) ? own : other)), " may send ",
      ...[...new Set(state[role])].map((act) => html("code", "", act))));
  const ending = ["Nobody may speak here.", "The thread has succeeded.", "The thread has failed."][state.outcome];
  return lines.length > 0 ? lines : [html("p", "replies", ending)];
}

/**
 * @param {number} row
 * @returns {Child[]}
 */
function statePanel(row) {
  const protocol = protocolFor(partiesOf(row)[0], protocolNameOf(rows.conversation[row]));
  if (!protocol) return [];
  const source = rowWithState(row);
  const standing = source < 0 ? "start" : run.texts[rows.state[source]];
  const named = protocol.states.filter((state) => state.name === functorOf(standing));
  const state = named.find((each) => source >= 0 && each.speaker === roleAt(source)) || named[0];
  const heading = html("h2", "", "Protocol ", html("code", "", protocol.name));
  if (!state) return [heading];
  const figures = protocol.chart.length > 0 ? chartFigures(protocol.chart, row)
    : [chartFigure(chartAround(state), 0, new Set(), { node: 0, before: -1, by: "", act: "" })];
  return [heading,
    html("p", "", source === row ? "Now in " : "Last in ", html("code", "standing", clipped(standing, 400))),
    ...repliesIn(state, row), ...figures];
}
