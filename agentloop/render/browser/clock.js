// Stops a page's SMIL and CSS clocks, and returns the handle by which they are set.
(hold, scope = document) => {
  const timelines = [...scope.querySelectorAll("svg")].filter((svg) => svg.pauseAnimations);
  timelines.forEach((svg) => svg.pauseAnimations());
  const all = scope.getAnimations();
  all.forEach((animation) => animation.pause());

  // Lift our own pause for a moment, to see which animations the drawing itself keeps paused.
  const sheet = scope.getElementById(hold).sheet;
  sheet.disabled = all.length > 0;
  const plays = ({ effect, animationName }) => {
    const style = getComputedStyle(effect.target, effect.pseudoElement);
    const states = style.animationPlayState.split(", ");
    return states[Math.max(0, style.animationName.split(", ").indexOf(animationName)) % states.length] !== "paused";
  };
  const css = all.filter(plays);
  sheet.disabled = false;
  all.forEach((animation) => (animation.currentTime = 0));

  const smil = [...scope.querySelectorAll("*")].filter((each) => each instanceof SVGAnimationElement);
  const seek = (seconds) => {
    timelines.forEach((svg) => svg.setCurrentTime(seconds));
    css.forEach((animation) => (animation.currentTime = seconds * 1000));
  };
  seek(0);
  return { seek, smil, css };
}
