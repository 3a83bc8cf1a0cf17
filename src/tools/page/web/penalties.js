// Each agent's penalties over the messages of the page, and what the selected one did to the commitment stores.
"use strict";

const mostCharts = 24;
/** The size of a chart, in its own units. It has no more steps than it is wide. */
const plot = { width: 600, height: 100 };

/** @param {number | undefined} penalty */
function amountText(penalty) {
  return penalty === Infinity ? "infinite" : String(penalty || 0);
}

class PenaltyCharts {
  /** @param {(seq: number) => void} onChoice */
  constructor(onChoice) {
    this.first = rows.seq[0] - 1;
    this.span = rows.seq[rowCount - 1] - this.first + 1;
    /** @type {Map<number, {seqs: number[], honesty: number[], cooperation: number[], peak: number}>} */
    const series = new Map();
    /** The greatest penalty that is not infinite. */
    let highest = 0;
    for (const [seq, agent, ...amounts] of run.commitments) {
      const [honesty, cooperation] = [amounts[0], amounts[1]].map((each) => each === "infinite" ? Infinity : each);
      highest = Math.max(highest, ...[honesty, cooperation].filter(Number.isFinite));
      const own = series.get(agent) || { seqs: [], honesty: [], cooperation: [], peak: 0 };
      series.set(agent, own);
      own.seqs.push(seq);
      own.honesty.push(honesty);
      own.cooperation.push(cooperation);
      own.peak = Math.max(own.peak, honesty, cooperation);
    }
    const worst = [...series].sort((left, right) => right[1].peak - left[1].peak || 0).slice(0, mostCharts);
    // An infinite penalty runs along the top, well clear of the others.
    const top = (highest || 1) * (worst.length > 0 && worst[0][1].peak === Infinity ? 2 : 1);
    this.charts = worst.map(([agent, own]) => {
      /** @param {"honesty" | "cooperation"} name */
      const line = (name) => svg("path", { class: name, d: this.steps(own.seqs, own[name], top) });
      const cursor = svg("path", { class: "cursor" });
      const figure = svg("svg", { viewBox: `0 -8 ${plot.width} ${plot.height + 16}`, preserveAspectRatio: "none",
        role: "img", "aria-label": `The penalties of ${agentName(agent)}` },
      line("cooperation"), line("honesty"), cursor);
      figure.addEventListener("click", (event) => {
        const { left, width } = figure.getBoundingClientRect();
        onChoice(this.first + Math.round((event.clientX - left) / width * this.span));
      });
      const values = html("span", "values");
      const caption = html("figcaption", "", html("code", "", agentName(agent)), values);
      return { own, cursor, values, element: html("figure", "", caption, figure) };
    });
    const scope = series.size > mostCharts ? `the ${mostCharts} highest of ${counted(series.size, "agent")} · ` : "";
    fill(byId("penalties"), [
      html("h2", "", "Penalties",
        html("small", "", scope, html("b", "honesty", "━ honesty"), " ", html("b", "cooperation", "┅ cooperation"))),
      html("div", "plots", ...this.charts.map((chart) => chart.element))]);
    byId("penalties").hidden = series.size === 0;
  }

  /** @param {number} seq */
  x(seq) {
    return Math.max(0, Math.round((seq - this.first) / this.span * plot.width));
  }

  /**
   * @param {number[]} seqs
   * @param {number[]} values
   * @param {number} peak
   */
  steps(seqs, values, peak) {
    const levels = new Map(seqs.map((seq, index) =>
      [this.x(seq), plot.height * Math.max(0, 1 - values[index] / peak)]));
    return `M0 ${plot.height}${[...levels].map(([x, y]) => `H${x}V${y}`).join("")}H${plot.width}`;
  }

  /** @param {number} row */
  select(row) {
    const seq = row < 0 ? this.first : rows.seq[row];
    for (const { own, cursor, values } of this.charts) {
      const last = lowerBound(own.seqs, seq + 1) - 1;
      cursor.setAttribute("d", `M${this.x(seq)} -8v${plot.height + 16}`);
      fill(values, [html("b", "honesty", amountText(own.honesty[last])), " ",
        html("b", "cooperation", amountText(own.cooperation[last]))]);
    }
  }
}

/** @param {number} row */
function commitmentsPanel(row) {
  const made = isMessage(row) ? run.commitments.filter((change) => change[0] === rows.seq[row]) : [];
  const lines = made.map((change) => html("li", "", html("code", "", change[4])));
  return lines.length > 0 ? [html("h2", "", "Commitment stores"), html("ul", "", ...lines)] : [];
}
