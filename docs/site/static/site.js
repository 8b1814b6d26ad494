// Sphinx's search uses this if it is defined. The manual writes `mg` for `minigrad`.
var splitQuery = (query) =>
  query
    .split(/[^\p{Letter}\p{Number}_]+/u)
    .filter(Boolean)
    .map((word) => (word === "mg" ? "minigrad" : word));
