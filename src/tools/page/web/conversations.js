// The list of conversations. Its first line stands for all of them.
"use strict";

class ConversationList {
  /** @param {(name: string) => void} onChoice */
  constructor(onChoice) {
    /** @type {number[]} */
    this.listed = [];
    this.current = -1;
    /** @param {number} index */
    const choose = (index) => onChoice(index === 0 ? "" : run.conversations.name[this.listed[index - 1]]);
    this.scroller = new Scroller(byId("conversations"), 46, (index) => this.line(index), choose);
    this.scroller.box.addEventListener("keydown", (event) => {
      const index = this.scroller.indexAfter(event.key, this.scroller.active);
      if (index === undefined) return;
      event.preventDefault();
      choose(index);
    });
  }

  /**
   * @param {number[]} listed
   * @param {string} chosen
   */
  list(listed, chosen) {
    this.listed = listed;
    this.scroller.resize(listed.length + 1, 0);
    this.scroller.active = listed.indexOf(run.conversations.name.indexOf(chosen)) + 1;
    this.scroller.reveal(this.scroller.active);
  }

  /** @param {number} conversation that of the selected event */
  follow(conversation) {
    this.current = conversation;
    const index = this.listed.indexOf(conversation);
    if (index >= 0) this.scroller.reveal(index + 1);
    this.scroller.draw();
  }

  /** @param {number} index */
  line(index) {
    if (index === 0) {
      return html("div", "conversation quiet", html("p", "", html("b", "", "All")),
        html("p", "", html("small", "", counted(this.listed.length, "conversation"))));
    }
    const conversation = this.listed[index - 1];
    const protocol = protocolNameOf(conversation) || "never began";
    const marks = tallies.marks[conversation];
    const line = html("div", `conversation ${hueOf(conversation)}${conversation === this.current ? " current" : ""}`,
      html("p", "", html("b", "", run.conversations.name[conversation]),
        marks > 0 && html("small", `marks ${tallies.faults[conversation] > 0 ? "fault" : "warning"}`, `▲ ${marks}`)),
      html("p", "", html("small", "", protocol),
        html("span", `badge ${statusOf(conversation)}`, statusOf(conversation))));
    line.title = [run.conversations.name[conversation], protocol, counted(tallies.messages[conversation], "message"),
      counted(marks, "mark")].join(", ");
    return line;
  }
}
