/** @file Applies the session's language to the document, and stores the visitor's choice of it. */

/**
 * @typedef {object} LanguageData
 * @property {string} tag The language of this run.
 * @property {string[]} tags Every available language.
 * @property {boolean} isChosen Whether the visitor chose `tag` in this session.
 * @property {string} storageName
 * @property {Record<string, string>} labels The translation of each of Streamlit's labels.
 */

const COOKIE_SECONDS = 365 * 24 * 60 * 60;
// These hold only Streamlit's text, so a level or a file that is called "Search" is never translated.
const TEXT_SELECTOR = `[data-testid=stFileUploaderDropzone] button, [data-testid=InputInstructions],
  [data-testid=stTooltipContent], [data-testid=stMainMenuPopover], [data-testid=stStatusWidget],
  [data-testid=stConnectionStatus], [data-testid=stDataFrameColumnMenu] [role=menuitem],
  [role=listbox][data-empty], [data-testid=stSkipToContent]`;
const NAME_SELECTOR = `[data-testid=stElementToolbar] button, [data-testid=stMainMenu] button,
  [data-testid=stFileUploaderDropzone] button, .stSelectbox button, .stMultiSelect button`;
// The entries that Streamlit adds to a list of options, and to a top bar that is too narrow.
const ACTION_SELECTOR = `[role=option]:is([data-key=__select_all__], [data-key=__select_matches__],
  [data-key=__creatable__]), [data-testid=stTopNavSection]`;
const PLACEHOLDER = "{value}";

/** @type {Map<string, string>} The replacement of each label, in English or in a previous language. */
let replacements = new Map();
/** @type {Map<string, string>} The English of each translation that has been applied. */
const originals = new Map();
const observer = new MutationObserver(replaceLabels);
let storedTag = "";

/**
 * Return the replacement of `text`, which is a label or a label with its placeholder filled, or else `text`.
 * @param {string} text
 */
function translateAction(text) {
  for (const [template, replacement] of replacements) {
    const [prefix, suffix] = template.split(PLACEHOLDER);
    if (suffix !== undefined && text.startsWith(prefix) && text.endsWith(suffix))
      return replacement.replace(PLACEHOLDER, () => text.slice(prefix.length, text.length - suffix.length));
  }
  return replacements.get(text) ?? text;
}

function replaceLabels() {
  /** @type {(node: Node | null) => void} */
  const replaceValue = (node) => {
    const replacement = replacements.get(node?.nodeValue ?? "");
    if (node && replacement && replacement !== node.nodeValue) node.nodeValue = replacement;
  };
  for (const element of document.querySelectorAll(TEXT_SELECTOR)) {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) replaceValue(walker.currentNode);
  }
  for (const element of document.querySelectorAll(ACTION_SELECTOR)) {
    const node = document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode();
    const replacement = translateAction(node?.nodeValue ?? "");
    if (node && replacement !== node.nodeValue) node.nodeValue = replacement;
  }
  for (const element of document.querySelectorAll(NAME_SELECTOR))
    replaceValue(element.getAttributeNode("aria-label"));
  for (const element of document.querySelectorAll("[data-testid=stDataFrame] input"))
    replaceValue(element.getAttributeNode("placeholder"));
  observer.takeRecords();
}

/** @param {Record<string, string>} labels */
function applyLabels(labels) {
  const entries = Object.entries(labels);
  replacements = new Map(entries);
  for (const [translation, english] of originals) replacements.set(translation, labels[english] ?? english);
  for (const [english, translation] of entries) originals.set(translation, english);
  observer.disconnect();
  if (replacements.size) replaceLabels();
  // The observer outlives the component, which is unmounted on each change of page.
  if (entries.length)
    observer.observe(document.body, { childList: true, characterData: true, subtree: true });
}

/** If the machine has no Chinese font, add ours to the app's fonts. It is fetched when it is first needed. */
function addChineseFont() {
  const context = new OffscreenCanvas(16, 16).getContext("2d", { willReadFrequently: true });
  if (!context) return;
  const [first, second] = ["一", "国"].map((character) => {
    context.reset();
    context.fillText(character, 0, 12);
    return context.getImageData(0, 0, 16, 16).data.reduce((sum, value) => sum + value, 0);
  });
  if (second > 2 * first) return; // the boxes for two missing glyphs have about the same ink
  for (const { family, weight, style } of [...document.fonts].filter((font) =>
    font.family.includes("Source"),
  ))
    document.fonts.add(
      new FontFace(family.replaceAll('"', ""), "url(app/static/chinese.woff2)", {
        weight,
        style,
        unicodeRange: "U+3000-9FFF, U+FF00-FFEF",
      }),
    );
}

addChineseFont();

/** @param {{data: LanguageData, setTriggerValue: (name: string, value: string) => void}} component */
export default function ({ data: { tag, tags, isChosen, storageName, labels }, setTriggerValue }) {
  document.documentElement.lang = tag;
  applyLabels(labels);
  try {
    if (!isChosen) {
      const choice = localStorage.getItem(storageName) ?? tag;
      if (choice !== tag && tags.includes(choice)) setTriggerValue("stored", choice);
    } else if (storedTag !== tag) {
      storedTag = tag;
      // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is absent on plain HTTP
      document.cookie = `${storageName}=${tag}; path=/; max-age=${COOKIE_SECONDS}; SameSite=Strict`;
      localStorage.setItem(storageName, tag);
    }
  } catch {
    // The browser blocks storage, so the choice lasts only as long as the session.
  }
}
