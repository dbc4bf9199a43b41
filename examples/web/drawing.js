// Everything is built as elements, so that no text from a file is ever read as markup.

const $ = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return filled(document.createElementNS($("board").namespaceURI, tag), attributes, children);
}

const winRate = (value) => 50 * (1 + value);

/** The candidates that have a tenth of the best one's visits, the best first. */
function leadingCandidates(report, most) {
  const candidates = report?.candidates ?? [];
  return candidates.filter((move) => 10 * move.visits >= candidates[0].visits).slice(0, most);
}
