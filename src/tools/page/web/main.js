// Joins the panels: the selection, the filters, the keys, and the URL that keeps them.
"use strict";

/** With more agents than this, the members of a family begin on one lifeline. */
const mostUnfolded = 12;
const mostSuggestions = 500;
/** @type {("text" | "agent" | "protocol" | "status")[]} */
const fieldNames = ["text", "agent", "protocol", "status"];

/** @param {string} id */
const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

class Viewer {
  constructor() {
    this.selected = -1;
    this.conversation = "";
    this.urlTimer = 0;
    this.isKeyHeld = false;
    this.diagram = new SequenceDiagram((row) => this.select(row));
    this.list = new ConversationList((name) => {
      this.conversation = name;
      this.filter();
    });
    this.penalties = new PenaltyCharts((seq) => this.jump(Math.min(rowCount - 1, lowerBound(rows.seq, seq))));
    for (const name of [...fieldNames, "fold"]) field(name).addEventListener("input", () => this.filter());
    byId("clear").addEventListener("click", () => this.clear());
    byId("next-mark").addEventListener("click", () => this.seek(1, isMark, true));
    document.addEventListener("keydown", (event) => this.press(event));
    window.addEventListener("hashchange", () => this.readUrl());
    this.readUrl();
  }

  /** @returns {Filters} */
  filters() {
    const [text, agent, protocol, status] = fieldNames.map((name) => field(name).value);
    return { text, agent, protocol, status, conversation: this.conversation };
  }

  /** Keeps the selection if the filters let it through, and else takes the first event. */
  filter() {
    const filters = this.filters();
    const { shown, conversations } = filtered(filters);
    const isFiltered = Object.values(filters).some(Boolean);
    this.list.list(conversations, this.conversation);
    this.diagram.list(shown, field("fold").checked && !this.conversation);
    byId("clear").hidden = !isFiltered;
    byId("shown").textContent =
      isFiltered ? `${shown.length.toLocaleString("en")} of ${counted(rowCount, "event")}` : "";
    const first = shown.length > 0 ? shown[0] : -1;
    this.select(shown.includes(this.selected) ? this.selected : first);
  }

  clear() {
    for (const name of fieldNames) field(name).value = "";
    this.conversation = "";
    this.filter();
  }

  /** @param {number} row one that the filters may hide */
  jump(row) {
    if (!this.diagram.shown.includes(row)) this.clear();
    this.select(row);
  }

  /** @param {number} row */
  select(row) {
    this.selected = row;
    /** @param {number} earlier */
    const goBack = (earlier) => {
      this.jump(earlier);
      byId("diagram").focus();
    };
    fill(byId("event"), row < 0 ? [html("p", "empty", "Nothing is selected.")] : eventPanel(row));
    fill(byId("commitments"), commitmentsPanel(row));
    fill(byId("state"), row < 0 ? [] : statePanel(row));
    fill(byId("why"), row < 0 ? [] : whyPanel(row, goBack));
    fill(byId("minds"), row < 0 ? [] : mindPanels(row));
    this.penalties.select(row);
    this.diagram.select(row);
    this.list.follow(rows.conversation[row]);
    // Browsers ignore a page that changes its URL too often, as a held key would.
    clearTimeout(this.urlTimer);
    this.urlTimer = setTimeout(() => this.writeUrl(), 200);
    if (!this.isKeyHeld) this.writeUrl();
  }

