// The sequence diagram.
"use strict";

/** In pixels: the column of numbers and times, and the bounds of the gap between lifelines. */
const gutter = 104;
const narrowestLane = 104;
const widestLane = 380;

class SequenceDiagram {
  /** @param {(row: number) => void} onChoice */
  constructor(onChoice) {
    /** @type {number[]} */
    this.shown = [];
    this.selected = -1;
    /** @type {{name: string, members: number[]}[]} */
    this.lanes = [];
    this.laneOf = new Int32Array(run.agents.length);
    /** @type {Scroller} */
    this.scroller = new Scroller(byId("diagram"), 32, (index) => this.line(this.shown[index]),
      (index) => onChoice(this.shown[index]), () => this.lifelines());
  }

  /**
   * @param {number[]} shown
   * @param {boolean} folds whether the members of a family share a lifeline
   */
  list(shown, folds) {
    this.shown = shown;
    this.lanes = [];
    this.laneOf.fill(-1);
    const numbers = new Map();
    for (const row of shown) {
      for (const agent of partiesOf(row)) {
        if (agent < 0 || this.laneOf[agent] >= 0) continue;
        const name = folds ? functorOf(run.agents[agent]) : run.agents[agent];
        if (!numbers.has(name)) numbers.set(name, this.lanes.push({ name, members: [] }) - 1);
        this.laneOf[agent] = numbers.get(name);
        this.lanes[this.laneOf[agent]].members.push(agent);
      }
    }
    this.scroller.resize(shown.length, gutter + this.lanes.length * narrowestLane);
  }

  /** @param {number} row */
  select(row) {
    this.selected = row;
    this.scroller.active = row < 0 ? -1 : lowerBound(this.shown, row);
    if (row >= 0) this.scroller.reveal(this.scroller.active);
    this.scroller.draw();
    if (row < 0) return;
    const [from, to] = partiesOf(row).map((agent) => this.x(agent));
    const { left, width } = this.scroller.sight;
    if ([from, to].every((x) => x >= gutter && x <= width)) return;
    const middle = Math.abs(to - from) < width - gutter - narrowestLane ? (from + to) / 2 : from;
    this.scroller.box.scrollLeft = (left + middle - (width + gutter) / 2) / this.scroller.scales()[0];
    this.scroller.draw();
  }

  laneWidth() {
    return Math.max(narrowestLane, Math.min(widestLane, (this.scroller.sight.width - gutter) / this.lanes.length));
  }

  /** @param {number} lane */
  laneX(lane) {
    return Math.round(gutter + (lane + 0.5) * this.laneWidth() - this.scroller.sight.left);
  }

  /** @param {number} agent */
  x(agent) {
    return agent < 0 ? gutter : this.laneX(this.laneOf[agent]);
  }

  /**
   * Whether it has a lifeline of its own, and that is in sight.
   * @param {number} agent
   */
  standsOut(agent) {
    const x = this.x(agent);
    return x >= gutter && x <= this.scroller.sight.width && this.lanes[this.laneOf[agent]].members.length === 1;
  }

  /** Their heads are drawn too, above the part that scrolls. */
  lifelines() {
    const { left, width } = this.scroller.sight;
    const size = this.laneWidth();
    const parties = this.selected < 0 ? [] : partiesOf(this.selected).map((agent) => this.laneOf[agent]);
    const heads = [];
    const lines = [];
    const end = Math.min(this.lanes.length, (left + width) / size);
    for (let lane = Math.max(0, Math.floor(left / size)); lane < end; ++lane) {
      const { name, members } = this.lanes[lane];
      const label = members.length > 1 ? `${name} × ${members.length.toLocaleString("en")}` : run.agents[members[0]];
      const lit = parties.includes(lane) ? " lit" : "";
      const head = placed(html("div", `head${lit}`, html("span", "", label)), this.laneX(lane) - size / 2, size);
      head.title = label;
      heads.push(head);
      lines.push(placed(html("div", `lifeline${lit}`), this.laneX(lane)));
    }
    fill(byId("heads"), heads);
    if (this.shown.length > 0) return lines;
    return [html("p", "empty", rowCount > 0 ? "No event matches." : "There are no events.")];
  }

  /** @param {number} row */
  line(row) {
    const [own, other] = partiesOf(row);
    const [what, particulars] = wordsOf(row);
    const needsNames = isArrow(row) && [own, other].some((agent) => !this.standsOut(agent));
    const who = isArrow(row) ? `${agentName(own)} → ${agentName(other)}` : agentName(own);
    const fate = kindOf(row).isRefusal && `${kindOf(row).name} at ${agentName(rows.agent[row])}`;
    const label = html("span", "label", fate && html("span", "badge", fate), !isArrow(row) && `${who} `,
      html("b", "", what), " ", clipped(particulars, 200), needsNames && html("small", "", ` ${who}`));
    const isKin = this.selected >= 0 && rows.conversation[row] >= 0 &&
      rows.conversation[row] === rows.conversation[this.selected];
    const line = html("div", `row ${toneOf(row)}${isKin ? " kin" : ""}`, ...this.figure(row, label),
      html("span", "gutter", html("b", "", isMessage(row) ? String(rows.seq[row]) : isMark(row) && "▲"),
        html("small", "", timeText(rows.time[row]))));
    line.title = `${who}: ${what} ${clipped(particulars, 400)}${fate ? `; ${fate}` : ""}`;
    line.setAttribute("aria-label", line.title);
    return line;
  }

  /**
   * The label stays in sight, wherever the lifelines are.
   * @param {number} row
   * @param {HTMLElement} label
   */
  figure(row, label) {
    const { width } = this.scroller.sight;
    const [from, to] = partiesOf(row).map((agent) => Math.max(0, Math.min(width + 20, this.x(agent))));
    const isLoop = this.laneOf[rows.sender[row]] === this.laneOf[rows.receiver[row]];
    const [left, right] = isArrow(row) ? [Math.min(from, to), Math.max(from, to)] : [from, from];
    const start = isArrow(row) && isLoop ? left + 30 : left;
    // The spaces on either side give way to a label that is longer than its arrow.
    const space = html("i", "");
    space.style.flexBasis = `${Math.max(0, start - gutter)}px`;
    const caption = html("div", isArrow(row) ? "caption" : "caption note", space, label);
    if (!isArrow(row)) return [caption];
    const classes = `arrow ${isLoop ? "loop" : ""} ${to > from ? "right" : "left"} ${isMessage(row) ? "" : "stopped"}`;
    return [placed(html("div", classes), left, isLoop ? 26 : right - left), caption];
  }
}
