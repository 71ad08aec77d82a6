// Draws the charts, and makes the grid filter and search. With no scripts, every case is shown.

const CASES_AT_ONCE = 25;
const PRINTED_CHART = { width: 335, height: 270 };
const FAINT = "rgba(128, 128, 128, 0.22)";

function drawChart(element, size) {
  const { data, layout } = JSON.parse(element.dataset.figure);
  const axis = { gridcolor: FAINT, zerolinecolor: FAINT };
  const look = {
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    font: { family: getComputedStyle(element).fontFamily, size: size ? 9 : 12 },
    title: { ...layout.title, x: 0, xanchor: "left", pad: { l: 4 } },
    xaxis: { ...layout.xaxis, ...axis },
    yaxis: { ...layout.yaxis, ...axis },
    hoverlabel: { bgcolor: "#1c1f2e" },
    dragmode: false,
  };
  element.style.height = `${size?.height ?? layout.height}px`; // or a resize would collapse it
  element.setAttribute("aria-label", layout.title.text);
  const options = { displayModeBar: false, responsive: !size };
  Plotly.newPlot(element, data, { ...layout, ...look, ...size }, options);
}

function drawCharts(size) {
  document.querySelectorAll("[data-figure]").forEach((element) => drawChart(element, size));
}

function equipGrid(grid) {
  const form = grid.querySelector(".filters");
  const more = grid.querySelector(".more");
  const rows = [...grid.querySelectorAll("tbody tr")].map((element) => ({
    element,
    marks: element.dataset.marks.split("|"),
    text: [...element.querySelectorAll(".text div, .title, .reason, .badge")]
      .map((part) => part.textContent.toLowerCase())
      .join("\n"),
  }));
  let limit = CASES_AT_ONCE;

  function show() {
    const { search, mark, category } = Object.fromEntries(new FormData(form));
    const wanted = search.trim().toLowerCase();
    let found = 0;
    for (const row of rows) {
      const fits =
        row.text.includes(wanted) &&
        (!mark || row.marks.includes(mark)) &&
        (!category || row.element.dataset.category === category);
      if (fits) found += 1;
      row.element.hidden = !fits || found > limit;
    }
    const [some, all] = [Math.min(limit, found), found].map((n) => n.toLocaleString("en"));
    more.querySelector("output").value = found ? `Showing ${some} of ${all}.` : "No case fits.";
    more.querySelector("button").hidden = found <= limit;
  }

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    limit = CASES_AT_ONCE;
    show();
  });
  more.querySelector("button").addEventListener("click", () => {
    limit *= 4;
    show();
  });
  form.hidden = more.hidden = false;
  show();
}

document.querySelectorAll(".cases").forEach(equipGrid);
drawCharts();
// A chart keeps the size that it was drawn at, and paper is narrower than the window.
addEventListener("beforeprint", () => {
  drawCharts(PRINTED_CHART);
  document.querySelectorAll("details").forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => drawCharts());
