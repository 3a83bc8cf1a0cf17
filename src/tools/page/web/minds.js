// An agent's beliefs, desires and intentions at an event, rebuilt from the log of its changes.
"use strict";

const partTitles = ["Beliefs", "Desires", "Intentions"];
/** Of each part. More are shown on request. */
const itemsAtOnce = 60;

/** @typedef {{part: number, text: string, change: "kept" | "added" | "removed" | "passing"}} MindItem */

/**
 * What the mind holds once the log has been played up to `end`, and what came or went from `since` on.
 * @param {number[]} log
 * @param {number} since
 * @param {number} end
 */
function itemsOf(log, since, end) {
  /** @type {Map<number, number>} */
  const held = new Map();
  /** @type {Map<number, number>} */
  const gained = new Map();
  for (let at = 0; at < end; at += 2) {
    const key = log[at + 1] >> 1;
    const step = log[at + 1] & 1 ? 1 : -1;
    const count = (held.get(key) || 0) + step;
    if (count > 0) held.set(key, count);
    else held.delete(key);
    if (at >= since) gained.set(key, (gained.get(key) || 0) + step);
  }
  /** @type {MindItem[]} */
  const items = [];
  /** @type {(key: number, change: MindItem["change"], count: number) => void} */
  const add = (key, change, count) => {
    const text = run.minds.texts[Math.floor(key / 3)];
    for (let left = count; left > 0; --left) items.push({ part: key % 3, text, change });
  };
  for (const [key, gain] of gained) add(key, "added", gain);
  for (const [key, gain] of gained) add(key, "removed", -gain);
  for (const [key, gain] of gained) add(key, "passing", gain === 0 && !held.has(key) ? 1 : 0);
  for (const [key, count] of held) add(key, "kept", count - Math.max(0, gained.get(key) || 0));
  return items;
}

/**
 * How much of a log shows at a position.
 * @param {number[]} log
 * @param {number} position
 */
function logLengthAt(log, position) {
  let length = 0;
  while (length < log.length && log[length] <= position) length += 2;
  return length;
}

/**
 * @param {MindItem[]} items
 * @param {(item: MindItem) => Child} [tag]
 */
function itemList(items, tag = () => false) {
  const hints = { kept: "", added: "new", removed: "gone", passing: "came and went" };
  const list = html("ul", "items");
  /** @type {(from: number, count: number) => void} */
  const extend = (from, count) => {
    for (const item of items.slice(from, from + count)) {
      const line = html("li", item.change, tag(item), html("code", "", item.text));
      line.title = hints[item.change];
      list.append(line);
    }
    if (from + count >= items.length) return;
    const more = html("li", "", linkButton(`${(items.length - from - count).toLocaleString("en")} more`, () => {
      more.remove();
      extend(from + count, 10 * count);
    }));
    list.append(more);
  };
  extend(0, itemsAtOnce);
  return list;
}

/**
 * What changed in the cycle in which the receiver read the message.
 * @param {number} row
 */
function readingOf(row) {
  const [start, length] = run.minds.readings.slice(2 * row, 2 * row + 2);
  if (start < 0) return false;
  const changes = itemsOf(run.minds.logs[rows.receiver[row]], start, start + length)
    .filter((item) => item.change !== "kept");
  return html("div", "part reading", html("h3", "", "Then, on reading it"),
    changes.length > 0 ? itemList(changes, (item) => html("small", "", ["belief ", "desire ", "intention "][item.part]))
      : html("p", "none", "no change"));
}

/**
 * @param {number} row
 * @param {number} agent
 * @param {string} role
 */
function mindPanel(row, agent, role) {
  const panel = html("section", "panel mind");
  panel.tabIndex = 0;
  panel.setAttribute("aria-label", `The mind of ${agentName(agent)}`);
  const heading = html("h2", "", html("code", "", agentName(agent)), ` ${role}`);
  const position = rows.position[row];
  const home = run.cluster && run.cluster.nodes[run.cluster.homes[agent]];
  if (home && !home.file) {
    panel.append(heading, html("p", "empty", `It lives on node ${home.name}, whose database was not given.`));
    return panel;
  }
  if (position < run.minds.begin || position >= run.minds.end) {
    panel.append(heading, html("p", "empty", "The page does not hold its mind at this moment."));
    return panel;
  }
  if (run.speaks[agent] < 0) {
    panel.append(heading, html("p", "empty", "There is no such agent."));
    return panel;
  }
  const log = run.minds.logs[agent];
  const earlier = rowBefore(row, (each) => partiesOf(each).includes(agent));
  const since = earlier < 0 ? rows.position[0] - 1 : rows.position[earlier];
  const items = itemsOf(log, logLengthAt(log, since), logLengthAt(log, position));
  const then = earlier < 0 ? Math.max(0, rows.seq[0] - 1) : rows.seq[earlier];
  heading.append(html("small", "", `changes since ${then > 0 ? `message ${then}` : "the start"}`));
  fill(panel, [heading, ...partTitles.map((title, part) => {
    const own = items.filter((item) => item.part === part);
    return html("div", `part ${title.toLowerCase()}`, html("h3", "", title),
      own.length > 0 ? itemList(own) : html("p", "none", "none"));
  }), role === "receiver" && readingOf(row)]);
  return panel;
}

/** @param {number} row */
function mindPanels(row) {
  const roles = isArrow(row) ? ["sender", "receiver"] : ["", "peer"];
  return partiesOf(row).map((agent, index) => agent >= 0 && mindPanel(row, agent, roles[index]));
}
