// Follows five points on the outline of each part's shapes. No picture is taken, so this is cheap.
({ seek, smil, css }, { owner, names, times, mostShapes }) => {
  const targets = new Set([...smil.map((each) => each.targetElement), ...css.map((each) => each.effect.target)]);
  const animated = (element) => element && (targets.has(element) || animated(element.parentElement));
  const extent = (shape) => shape.getBoundingClientRect().width + shape.getBoundingClientRect().height;

  const outline = (shape) => {
    const length = shape.getTotalLength?.();
    if (!length) {
      const { x, y, width, height } = shape.getBBox();
      return [[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]].map(([i, j]) => ({ x: x + i * width, y: y + j * height }));
    }
    // Dashes that run along a stroke move as if the stroke did.
    const { strokeDasharray, strokeDashoffset } = getComputedStyle(shape);
    const slid = strokeDasharray === "none" ? 0 : parseFloat(strokeDashoffset) / (shape.pathLength.baseVal || length);
    const along = (share) => (slid ? (((share - slid) % 1) + 1) % 1 : share) * length;
    return [0, 0.25, 0.5, 0.75, 1].map((share) => shape.getPointAtLength(along(share)));
  };
  const strength = (element) => {
    const { opacity, display } = getComputedStyle(element);
    return display === "none" ? 0 : opacity * (element.parentElement ? strength(element.parentElement) : 1);
  };
  const paint = (shape) => {
    const { fill, stroke, fillOpacity, strokeOpacity, visibility } = getComputedStyle(shape);
    const ink = (colour, opacity) => (colour === "none" || /^rgba\(.*, 0\)$/.test(colour) ? 0 : opacity);
    const own = shape.getTotalLength ? Math.max(ink(fill, fillOpacity), ink(stroke, strokeOpacity)) : 1;
    return visibility === "visible" ? own * strength(shape) : 0;
  };

  const shaping = /^(d|points|c?[xy]|[xy][12]|r[xy]?|width|height|stroke-?[dD]ashoffset)$/;
  const fading = /opacity|visibility|display|^fill$|^stroke$/i;
  const changed = (pattern) => {
    const bySmil = smil.filter((each) => pattern.test(each.getAttribute("attributeName")));
    const byCss = css.filter(({ effect }) => effect.getKeyframes().flatMap(Object.keys).some((key) => pattern.test(key)));
    const found = [...bySmil.map((each) => each.targetElement), ...byCss.map((each) => each.effect.target)];
    return (shape) => found.some((element) => element?.contains(shape));
  };
  const [morphs, fades] = [changed(shaping), changed(fading)];

  const followed = names.flatMap((name) =>
    [...document.querySelectorAll(`[${owner}="${name}"]`)]
      .map((shape) => ({ name, shape, size: extent(shape), moves: animated(shape) }))
      .sort((a, b) => b.size - a.size)
      .filter((each, rank, all) => rank < mostShapes / 2 || rank % Math.ceil(all.length / mostShapes) === 0)
      .map((each) => ({ ...each, morphs: morphs(each.shape), fades: fades(each.shape) })),
  );
  const numbers = new Float32Array(times.length * followed.length * 11);
  times.forEach((time, tick) => {
    seek(time);
    followed.forEach((each, index) => {
      if (!tick || each.morphs) {
        try {
          each.points = outline(each.shape);
        } catch {
          each.points = Array(5).fill({ x: 0, y: 0 }); // it is not being displayed
        }
      }
      if (!tick || each.fades) each.paint = paint(each.shape);
      if (!tick || each.moves) {
        const { a, b, c, d, e, f } = each.shape.getScreenCTM() ?? new DOMMatrix();
        each.row = [...each.points.flatMap(({ x, y }) => [a * x + c * y + e, b * x + d * y + f]), each.paint];
      }
      numbers.set(each.row, (tick * followed.length + index) * 11);
    });
  });
  const bytes = new Uint8Array(numbers.buffer);
  let text = "";
  for (let at = 0; at < bytes.length; at += 8192) text += String.fromCharCode.apply(null, bytes.subarray(at, at + 8192));
  return { owners: followed.map(({ name }) => name), numbers: btoa(text) };
}
