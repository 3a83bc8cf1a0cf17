// The run, and the questions that several panels ask of it. A row is the number of an event on this page.
"use strict";

/** @type {RunData} */
const run = JSON.parse(byId("data").textContent || "");
const rows = run.rows;
const rowCount = rows.kind.length;

/** @param {number} row */
const kindOf = (row) => run.kinds[rows.kind[row]];
/** @param {number} row */
const isMessage = (row) => rows.kind[row] === 0;
/** @param {number} row */
const isArrow = (row) => isMessage(row) || kindOf(row).isRefusal;
/** @param {number} row */
const isMark = (row) => !isMessage(row) && kindOf(row).name !== "print";
/** @param {number} agent */
const agentName = (agent) => run.agents[agent] || "the system";
/** @param {number} conversation */
const statusOf = (conversation) => ["open", "succeeded", "failed"][run.conversations.status[conversation]];
/** @param {number} conversation */
const protocolNameOf = (conversation) => run.conversations.protocolNames[run.conversations.protocol[conversation]];
/** @param {number} conversation */
const hueOf = (conversation) => conversation < 0 ? "" : `hue${conversation % 6}`;

/** @param {number} row */
function toneOf(row) {
  if (isMessage(row)) return hueOf(rows.conversation[row]);
  if (kindOf(row).isFault) return "fault";
  return isMark(row) ? "warning" : "quiet";
}

/**
 * Whose event it is, then the other party. Either may be -1.
 * @param {number} row
 */
function partiesOf(row) {
  return isArrow(row) ? [rows.sender[row], rows.receiver[row]] : [rows.agent[row], rows.sender[row]];
}

/**
 * What happened, then its particulars.
 * @param {number} row
 */
function wordsOf(row) {
  if (isArrow(row)) return [run.texts[rows.performative[row]], run.texts[rows.content[row]]];
  if (rows.sender[row] < 0) return [kindOf(row).name, run.texts[rows.text[row]]];
  return [kindOf(row).name, `with ${agentName(rows.sender[row])}, now ${run.texts[rows.state[row]]}`];
}

/**
 * A term without its arguments.
 * @param {string} term
 */
function functorOf(term) {
  return (/^('(\\.|[^'])*'|[^(]*)/.exec(term) || [term])[0];
}

/**
 * The first place in a rising list whose number is no less than `value`.
 * @param {number[]} list
 * @param {number} value
 */
function lowerBound(list, value) {
  let low = 0;
  for (let high = list.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (list[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * -1 if the page leaves that message out.
 * @param {number} seq
 */
function rowOfMessage(seq) {
  const row = lowerBound(rows.seq, seq);
  return rows.seq[row] === seq && isMessage(row) ? row : -1;
}

/**
 * The nearest earlier row that passes the test, or -1.
 * @param {number} row
 * @param {(row: number) => boolean} test
 */
function rowBefore(row, test) {
  let earlier = row - 1;
  while (earlier >= 0 && !test(earlier)) --earlier;
  return earlier;
}

/** For each conversation, its messages, its marks, and how many of those are faults. */
const noughts = () => new Uint32Array(run.conversations.name.length);
const tallies = { messages: noughts(), marks: noughts(), faults: noughts() };
for (let row = 0; row < rowCount; ++row) {
  if (rows.conversation[row] < 0) continue;
  ++(isMessage(row) ? tallies.messages : tallies.marks)[rows.conversation[row]];
  if (kindOf(row).isFault) ++tallies.faults[rows.conversation[row]];
}
