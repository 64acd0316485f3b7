/** The nodes that a node has an edge to. */
type Edges<T> = (node: T) => readonly T[];

/** All nodes reachable from `start`, nearest first. They include `start` only if it is on a cycle. */
export function reachableFrom<T>(start: T, edges: Edges<T>): T[] {
  const found = new Set(edges(start));
  for (const node of found) for (const next of edges(node)) found.add(next);
  return [...found];
}

/** The shortest way from a node back to itself, with the node at both ends. */
export function cycleThrough<T>(start: T, edges: Edges<T>): T[] | undefined {
  const paths = new Map([[start, [start]]]);
  for (const [node, path] of paths) {
    for (const next of edges(node)) {
      if (next === start) return [...path, start];
      if (!paths.has(next)) paths.set(next, [...path, next]);
    }
  }
  return undefined;
}

/** The nodes in their given order, except that each follows all that it depends on. A cycle is cut where it closes. */
export function dependenciesFirst<T>(nodes: readonly T[], edges: Edges<T>): T[] {
  const unseen = new Set(nodes);
  const from = (node: T): T[] => (unseen.delete(node) ? [...edges(node).flatMap(from), node] : []);
  return nodes.flatMap(from);
}
