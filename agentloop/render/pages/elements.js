// Shows a page with only the elements that have some ids, or without them, or as it was. Nothing moves.
({ ids, show }) => {
  const elements = [...document.querySelectorAll("[id]")].filter((each) => ids.includes(each.id.trim()));
  const within = new Set(elements.flatMap((each) => [each, ...each.querySelectorAll("*")]));

  for (const [element, name, value, priority] of window.agentloopChanged ?? [])
    element.style.setProperty(name, value, priority);
  const changed = (window.agentloopChanged = []);
  const force = (element, name, value) => {
    if (!element.style) return;
    changed.unshift([element, name, element.style.getPropertyValue(name), element.style.getPropertyPriority(name)]);
    element.style.setProperty(name, value, "important");
  };
  if (show === "without") for (const element of elements) force(element, "opacity", "0");
  if (show === "only") {
    const shown = [...within].map((each) => [each, getComputedStyle(each).visibility]);
    // What clips or masks are made of must stay, or they would hide everything.
    const others = "*:not(defs, defs *, clipPath, clipPath *, mask, mask *, symbol, symbol *)";
    for (const element of document.querySelectorAll(others)) force(element, "visibility", "hidden");
    for (const [element, visibility] of shown) force(element, "visibility", visibility);
    // These two paint the canvas even when they are hidden.
    force(document.documentElement, "color-scheme", "light");
    for (const element of [document.documentElement, document.body])
      if (!within.has(element)) {
        force(element, "background-color", "transparent");
        force(element, "background-image", "none");
      }
  }
  if (show !== "all") return null;

  const hasGround = (element) => {
    const style = getComputedStyle(element);
    const bordered = ["Top", "Right", "Bottom", "Left"].every((side) => parseFloat(style[`border${side}Width`]));
    return bordered || style.backgroundImage !== "none" || style.backgroundColor !== "rgba(0, 0, 0, 0)";
  };
  const isPicture = (element) => element instanceof SVGElement || element instanceof HTMLImageElement;
  const kind = elements.every(isPicture) ? "picture" : elements.every(hasGround) ? "box" : "bare";

  const contents = document.createRange();
  const boxes = (kind === "box" ? elements : [...within]).flatMap((element) => {
    contents.selectNodeContents(element);
    const { stroke, strokeWidth } = getComputedStyle(element);
    const line = element.ownerSVGElement && stroke !== "none" ? 4 * parseFloat(strokeWidth) : 0;
    // What sticks out of a box is not in it.
    return (kind === "box" ? [element] : [element, contents])
      .map((each) => each.getBoundingClientRect())
      .filter((box) => box.width || box.height)
      .map((box) => [box.left - line, box.top - line, box.right + line, box.bottom + line]);
  });
  if (!boxes.length) return null;
  const edge = (side, pick) => Math.round(boxes.reduce((most, box) => pick(most, box[side]), boxes[0][side]));
  return { kind, edges: [edge(0, Math.min), edge(1, Math.min), edge(2, Math.max), edge(3, Math.max)] };
}
