// Which rows and conversations the filters let through.
"use strict";

/** @typedef {Record<"text" | "agent" | "protocol" | "status" | "conversation", string>} Filters */

/**
 * An agent's name picks that agent, a family's name its members, and other text those that begin with it.
 * @param {string} typed
 */
function agentsCalled(typed) {
  const wanted = typed.replace(/\s/g, "");
  const names = run.agents.map((name) => name.replace(/\s/g, ""));
  const exact = names.map((name) => name === wanted || functorOf(name) === wanted);
  return exact.includes(true) ? exact : names.map((name) => name.startsWith(wanted));
}

/**
 * Each word must be somewhere in the event.
 * @param {string} text
 * @returns {((row: number) => boolean)[]}
 */
function textTests(text) {
  return text.toLowerCase().split(/\s+/).filter(Boolean).map((word) => {
    /** @param {string[]} table */
    const search = (table) => table.map((entry) => entry.toLowerCase().includes(word));
    const [texts, agents, conversations, kinds] =
      [run.texts, run.agents, run.conversations.name, run.kinds.map((kind) => kind.name)].map(search);
    return (row) => texts[rows.content[row]] || texts[rows.performative[row]] || texts[rows.text[row]] ||
      agents[rows.sender[row]] || agents[rows.receiver[row]] || agents[rows.agent[row]] ||
      conversations[rows.conversation[row]] || (!isMessage(row) && kinds[rows.kind[row]]);
  });
}

/**
 * The list of conversations ignores the one that is chosen in it.
 * @param {Filters} filters
 */
function filtered(filters) {
  const tests = textTests(filters.text);
  if (filters.agent.trim()) {
    const agents = agentsCalled(filters.agent);
    tests.push((row) => agents[rows.sender[row]] || agents[rows.receiver[row]] || agents[rows.agent[row]]);
  }
  if (filters.protocol) tests.push((row) => protocolNameOf(rows.conversation[row]) === filters.protocol);
  if (filters.status === "marked") tests.push((row) => isMark(row) || tallies.marks[rows.conversation[row]] > 0);
  else if (filters.status) tests.push((row) => statusOf(rows.conversation[row]) === filters.status);

  const shown = [];
  const conversations = [];
  const isListed = new Uint8Array(run.conversations.name.length);
  for (let row = 0; row < rowCount; ++row) {
    if (!tests.every((test) => test(row))) continue;
    const conversation = rows.conversation[row];
    if (conversation >= 0 && !isListed[conversation]) conversations.push(conversation);
    isListed[conversation] = 1;
    if (!filters.conversation || run.conversations.name[conversation] === filters.conversation) shown.push(row);
  }
  return { shown, conversations };
}
