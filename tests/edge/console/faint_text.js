// The visible texts whose contrast with their ground is under WCAG's 4.5.
() => {
  const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
  const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  const luminance = (colour) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, n) => sum + weight * linear(channels(colour)[n] / 255), 0);

  function ground(element) {
    const colour = getComputedStyle(element).backgroundColor;
    return channels(colour)[3] === 0 ? ground(element.parentElement) : colour;
  }

  function contrast(element) {
    const pair = [getComputedStyle(element).color, ground(element)].map((colour) => luminance(colour) + 0.05);
    return Math.max(...pair) / Math.min(...pair);
  }

  const hasText = (element) => [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  return [...document.body.querySelectorAll("*")]
    .filter((element) => hasText(element) && element.checkVisibility() && !(contrast(element) >= 4.5))
    .map((element) => `${element.textContent}: ${contrast(element).toFixed(2)}`);
};