  /**
   * Selects the next event in one direction that passes a test.
   * @param {number} step
   * @param {(row: number) => boolean} test
   * @param {boolean} wraps
   */
  seek(step, test, wraps) {
    const { shown, scroller } = this.diagram;
    for (let distance = 1; distance <= shown.length; ++distance) {
      const index = scroller.active + step * distance;
      const row = shown[wraps ? (index + shown.length) % shown.length : index];
      if (row === undefined) return;
      if (test(row)) return this.select(row);
    }
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const target = event.target instanceof Element ? event.target : document.body;
    if (target.matches("input[type=search], select")) {
      if (event.key === "Enter") byId("diagram").focus();
      return;
    }
    // A panel that has the focus, and more than fits, scrolls as usual.
    const scrolls = target.matches(".panel") && target.scrollHeight > target.clientHeight;
    if (scrolls && /Up|Down|Home|End/.test(event.key)) return;
    /** @param {number} row */
    const isKin = (row) => rows.conversation[row] === rows.conversation[this.selected];
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowRight: () => this.seek(1, isKin, false),
      ArrowLeft: () => this.seek(-1, isKin, false),
      n: () => this.seek(1, isMark, true),
      p: () => this.seek(-1, isMark, true),
      "/": () => field("text").focus(),
      Escape: () => this.clear(),
    };
    const index = this.diagram.scroller.indexAfter(event.key, this.diagram.scroller.active);
    const action = index === undefined ? actions[event.key] : () => this.select(this.diagram.shown[index]);
    if (!action) return;
    event.preventDefault();
    this.isKeyHeld = event.repeat;
    action();
    this.isKeyHeld = false;
  }

  writeUrl() {
    const row = this.selected;
    const words = new URLSearchParams(Object.entries(this.filters()).filter((entry) => entry[1]));
    if (isMessage(row)) words.set("seq", String(rows.seq[row]));
    else if (row >= 0) words.set("event", String(rows.position[row] + 1));
    if (location.hash.slice(1) !== String(words)) history.replaceState(null, "", `#${words}`);
  }

  readUrl() {
    const words = new URLSearchParams(location.hash.slice(1).replace(/^(?=\d+$)/, "seq="));
    for (const name of fieldNames) field(name).value = words.get(name) || "";
    this.conversation = words.get("conversation") || "";
    this.selected = words.has("seq") ? rowOfMessage(Number(words.get("seq")))
      : rows.position.indexOf(Number(words.get("event")) - 1);
    if (run.isCounterExample && !location.hash) this.selected = rows.kind.findIndex((kind) => run.kinds[kind].isFault);
    this.filter();
  }
}

function describeRun() {
  document.title = `${run.name} · Tropism`;
  byId("name").textContent = run.name;
  const counts = run.kinds.map(() => 0);
  for (const kind of rows.kind) ++counts[kind];
  const marks = run.kinds.map(({ name, isFault }, kind) => kind > 0 && name !== "print" && counts[kind] > 0 &&
    html("span", `badge ${isFault ? "fault" : "warning"}`, `${name} ${counts[kind].toLocaleString("en")}`));
  fill(byId("totals"), [
    [counted(counts[0], "message"), counted(run.conversations.name.length, "conversation"),
      counted(run.agents.length, "agent")].join(" · "),
    run.isCounterExample ? html("span", "badge fault", "a counter-example from verify")
      : !run.isFinished && html("span", "badge open", "not finished"),
    ...marks]);
  byId("next-mark").hidden = !marks.some(Boolean);
  fill(byId("notes"), run.notes.map((note) => html("p", "", note)));

  const families = new Set(run.agents.map(functorOf));
  byId("folding").hidden = families.size === run.agents.length;
  field("fold").checked = run.agents.length > mostUnfolded;
  const suggestions = [...new Set([...families, ...run.agents])].slice(0, mostSuggestions);
  fill(byId("agent-names"), suggestions.map((name) => new Option(name, name)));
  byId("protocol").append(...run.conversations.protocolNames.filter(Boolean).map((name) => new Option(name, name)));
}

function offerThemes() {
  /** @param {boolean} isDark */
  const use = (isDark) => {
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    byId("theme").textContent = isDark ? "Light theme" : "Dark theme";
  };
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.addEventListener("change", () => use(system.matches));
  byId("theme").addEventListener("click", () => use(document.documentElement.dataset.theme !== "dark"));
  use(system.matches);
}

describeRun();
offerThemes();
new Viewer();
