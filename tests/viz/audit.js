// Added to a page under test. It goes through every step, and reports what is out of view.
const trouble = new Set();
addEventListener("error", (event) => trouble.add(event.message));
addEventListener("load", () => setTimeout(() => {
  const find = (selector) => [...document.querySelectorAll(selector)];
  const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const onPhone = innerWidth < 700; // where the page may scroll downwards
  let steps = 0;

  function check(selector, pane) {
    const frame = document.querySelector(pane)?.getBoundingClientRect();
    for (const item of find(selector)) {
      const { left, right, top, bottom } = item.getBoundingClientRect();
      const across = left >= frame.left - 3 && right <= Math.min(frame.right, innerWidth) + 3;
      const down = top >= frame.top - 3 && bottom <= Math.min(frame.bottom, onPhone ? Infinity : innerHeight) + 3;
      if (!across || !down) trouble.add(`${selector} is cut off`);
    }
  }
  function walk() {
    press("Home");
    for (let left = Number(document.getElementById("slider").max); left >= 0; left--, steps++) {
      if (find("section.shown h2").length === 0) trouble.add("no title");
      for (const part of ["h2", ".note", ".line", "article:first-of-type"]) check(`.shown ${part}`, "#working");
      check(".node.active", "#graph");
      check("#code .active i", "#code");
      check("#key", "body");
      if (document.documentElement.scrollWidth > innerWidth) trouble.add("the page is too wide");
      press("ArrowRight");
    }
  }
  walk();
  for (const box of find(".node.opens").slice(0, 1)) {
    box.dispatchEvent(new MouseEvent("click"));
    if (find("#path button").length !== 2) trouble.add("a box did not open");
    walk();
  }
  top.postMessage({ steps, trouble: [...trouble] }, "*");
}, 50));
