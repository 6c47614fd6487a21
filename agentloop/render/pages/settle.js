// Brings a page to rest, in the bundled fonts, so that it gives the same picture on any machine at any time.
({ sheets }) => {
  const styles = sheets.map((css) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    return sheet;
  });
  document.adoptedStyleSheets = styles; // they come after the page's own, and add nothing for it to select

  // An entrance is shown as it ends, and what never ends as if it had not begun.
  for (const animation of document.getAnimations())
    if (Number.isFinite(animation.effect.getComputedTiming().endTime)) animation.finish();
    else animation.cancel();
  for (const svg of document.querySelectorAll("svg")) {
    svg.pauseAnimations?.();
    svg.setCurrentTime?.(0);
  }

  const texts = [...document.querySelectorAll("html, body, body *")].map((element) => {
    const { fontFamily, fontSize } = getComputedStyle(element);
    return { element, fontFamily, fontSize };
  });
  return {
    asked: () => [...new Set(texts.map((each) => each.fontFamily))],
    declared: () => [...document.fonts].map((face) => face.family),
    async finish(chosen) {
      for (const { element, fontFamily, fontSize } of texts) {
        element.style?.setProperty("font-family", chosen[fontFamily], "important");
        // This one name also makes the default size smaller.
        if (fontFamily === "monospace") element.style?.setProperty("font-size", fontSize, "important");
      }
      document.documentElement.getBoundingClientRect();
      await document.fonts.ready;
      scrollTo({ left: 0, top: 0, behavior: "instant" });
      const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
      const fixed = [document.documentElement, document.body].some(
        (each) => each && ["hidden", "clip"].includes(getComputedStyle(each).overflowX),
      );
      return [fixed ? innerWidth : scrollWidth, scrollHeight];
    },
  };
}
