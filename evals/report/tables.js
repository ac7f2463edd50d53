// A table that is wider than the window says so, and keeps the focus clear of its pinned column.

for (const scroller of document.querySelectorAll(".scroll")) {
  function measure() {
    const hidden = scroller.scrollWidth - scroller.clientWidth;
    scroller.previousElementSibling.hidden = hidden < 1;
    scroller.classList.toggle("more", hidden - scroller.scrollLeft >= 1);
    scroller.style.setProperty("--pinned", `${scroller.querySelector("th").offsetWidth}px`);
  }
  measure();
  addEventListener("resize", measure);
  scroller.addEventListener("scroll", measure);
  // The browser does not scroll to a link that is partly in view, or behind the pinned column.
  scroller.addEventListener("focusin", ({ target }) => {
    if (target.matches("a:focus-visible")) target.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}
