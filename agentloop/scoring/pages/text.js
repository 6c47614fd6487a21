// Finds each line of a page's text, and paints chosen lines alone in solid ink. Nothing moves.
({ width, height, most }) => {
  const style = (element) => getComputedStyle(element);
  const around = (element) => (element ? [element, ...around(element.parentElement)] : []);
  const isTransformed = (css) => [css.transform, css.translate, css.scale, css.rotate].some((each) => each !== "none");

  const isPainted = (element, css) => {
    const boxed = around(element).find((each) => style(each).display !== "contents");
    const inks = element instanceof SVGElement ? [css.fill, css.stroke] : [css.webkitTextFillColor];
    return (
      css.visibility === "visible" &&
      css.display !== "none" &&
      css.opacity !== "0" &&
      boxed.checkVisibility({ opacityProperty: true, checkOpacity: true }) &&
      !element.closest("defs, symbol, clipPath, mask, pattern, marker") &&
      !element.matches("details:not([open])") &&
      (inks.some((ink) => !/^none$|^rgba\(.*, 0\)$/.test(ink)) ||
        parseFloat(css.webkitTextStrokeWidth) > 0 ||
        around(element).some((each) => style(each).backgroundClip.includes("text")))
    );
  };

  // The usual ways of keeping words for screen readers alone.
  const isSetAside = (element, box) =>
    Math.min(box.right, box.bottom) < (element.closest("a[href^='#']") ? 1 : -900) ||
    around(element).some((each) => style(each).clipPath.startsWith("inset(50%") || /^rect\(([01]px,? ?){4}/.test(style(each).clip));

  // Each box that cuts off what overflows it, as far as it holds the element.
  const framesOf = (element) => {
    const frames = [];
    let position = "static";
    for (const each of around(element)) {
      const css = style(each);
      if (each === document.documentElement) break;
      if (each === document.body && style(document.documentElement).overflow === "visible") break;
      const escapes = position === "fixed" || (position === "absolute" && css.position === "static");
      if (escapes && !isTransformed(css)) continue;
      position = css.position;
      const hasBox = each instanceof SVGElement ? each.matches(":not(svg *)") : !["inline", "contents"].includes(css.display);
      if (hasBox && css.overflow !== "visible")
        frames.push({ box: each.getBoundingClientRect(), overflow: [css.overflowX, css.overflowY] });
    }
    return frames;
  };

  // "cut", or "away" if it is folded up or can be scrolled to. A line's box is taller than its letters.
  const fateOf = (box, size, frames) => {
    const slack = [0.15 * size, 0.3 * size];
    for (const frame of frames)
      for (const [axis, [start, end]] of [["left", "right"], ["top", "bottom"]].entries()) {
        if (frame.overflow[axis] === "visible") continue;
        if (frame.box[end] - frame.box[start] <= 1) return "away";
        if (Math.max(frame.box[start] - box[start], box[end] - frame.box[end]) <= slack[axis]) continue;
        return ["auto", "scroll"].includes(frame.overflow[axis]) ? "away" : "cut";
      }
    return Math.max(-box.left, box.right - width) > slack[0] || Math.max(-box.top, box.bottom - height) > slack[1] ? "edge" : null;
  };

  const matrixOf = (element) => {
    if (element instanceof SVGGraphicsElement) return element.getScreenCTM();
    return around(element).reduceRight((matrix, each) => {
      const css = style(each);
      const scales = css.scale === "none" ? [1] : css.scale.split(" ").map(Number);
      const zoomed = matrix.scale(Number(css.zoom));
      return css.display === "inline" ? zoomed : zoomed.scale(scales[0], scales[1]).multiply(new DOMMatrix(css.transform));
    }, new DOMMatrix());
  };

  const rangeOf = (node, start, end) => {
    const range = new Range();
    range.setStart(node, start);
    range.setEnd(node, end);
    return range;
  };
  const union = (one, other) => {
    const [left, top] = [Math.min(one.left, other.left), Math.min(one.top, other.top)];
    return new DOMRect(left, top, Math.max(one.right, other.right) - left, Math.max(one.bottom, other.bottom) - top);
  };
  const linesOf = (node) => {
    const lines = [];
    const pieces = (pattern, text, at) =>
      [...text.matchAll(pattern)].map(({ 0: { length }, index }) => rangeOf(node, at + index, at + index + length));
    for (const word of pieces(/\S+/g, node.data, 0)) {
      const broken = word.getClientRects().length > 1;
      for (const range of broken ? pieces(/./gu, word.toString(), word.startOffset) : [word]) {
        const [box, last] = [range.getBoundingClientRect(), lines.at(-1)];
        if (!box.width || !box.height) continue;
        if (last && Math.abs(box.top - last.box.top) < 1) {
          last.range.setEnd(node, range.endOffset);
          last.box = union(last.box, box);
        } else lines.push({ range, box, words: () => range.toString() });
      }
    }
    return lines;
  };

  const FIELDS = "textarea, input:is(:not([type]), [type=text], [type=email], [type=search], [type=tel], [type=url], [type=number], [type=submit], [type=button], [type=reset])";
  const shownIn = (field) =>
    field.matches(FIELDS) ? field.value || field.placeholder : field.type === "select-one" ? field.selectedOptions[0]?.label : "";

  // What a style sheet writes has no range, so it is looked for in its element's box, or near it.
  const generated = (element, pseudo) => {
    const css = getComputedStyle(element, pseudo);
    const words = /^"((?:\\.|[^"])*)"(?: \/|$)/.exec(css.content)?.[1].replace(/\\(?:a |(.))/g, (_, kept) => kept ?? " ") ?? "";
    if (!/[\p{L}\p{N}]/u.test(words) || css.transform.startsWith("matrix(0, 0")) return [];
    const { x, y, width, height } = element.getBoundingClientRect();
    const reach = css.position === "static" ? 0 : 4 * parseFloat(css.fontSize);
    const box = new DOMRect(x - reach, y - reach, width + 2 * reach, height + 2 * reach);
    return [{ element, css, pseudo, find: () => [{ box, words: () => words }] }];
  };

  function* textsIn(element) {
    const css = style(element);
    if (css.display === "none") return;
    const words = shownIn(element);
    if (words?.trim()) return yield { element, css, find: () => [{ box: element.getBoundingClientRect(), words: () => words }] };
    yield* generated(element, "::before");
    for (const node of element.childNodes)
      if (node instanceof Element) yield* textsIn(node);
      else if (node instanceof Text && node.data.trim()) yield { element, css, find: () => linesOf(node) };
    yield* generated(element, "::after");
  }

  const lines = [];
  for (const { element, css, pseudo, find } of textsIn(document.body ?? document.documentElement)) {
    if (lines.length > most) break;
    if (!isPainted(element, css)) continue;
    const { a, b, c, d } = matrixOf(element);
    const [area, spread] = [a * d - b * c, a * a + b * b + c * c + d * d];
    const narrowest = Math.sqrt(Math.max(0, spread - Math.sqrt(Math.max(0, spread ** 2 - 4 * area ** 2))) / 2);
    const [size, frames] = [parseFloat(css.fontSize) * narrowest, framesOf(element)];
    // The browser makes letters thicker or thinner by their colour, so each keeps its own.
    const ink = `rgb(from ${css.webkitTextFillColor} r g b / 1)`;
    const ids = around(element).map((each) => each.getAttribute("id")?.trim()).filter(Boolean);
    for (const line of find()) {
      const fate = fateOf(pseudo ? element.getBoundingClientRect() : line.box, size, frames);
      if (size && fate !== "away" && !isSetAside(element, line.box))
        lines.push({ ...line, element, css, pseudo, size, ids, ink, fate: pseudo ? null : (fate ?? (area < 0 ? "mirrored" : null)) });
    }
  }

  const inks = [...new Set(lines.map((line) => line.ink))];
  // A layer's important rules win over the page's own.
  const plain = new CSSStyleSheet();
  plain.replaceSync(`@layer agentloop {
    *, ::before, ::after, ::first-letter, ::first-line, ::marker { ${[
      "color: transparent", "-webkit-text-fill-color: currentcolor", "-webkit-text-stroke-color: transparent",
      "text-decoration-color: transparent", "text-shadow: none", "background: none", "border-color: transparent",
      "border-image: none", "column-rule-color: transparent", "outline: none", "box-shadow: none", "opacity: 1",
      "mask: none", "clip-path: none", "mix-blend-mode: normal", "fill: transparent", "stroke: none",
      "fill-opacity: 1", "color-scheme: light", "scrollbar-color: transparent transparent", "resize: none", "",
    ].join(" !important;")} }
    ::first-letter, ::first-line, ::placeholder { color: inherit !important; opacity: 1 !important }
    ::before, ::after, ::marker, ::backdrop, img, image, use, video, audio, canvas, iframe, object, embed, input, select,
    textarea, progress, meter { visibility: hidden !important }
    [agentloop-shows~="::before"]::before, [agentloop-shows~="::after"]::after { visibility: visible !important; color: black !important }
    ${inks.map((ink, number) => `::highlight(ink-${number}) { color: black; color: ${ink} }`).join("")}
  }`);
  const filtered = [...document.querySelectorAll("*")].filter((each) => style(each).filter !== "none");
  const sheets = [...document.adoptedStyleSheets];
  let changed = [];
  const force = (element, name, value) => {
    changed.unshift([element, name, element.style.getPropertyValue(name), element.style.getPropertyPriority(name)]);
    element.style.setProperty(name, value, "important");
  };

  // With no numbers, the page is as it was.
  window.agentloopShowLines = (numbers) => {
    for (const [element, ...declared] of changed) element.style.setProperty(...declared);
    changed = [];
    CSS.highlights.clear();
    for (const { element } of lines) element.removeAttribute("agentloop-shows");
    document.adoptedStyleSheets = numbers ? [...sheets, plain] : sheets;
    if (!numbers) return;
    for (const element of filtered) force(element, "filter", "opacity(1)"); // "none" could move what it holds
    inks.forEach((_, number) => CSS.highlights.set(`ink-${number}`, new Highlight()));
    for (const { element, pseudo, range, ink } of numbers.map((number) => lines[number]))
      if (pseudo) element.setAttribute("agentloop-shows", `${element.getAttribute("agentloop-shows") ?? ""} ${pseudo}`);
      else if (element instanceof SVGElement) force(element, "fill", "black");
      else if (range) CSS.highlights.get(`ink-${inks.indexOf(ink)}`).add(range);
      else {
        force(element, "visibility", "visible");
        force(element, "color", "black");
      }
  };

  return lines.map(({ box, words, element, css, pseudo, size, ids, fate }) => ({
    words: words(),
    edges: [box.left, box.top, box.right, box.bottom],
    family: css.fontFamily,
    generated: Boolean(pseudo),
    disabled: Boolean(element.closest(":disabled:not(fieldset)")),
    size,
    ids,
    fate,
  }));
}
