// Follows each animated element through its own animations, then removes them all to see where it rests.
// Places are in the parent's resting frame, so an element is not blamed for its parent's motion.
({ seek, smil, css }, { steps, most }) => {
  seek(0); // an animation that has ended no longer says when it began
  const root = document.documentElement;
  const spans = new Map(); // element -> the stretches of time in which it is animated
  const note = (element, begin, length) => {
    const drawn = element instanceof SVGGraphicsElement && element !== root && element.parentNode.getScreenCTM;
    if (!drawn || !(length > 0) || element.closest("defs, symbol, clipPath, mask, pattern, marker")) return;
    if (spans.has(element) || spans.size < most) spans.set(element, [...(spans.get(element) ?? []), [begin, length]]);
  };
  const moves = /^(transform|translate|rotate|scale|offsetDistance|c?[xy]|[xy][12]|d|points)$/;
  for (const animation of smil) {
    if (animation.localName !== "animateMotion" && !moves.test(animation.getAttribute("attributeName"))) continue;
    try {
      note(animation.targetElement, animation.getStartTime(), animation.getSimpleDuration());
    } catch {} // it never begins, or has no duration
  }
  const turnedByCss = new Set(); // keyframes that turn or scale, and say nothing of where
  for (const { effect } of css) {
    const written = effect.getKeyframes().filter((frame) => frame.composite === "auto"); // not those filled in
    const transforms = written.map((frame) => frame.transform).join();
    if (/rotate|scale/.test(transforms) && !/translate/.test(transforms)) turnedByCss.add(effect.target);
    const { delay, duration } = effect.getComputedTiming();
    if (effect.getKeyframes().some((frame) => Object.keys(frame).some((key) => moves.test(key))))
      note(effect.target, delay / 1000, duration / 1000);
  }

  const matrix = (element) => {
    const { a, b, c, d, e, f } = element.getScreenCTM() ?? new DOMMatrix();
    return new DOMMatrix([a, b, c, d, e, f]);
  };
  const pose = (element) => {
    const { x, y, width, height } = element.getBBox();
    return { box: [x, y, width, height], own: matrix(element.parentNode).inverse().multiply(matrix(element)) };
  };
  const visits = new Map(); // time -> the tracks that want it
  const tracks = [...spans].map(([element, stretches]) => {
    const track = { element, poses: [] };
    const times = stretches.flatMap(([begin, length]) => {
      const start = begin < 0 ? begin + Math.ceil(-begin / length) * length : begin;
      return Array.from({ length: steps + 1 }, (_, i) => start + length * (0.001 + (0.998 * i) / steps));
    });
    for (const time of new Set(times)) visits.set(time, [...(visits.get(time) ?? []), track]);
    return track;
  });
  for (const time of [...visits.keys()].sort((a, b) => a - b)) {
    seek(time);
    visits.get(time).forEach((track) => track.poses.push(pose(track.element)));
  }

  smil.forEach((animation) => animation.remove());
  document.getAnimations().forEach((animation) => animation.cancel());
  const paints = (shape) => {
    const { fill, stroke } = getComputedStyle(shape);
    const seen = shape.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    return seen && shape.getBBox && !shape.matches("g, a, svg, switch") && (fill !== "none" || stroke !== "none");
  };
  const six = ({ a, b, c, d, e, f }) => [a, b, c, d, e, f];
  // As text, which crosses to Python many times faster than a structure does.
  return JSON.stringify(
    tracks
      .filter(({ element }) => [element, ...element.querySelectorAll("*")].some(paints))
      .map(({ element, poses }) => ({
        tag: element.localName,
        id: element.id,
        group: element.matches("g, a, svg, switch"),
        turnedByCss: turnedByCss.has(element),
        parent: six(matrix(element.parentNode)),
        poses: [pose(element), ...poses].map(({ box, own }) => [...box, ...six(own)]),
      })),
  );
}
