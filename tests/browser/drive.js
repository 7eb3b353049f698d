// Appended to the page under test. Operates its controls, and writes the observations to an `output` element.
const report = {};
const getStatus = () => document.getElementById("status").textContent;
const clickButton = (id) => (document.getElementById(id).click(), getStatus());
const pressKey = (key) => (document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })), getStatus());
const getTexts = (selector) => [...document.querySelectorAll(selector)].map((element) => element.textContent);
const getBackgroundColor = () => getComputedStyle(document.body).backgroundColor;
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

(async () => {
  report.title = document.title;
  report.buttons = ["next", "next", "back", "last", "first"].map(clickButton);
  report.keys = ["ArrowRight", "End", "ArrowLeft", "Home"].map(pressKey);
  const slider = document.getElementById("scrub");
  slider.value = "2";
  slider.dispatchEvent(new Event("input"));
  report.scrubbed = getStatus();
  const initialBackgroundColor = getBackgroundColor();
  clickButton("theme");
  report.hasTwoThemes = getBackgroundColor() !== initialBackgroundColor;
  pressKey("Home");
  pressKey(" ");
  await sleep(600 * Number(slider.max) + 1000);
  report.played = [getStatus(), ...getTexts("#play")];
  report.variables = getTexts("#variables dt, #variables span");
  report.pieces = Object.fromEntries(
    [...document.querySelectorAll(".piece")].map((piece) => {
      const { width, height } = piece.firstChild.getBBox();
      return [piece.textContent, `${Math.ceil(height)}x${Math.ceil(width)} ${piece.style.transform}`];
    }),
  );
  report.fills = [...new Set([...document.querySelectorAll(".cell rect")].map((cell) => cell.style.fill))].sort();
  report.injectedElementCount = document.querySelectorAll("img, b").length;
  document.body.style.width = "320px";
  report.fitsNarrowViewport = document.body.scrollWidth <= 320;
  // Decimal bytes pass through the DOM dump without HTML escaping.
  const encodedReport = new TextEncoder().encode(JSON.stringify(report)).join();
  document.body.append(Object.assign(document.createElement("output"), { textContent: encodedReport }));
})();
