// Lays a directed graph out in layers, from top to bottom. An edge's label is a box in a layer of its own, and an edge
// has a point in each layer that it crosses, so that lines keep clear of words.
"use strict";

/** @typedef {{width: number, height: number, x: number, y: number, layer: number, near: Box[]}} Box */
/** @typedef {{from: Box, to: Box, label: Box, path: Box[]}} Edge */

const boxGap = 12;
const layerGap = 15;

/**
 * @param {number} width
 * @param {number} height
 * @returns {Box}
 */
function makeBox(width, height) {
  return { width, height, x: 0, y: 0, layer: 0, near: [] };
}

/**
 * Each box goes below all that lead to it, except by an edge that closes a cycle.
 * @param {Box} root
 * @param {Edge[]} edges
 */
function assignLayers(root, edges) {
  /** @param {Box} box */
  const after = (box) => edges.filter((edge) => edge.from === box).map((edge) => edge.to);
  const order = [];
  const seen = new Set([root]);
  for (const stack = [{ box: root, left: after(root) }]; stack.length > 0;) {
    const next = stack[stack.length - 1].left.shift();
    if (!next) order.unshift(stack.splice(-1)[0].box);
    else if (!seen.has(next) && seen.add(next)) stack.push({ box: next, left: after(next) });
  }
  const places = new Map(order.map((box, place) => [box, place]));
  for (const box of order) {
    for (const next of after(box)) {
      if (Number(places.get(next)) > Number(places.get(box))) next.layer = Math.max(next.layer, box.layer + 2);
    }
  }
}

/** @param {Edge} edge */
function route(edge) {
  const { from, to, label } = edge;
  const step = to.layer >= from.layer ? 1 : -1;
  label.layer = from.layer + step;
  edge.path = [from, label];
  for (let layer = label.layer + step; from !== to && layer !== to.layer; layer += step) {
    edge.path.push({ ...makeBox(0, 0), layer });
  }
  edge.path.push(to);
  edge.path.slice(1).forEach((box, before) => {
    box.near.push(edge.path[before]);
    edge.path[before].near.push(box);
  });
}

/**
 * Moves each box towards its neighbours, and sets those that would overlap side by side about their common wish.
 * @param {Box[]} layer
 * @param {(box: Box, neighbour: Box) => boolean} counts
 */
function settle(layer, counts) {
  const wishes = layer.map((box) => {
    const near = box.near.filter((neighbour) => counts(box, neighbour));
    return { box, x: near.length > 0 ? near.reduce((sum, { x }) => sum + x, 0) / near.length : box.x };
  }).sort((left, right) => left.x - right.x);
  /** @type {{boxes: Box[], left: number, width: number}[]} */
  const groups = [];
  for (const { box, x } of wishes) {
    let group = { boxes: [box], left: x - (box.width + boxGap) / 2, width: box.width + boxGap };
    for (let last; (last = groups[groups.length - 1]) && last.left + last.width > group.left; groups.pop()) {
      const boxes = [...last.boxes, ...group.boxes];
      const left = (last.left * last.boxes.length + (group.left - last.width) * group.boxes.length) / boxes.length;
      group = { boxes, left, width: last.width + group.width };
    }
    groups.push(group);
  }
  for (const group of groups) {
    for (const box of group.boxes) {
      box.x = group.left + (box.width + boxGap) / 2;
      group.left += box.width + boxGap;
    }
  }
}

/**
 * Gives each box its centre and each edge its path. Returns the bounds of the whole.
 * @param {Box} root from which all can be reached
 * @param {Edge[]} edges
 */
function layOut(root, edges) {
  assignLayers(root, edges);
  edges.forEach(route);
  const boxes = [...new Set([root, ...edges.flatMap((edge) => edge.path)])];
  /** @type {Box[][]} */
  const layers = [];
  for (const box of boxes) (layers[box.layer] = layers[box.layer] || []).push(box);
  for (let sweep = 0; sweep < 4; ++sweep) {
    for (const layer of layers) settle(layer, (box, neighbour) => neighbour.layer < box.layer);
    for (const layer of [...layers].reverse()) settle(layer, (box, neighbour) => neighbour.layer > box.layer);
  }
  for (let sweep = 0; sweep < 8; ++sweep) layers.forEach((layer) => settle(layer, () => true));
  let bottom = 4;
  for (const layer of layers) {
    const height = layer.reduce((most, box) => Math.max(most, box.height), 0);
    for (const box of layer) Object.assign(box, { y: bottom + height / 2, height: box.width ? box.height : height });
    bottom += height + layerGap;
  }
  const left = boxes.reduce((least, box) => Math.min(least, box.x - box.width / 2), Infinity) - 6;
  const right = boxes.reduce((most, box) => Math.max(most, box.x + box.width / 2), -Infinity) + 6;
  return { left, width: right - left, height: bottom - layerGap + 4 };
}

/**
 * The SVG paths of an edge's line and of its arrowhead.
 * @param {Edge} edge
 */
function strokesOf({ from, to, label, path }) {
  const down = to.layer >= from.layer ? 1 : -1;
  /** @type {(box: Box, towards: Box) => number} */
  const port = (box, towards) =>
    box.x + Math.max(-0.35 * box.width, Math.min(0.35 * box.width, (towards.x - box.x) / 4));
  let x = port(from, label) - (from === to ? 7 : 0);
  let y = from.y + down * from.height / 2;
  let line = `M${x} ${y}`;
  /** @type {(nextX: number, nextY: number) => void} */
  const bend = (nextX, nextY) => {
    line += `C${x} ${(y + nextY) / 2} ${nextX} ${(y + nextY) / 2} ${nextX} ${nextY}`;
    [x, y] = [nextX, nextY];
  };
  if (from === to) {
    bend(label.x - 7, label.y - label.height / 2);
    line += "h14";
    x += 14;
  }
  for (const box of from === to ? [] : path.slice(1, -1)) {
    bend(box.x, box.y - down * box.height / 2);
    bend(box.x, box.y + down * box.height / 2);
  }
  const arrives = from === to ? -1 : down;
  bend(port(to, path[path.length - 2]) + (from === to ? 7 : 0), to.y - arrives * (to.height / 2 + 5));
  return [line, `M${x - 3.5} ${y}h7l-3.5 ${5 * arrives}z`];
}
