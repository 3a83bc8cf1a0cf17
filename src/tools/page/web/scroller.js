// A list of any length, of which only the part in sight has elements.
"use strict";

/** Browsers cannot make an element much larger. Beyond it, a pixel of the scroll bar stands for several. */
const largestExtent = 8000000;

class Scroller {
  /**
   * @param {HTMLElement} box
   * @param {number} rowHeight
   * @param {(index: number) => HTMLElement} makeRow
   * @param {(index: number) => void} onClick
   * @param {() => Child[]} [makeBackground]
   */
  constructor(box, rowHeight, makeRow, onClick, makeBackground = () => []) {
    this.box = box;
    this.rowHeight = rowHeight;
    this.makeRow = makeRow;
    this.onClick = onClick;
    this.makeBackground = makeBackground;
    this.count = 0;
    this.width = 0;
    this.active = -1;
    /** The part in sight, as of the last drawing. */
    this.sight = { left: 0, top: 0, width: 0, height: 0 };
    this.window = html("div", "window");
    this.extent = html("div", "extent", this.window);
    box.append(this.extent);
    box.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(box);
  }

  /**
   * @param {number} count
   * @param {number} width
   */
  resize(count, width) {
    this.count = count;
    this.width = width;
    this.extent.style.height = `${Math.min(count * this.rowHeight, largestExtent)}px`;
    this.extent.style.width = `${Math.min(width, largestExtent)}px`;
  }

  /** How many pixels one of each scroll bar stands for. */
  scales() {
    /** @type {(whole: number, seen: number) => number} */
    const scale = (whole, seen) => whole > largestExtent ? (whole - seen) / (largestExtent - seen) : 1;
    return [scale(this.width, this.box.clientWidth), scale(this.count * this.rowHeight, this.box.clientHeight)];
  }

  /**
   * Scrolls as little as brings a row into sight, or to the middle if it is far away.
   * @param {number} index
   */
  reveal(index) {
    const scale = this.scales()[1];
    const height = this.box.clientHeight;
    const top = this.box.scrollTop * scale;
    const y = index * this.rowHeight;
    const near = Math.min(Math.max(top, y + 2 * this.rowHeight - height), y - this.rowHeight);
    this.box.scrollTop = (Math.abs(near - top) > height / 2 ? y - height / 2 : near) / scale;
  }

  draw() {
    const [across, down] = this.scales();
    const { clientWidth: width, clientHeight: height } = this.box;
    const top = Math.round(this.box.scrollTop * down);
    this.sight = { left: Math.round(this.box.scrollLeft * across), top, width, height };
    this.window.style.width = `${width}px`;
    this.window.style.height = `${height}px`;
    const children = this.makeBackground();
    this.box.removeAttribute("aria-activedescendant");
    const end = Math.min(this.count, Math.ceil((top + height) / this.rowHeight));
    for (let index = Math.max(0, Math.floor(top / this.rowHeight)); index < end; ++index) {
      const row = this.makeRow(index);
      row.id = `${this.box.id}-${index}`;
      row.style.top = `${index * this.rowHeight - top}px`;
      row.style.height = `${this.rowHeight}px`;
      row.setAttribute("role", "option");
      row.setAttribute("aria-selected", String(index === this.active));
      row.setAttribute("aria-posinset", String(index + 1));
      row.setAttribute("aria-setsize", String(this.count));
      if (index === this.active) this.box.setAttribute("aria-activedescendant", row.id);
      row.addEventListener("click", () => this.onClick(index));
      children.push(row);
    }
    fill(this.window, children);
  }

  /**
   * Where a key leads from a row. Undefined if it is no key for moving.
   * @param {string} key
   * @param {number} index
   */
  indexAfter(key, index) {
    const page = Math.max(1, Math.floor(this.box.clientHeight / this.rowHeight) - 1);
    /** @type {Record<string, number | undefined>} */
    const steps =
      { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity };
    const step = steps[key];
    return step === undefined || this.count === 0 ? undefined : Math.max(0, Math.min(this.count - 1, index + step));
  }
}
