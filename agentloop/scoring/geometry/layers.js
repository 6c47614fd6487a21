// Shows chosen shapes of a page. The rest are only made invisible, so that nothing moves.
async ({ number, shapes, width, height, beyond, hold, makeClock }) => {
  const root = document.documentElement;
  const all = [root, ...root.querySelectorAll(`[${number}]`)].filter((each) => each.style);
  const byPlace = new Map(all.map((each) => [Number(each.getAttribute(number)), each]));
  const force = (element, styles) =>
    Object.entries(styles).forEach(([name, value]) => element.style.setProperty(name, value, "important"));

  // A document's root is always cut off at its edges, so the drawing moves into a page.
  const page = document.createElementNS("http://www.w3.org/1999/xhtml", "html");
  force(page, { all: "initial", display: "block", overflow: "hidden", padding: `${beyond}px` });
  document.replaceChild(page, root);
  page.append(root);
  root.setAttribute("data-agentloop-root", "");
  for (const sheet of root.querySelectorAll("style"))
    sheet.textContent = sheet.textContent.replaceAll(":root", "[data-agentloop-root]");
  force(root, { width: `${width}px`, height: `${height}px`, overflow: "visible", display: "block" });
  makeClock(hold);
  page.getBoundingClientRect();
  await document.fonts.ready;

  const isShape = new Set(shapes.map((place) => byPlace.get(place)));
  const ownerOf = (element) => element && (isShape.has(element) ? element : ownerOf(element.parentElement));
  const owned = all
    .map((element) => ({ element, owner: ownerOf(element), visibility: getComputedStyle(element).visibility }))
    .filter(({ owner }) => owner);
  const shadowless = { filter: "none", "text-shadow": "none", "box-shadow": "none" };
  const shadowed = all.filter((each) => {
    const style = getComputedStyle(each);
    return Object.keys(shadowless).some((name) => style.getPropertyValue(name) !== "none");
  });
  const uncut = { mask: "none", "clip-path": "none", opacity: "1", overflow: "visible" };
  const htmlInk = { "-webkit-text-fill-color": "black", background: "none", "border-color": "transparent" };

  const written = new Map(); // element -> its own style, for those that the last shot changed
  const restyle = (element, styles) => {
    if (!written.has(element)) written.set(element, element.getAttribute("style") ?? "");
    force(element, styles);
  };
  return {
    fontSize: (place) => parseFloat(getComputedStyle(byPlace.get(place)).fontSize),
    show({ shown, ground, effects, span, ink }) {
      written.forEach((style, element) => element.setAttribute("style", style));
      written.clear();
      const chosen = new Set(shown.map((place) => byPlace.get(place)));
      for (const { element, owner, visibility } of owned)
        restyle(element, { visibility: chosen.has(owner) ? visibility : "hidden" });
      if (!ground) restyle(root, { background: "none", "border-color": "transparent", outline: "none" });
      if (!effects) shadowed.forEach((element) => restyle(element, shadowless));
      if (!ink) return;
      for (let each = byPlace.get(span); each !== page; each = each.parentElement) restyle(each, uncut);
      const inHtml = !byPlace.get(span).closest("text");
      restyle(byPlace.get(span), { visibility: "visible", ...(inHtml ? htmlInk : ink) });
    },
  };
}
