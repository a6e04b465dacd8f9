// Runs Verovio away from the page, since laying out a sonata takes seconds.

/**
 * @typedef {{ticket: number, engraver: string, musicxml: string, width: number}} Order
 *   The width is in tenths of a millimetre of paper, on which a staff is 72 high.
 * @typedef {{ticket: number, page: number, pages: number, svg: string}} Page
 *   There are no pages if the score could not be engraved.
 * @typedef {{setOptions(options: object): void, loadData(data: string): boolean,
 *   getPageCount(): number, renderToSVG(page: number): string}} Toolkit
 */

/** @type {Promise<Toolkit> | undefined} */
let loading;
let latest = 0;

/** @param {string} engraver @returns {Promise<Toolkit>} */
async function load(engraver) {
  const [wasm, api] = await Promise.all([import(`${engraver}/verovio-module.mjs`), import(`${engraver}/verovio.mjs`)]);
  const module = await wasm.default();
  api.enableLog(api.LOG_OFF, module);
  return new api.VerovioToolkit(module);
}

/** @param {Order} order */
async function engrave({ ticket, engraver, musicxml, width }) {
  const toolkit = await (loading ??= load(engraver));
  if (ticket !== latest || !musicxml) return;
  toolkit.setOptions({
    inputFrom: "xml",
    pageWidth: Math.round(width),
    // A page has the shape of A4 within its margins, so that it prints whole.
    pageHeight: Math.round(1.38 * width),
    adjustPageHeight: true,
    header: "none",
    footer: "none",
    pageMarginTop: 30,
    pageMarginBottom: 30,
    pageMarginLeft: 45,
    pageMarginRight: 30,
    spacingSystem: 10,
    svgViewBox: true,
  });
  // "Piano" before every line would only take room from the notes.
  const isSolo = musicxml.match(/<score-part[\s>]/g)?.length === 1;
  const unnamed = isSolo ? musicxml.replace(/<(part-name|part-abbreviation)\b[^>]*>[^<]*<\/\1>/g, "") : musicxml;
  const pages = toolkit.loadData(unnamed) ? toolkit.getPageCount() : 0;
  if (pages === 0) throw new Error("The score was refused.");
  for (let page = 1; page <= pages && ticket === latest; page++) {
    postMessage({ ticket, page, pages, svg: toolkit.renderToSVG(page) });
    // A newer order may be waiting.
    await new Promise((resume) => setTimeout(resume));
  }
}

addEventListener("message", (/** @type {MessageEvent<Order>} */ { data: order }) => {
  latest = order.ticket;
  engrave(order).catch(() => {
    // A toolkit that has failed is in no state to go on.
    loading = undefined;
    postMessage({ ticket: order.ticket, page: 0, pages: 0, svg: "" });
  });
});
