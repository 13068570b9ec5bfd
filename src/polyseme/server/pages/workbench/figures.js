// The figures of a word: the model's accuracy, the senses' shares, and the annotators' agreement.
import { button, counted, element, number } from "../shared/dom.js";
import { dialog } from "./dialog.js";
import { downloadTable } from "./exporting.js";
import { toned } from "./labels.js";
import { change } from "./outbox.js";
import { failed, wordRoute } from "./server.js";
import { show, sync } from "./syncing.js";

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const range = ({ low, high }) => `${(100 * low).toFixed(1)}–${percent(high)}`;

/** A heading is a text, or a pair of classes and a text. */
export function table(headings, rows) {
  const cell = (heading) =>
    Array.isArray(heading) ? element(`th.${heading[0]}`, heading[1]) : element("th", heading);
  return element(
    "table",
    element("thead", element("tr", headings.map(cell))),
    element("tbody", rows),
  );
}

function whisker({ value, low, high }) {
  const [line, point] = [element("span.range"), element("span.point")];
  Object.assign(line.style, { left: `${100 * low}%`, width: `${100 * (high - low)}%` });
  point.style.left = `${100 * value}%`;
  return element("span.whisker", line, point);
}

function shareTable(shares, isExact) {
  const isCorrected = shares.some(({ corrected }) => corrected);
  const row = ({ label, name, definition, confirmed, uncorrected, corrected }) =>
    toned(
      element(
        "tr",
        element(
          "td",
          element("b", element("bdi", name)),
          element("small", { dir: "auto" }, definition),
        ),
        element("td.figure.optional", number(confirmed)),
        !isExact && element("td.figure.note", percent(uncorrected)),
        corrected && [
          element("td.figure", element("b", percent(corrected.value))),
          !isExact && element("td.figure", range(corrected)),
          element("td.plot", whisker(corrected)),
        ],
      ),
      label,
    );
  const more = isCorrected
    ? [
        ["figure", "Corrected"],
        ["figure", "95% interval"],
        ["plot", ""],
      ]
    : [];
  const columns = isExact
    ? [
        ["figure", "Share"],
        ["plot", ""],
      ]
    : [["figure", "Unchecked"], ...more];
  return table(["Sense", ["figure.optional", "Labelled"], ...columns], shares.map(row));
}

function accuracyNodes({ accuracy, untaught, tagged, judged, sample }) {
  if (!accuracy) {
    return [
      element(
        "p",
        "There is none yet. Lines that you or the queue chose cannot tell it: that takes a random sample.",
      ),
      element(
        "p",
        button(
          "primary",
          () => show({ view: "sample" }),
          sample ? "Check the sample" : "Go to the sample",
        ),
      ),
    ];
  }
  return [
    element(
      "p",
      element("b.headline", percent(accuracy.value)),
      ` 95% interval ${range(accuracy)}, on ${counted(judged, "line")} of the sample.`,
    ),
    untaught &&
      element(
        "p.note",
        `Untaught, “polyseme tag” has ${percent(untaught.value)} (${range(untaught)}) on the same lines.`,
        tagged < judged &&
          ` That counts as wrong the ${counted(judged - tagged, "line")} that it gives no sense of this word.`,
      ),
  ];
}

function agreementNodes({ pairs, disputed }) {
  const row = ({ first, second, lines, blind, observed, kappa }) =>
    element(
      "tr",
      element("td", element("bdi", first), " and ", element("bdi", second)),
      element("td.figure", number(lines)),
      element("td.figure", percent(observed)),
      element("td.figure.optional", number(blind)),
      element(
        "td.figure",
        kappa
          ? `${kappa.value.toFixed(2)} (${kappa.low.toFixed(2)} to ${kappa.high.toFixed(2)})`
          : "undefined",
      ),
    );
  if (!pairs.length) return [element("p.note", "No line has been labelled by two people.")];
  return [
    table(
      [
        "Annotators",
        ["figure", "Lines"],
        ["figure", "Same label"],
        ["figure.optional", "Blind"],
        ["figure", "Cohen's κ, 95% interval"],
      ],
      pairs.map(row),
    ),
    disputed > 0 &&
      element(
        "p",
        button(
          "",
          () => show({ view: "agreement", settling: true }),
          `Settle ${counted(disputed, "line")}`,
        ),
      ),
  ];
}

function finish() {
  const text =
    "You will see where your colleagues disagree with you, and the figures that rest on their labels.";
  dialog("Finish your second opinions", [element("p", text)], "Finish", async () => {
    await change(wordRoute("finish"));
    await sync(true);
  });
}

export const finishButton = () => button("", finish, "Finish");

const withheldNodes = (lines) => [
  element("h2", "Figures"),
  element(
    "p",
    `Colleagues have labelled ${counted(lines, "line")} that you have not. The figures would give their labels away, so they wait until you have labelled those, or say that you have finished.`,
  ),
  element(
    "p.row-of",
    button("primary", () => show({ view: "agreement", settling: false }), "Give second opinions"),
    finishButton(),
  ),
];

export function figureNodes(figures) {
  if (figures.withheld) return withheldNodes(figures.withheld);
  const isMet = ({ confirmed, uncorrected }) => confirmed || uncorrected;
  const unmet = figures.shares.filter((share) => !isMet(share));
  const most = Math.max(0, ...unmet.map(({ corrected }) => corrected?.high ?? 0));
  return [
    element("h2", "The model's accuracy on this corpus"),
    ...accuracyNodes(figures),
    ...figures.cautions.map((caution) => element("p.error", caution)),
    element("h2", "Shares of the senses"),
    element(
      "p.note",
      figures.is_exact
        ? "Every line has a label, so the shares are exact."
        : "“Unchecked” counts the labels, and the model's suggestions for the other lines. “Corrected” allows for the mistakes that the sample shows.",
    ),
    shareTable(figures.shares.filter(isMet), figures.is_exact),
    unmet.length > 0 &&
      element(
        "p.note",
        `Neither labelled nor suggested${most ? `, and each under ${percent(most)}` : ""}: ${unmet.map(({ name }) => name).join(", ")}.`,
      ),
    figures.method && element("p.method", figures.method),
    element(
      "p",
      button("", () => downloadTable("figures", "csv").catch(failed), "Download as CSV"),
    ),
    element("h2", "Agreement"),
    ...agreementNodes(figures),
  ];
}
