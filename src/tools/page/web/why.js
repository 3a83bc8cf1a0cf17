// The selected event in full, and the chain of causes that leads back from it to an earlier message.
"use strict";

/** A loop of actions can be long, with no message in it. */
const mostLinks = 40;

/**
 * The database that a row came from, and its seq there. The node's name is "" on one machine.
 * @param {number} row
 */
function originOf(row) {
  if (!run.cluster) return { name: "", file: run.name, seq: rows.seq[row] };
  const [node, seq] = run.cluster.origins.slice(2 * row, 2 * row + 2);
  return { ...run.cluster.nodes[node], seq };
}

/**
 * @param {number} row
 * @returns {Child[]}
 */
function eventPanel(row) {
  const origin = originOf(row);
  const where = origin.name && ` · ${isMessage(row) ? `message ${origin.seq} of` : "on"} node ${origin.name}`;
  const [own, other] = partiesOf(row);
  const [what, particulars] = wordsOf(row);
  const conversation = run.conversations.name[rows.conversation[row]];
  const title = isMessage(row) ? `Message ${rows.seq[row]}` : `${kindOf(row).name} at ${agentName(rows.agent[row])}`;
  return [
    html("h2", toneOf(row), html("span", "badge", title),
      html("small", "", `${conversation ? `${conversation} · ` : ""}at ${timeText(rows.time[row])}${where}`)),
    isArrow(row) && html("p", "parties", `${agentName(own)} → ${agentName(other)}`),
    html("pre", `said ${toneOf(row)}`, isArrow(row) && html("b", "", `${what} `), particulars),
    kindOf(row).isRefusal && html("p", `reason ${toneOf(row)}`, run.texts[rows.text[row]]),
  ];
}

/**
 * The later lines lose the indent that the first had in its file.
 * @param {Minds["rules"][number]} rule
 */
function sourceOf({ source, column }) {
  return html("pre", "source", source.replace(new RegExp(`\\n[ \\t]{0,${column - 1}}`, "g"), "\n"));
}

/** @param {number[]} link */
function causeItem([agent, part, term, ruleNumber, bindings, desires, occasion]) {
  const { texts, rules } = run.minds;
  const rule = rules[ruleNumber];
  /** @type {(words: string, text: string) => Child} */
  const detail = (words, text) => text !== "" && html("p", "detail", words, html("code", "", text));
  return html("li", "cause",
    html("p", "", html("b", "", texts[agent]), ` ${["believed", "desired", "intended"][part]} `,
      html("code", "term", texts[term])),
    rule ? html("p", "detail", `by ${rule.title} `, html("small", "", rule.place))
      : !texts[occasion] && html("p", "detail", "by the initial state"),
    rule ? sourceOf(rule) : false,
    detail("with ", texts[bindings]),
    ...texts[desires].split("\n").map((desire) => detail("to serve the desire ", desire)),
    texts[occasion] !== "" && html("p", "detail", `on ${texts[occasion]}`));
}

/**
 * @param {number} seq
 * @param {(row: number) => void} onChoice
 */
function sparkItem(seq, onChoice) {
  const row = rowOfMessage(seq);
  if (row < 0) return html("li", "spark", `set off by message ${seq}, which this page leaves out`);
  return html("li", "spark", "set off by ", linkButton(`message ${seq}`, () => onChoice(row)), " ",
    html("code", "", clipped(`${agentName(rows.sender[row])}: ${wordsOf(row).join(" ")}`, 200)));
}

/**
 * @param {number} row
 * @param {(row: number) => void} onChoice
 * @returns {Child[]}
 */
function whyPanel(row, onChoice) {
  if (!isMessage(row)) return [];
  const chain = html("ol", "chain");
  const held = run.minds.holds[rows.seq[row]];
  if (held) chain.append(html("li", "", `It was held behind ${held}.`));
  let next = run.minds.causes[row];
  for (let count = 0; next >= 0 && count < mostLinks; ++count) {
    const link = run.minds.links.slice(9 * next, 9 * next + 9);
    chain.append(causeItem(link));
    if (link[7] > 0) chain.append(sparkItem(link[7], onChoice));
    next = link[8];
  }
  if (next !== -1) {
    const { name, file, seq } = originOf(row);
    chain.append(html("li", "", "The page holds no more of the chain; see ",
      html("code", "", `tropism why ${file || "DB"} ${seq}`), name !== "" && ` on node ${name}`));
  }
  return [html("h2", "", "Why it was sent"), chain];
}
